package command

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"deckhand/bot/chat"
	"deckhand/bot/markup"
	"deckhand/internal/say"
	"deckhand/internal/trim"
	"deckhand/store"
)

var slashWord = regexp.MustCompile(`^/[a-z]+$`)

// Table is all the commands, in the order of help. It is filled before it is used, and implements [chat.Commands].
type Table struct {
	person   string
	commands []Command
	// arguments has each command by name, with nil if it takes none. aliases leads to the names.
	arguments map[string]*regexp.Regexp
	aliases   map[string]string
}

// NewTable takes the platforms whose people a command can name.
func NewTable(kinds chat.Kinds) *Table {
	return &Table{person: `(?:` + kinds.PersonPattern() + `|@\S+)`, arguments: map[string]*regexp.Regexp{}, aliases: map[string]string{}}
}

// Add panics if a name is taken, or if a pattern is not a regular expression.
func (t *Table) Add(commands ...Command) *Table {
	for _, c := range commands {
		if t.Has(c.Name) {
			panic("there are two commands called " + c.Name)
		}
		t.commands, t.arguments[c.Name] = append(t.commands, c), nil
		if c.Arguments != "" {
			t.arguments[c.Name] = regexp.MustCompile(`^(?:` + strings.ReplaceAll(c.Arguments, Person, t.person) + `)$`)
		}
		for _, alias := range c.Aliases {
			t.aliases[alias] = c.Name
		}
	}
	return t
}

// start is what a chat app sends when someone first opens a bot. It is answered with help.
const start = "start"

// Parse returns the command that a whole message is, or nothing.
func (t *Table) Parse(by store.Person, text string) (name, arguments string) {
	word, rest, _ := strings.Cut(trim.OneLine(strings.ReplaceAll(text, "`", "")), " ")
	name, slash := strings.CutPrefix(say.Bare(word), "/")
	name = cmp.Or(t.aliases[name], name)
	takes, known := t.arguments[name]
	switch alias := t.aliases[say.Bare(text)]; {
	case slash && name == start:
		return Help, ""
	case alias != "":
		return alias, ""
	case known && (rest == "" || takes != nil && (slash || takes.MatchString(rest) && t.Find(name).isMeant(by, rest))):
		return name, rest
	case rest == "" && slashWord.MatchString(say.Bare(word)):
		return Unknown, ""
	}
	return "", ""
}

// Find returns the command with a name. For an unknown name it returns one whose answer says that there is no such command.
func (t *Table) Find(name string) Command {
	if i := slices.IndexFunc(t.commands, func(c Command) bool { return c.Name == name }); i >= 0 {
		return t.commands[i]
	}
	return Command{Name: Unknown, Run: func(_ *store.Tx, r Request) (string, error) {
		return unknownCommand.In(r.Language, markup.Escape(strings.TrimSpace(r.Text))), nil
	}}
}

// IsCommand implements [chat.Commands].
func (t *Table) IsCommand(by store.Person, text string) bool {
	name, _ := t.Parse(by, text)
	return name != ""
}

// Has implements [chat.Commands].
func (t *Table) Has(name string) bool {
	_, known := t.arguments[name]
	return known || name == start
}

// Menu implements [chat.Commands].
func (t *Table) Menu() (menu []chat.MenuItem) {
	for _, c := range t.commands {
		if !c.Help.IsZero() {
			menu = append(menu, chat.MenuItem{Name: c.Name, Does: c.Help})
		}
	}
	return menu
}

// Help returns the [Change] of the help command, which lists the commands under an introduction.
func (t *Table) Help(introduction say.Phrase) Change {
	return func(_ *store.Tx, r Request) (string, error) {
		lines := []string{help.In(r.Language, introduction)}
		for _, item := range t.Menu() {
			lines = append(lines, helpLine.In(r.Language, item.Name, item.Does))
		}
		if r.IsAdmin && r.Thread.Private {
			lines = append(lines, "", helpAdmins.In(r.Language))
			for _, c := range t.commands {
				if !c.AdminHelp.IsZero() {
					lines = append(lines, c.AdminHelp.In(r.Language))
				}
			}
		}
		return strings.Join(lines, "\n"), nil
	}
}

// Help, and the way to it. These are Markdown.
var (
	unknownCommand = say.New("I have no command %s. Send **help** to see the ones I have.", "没有 %s 这个命令。发送 **help** 查看可用的命令。")
	help           = say.New("I'm Deckhand. %s\n\n**Commands**", "我是 Deckhand。%s\n\n**命令**")
	helpLine       = say.Wordless("- **%s** %s")
	helpAdmins     = say.New("**For admins**", "**管理员命令**")
)

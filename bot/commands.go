package bot

import (
	"cmp"
	"errors"
	"log/slog"
	"regexp"
	"slices"
	"strings"

	"deckhand/bot/markup"
	"deckhand/internal/say"
	"deckhand/internal/trim"
	"deckhand/sandbox"
	"deckhand/store"
)

const (
	stopCommand      = "stop"
	newCommand       = "new"
	resetCommand     = "reset"
	helpCommand      = "help"
	statusCommand    = "status"
	filesCommand     = "files"
	notebookCommand  = "notebook"
	memoryCommand    = "memory"
	schedulesCommand = "schedules"
	publishedCommand = "published"
	usageCommand     = "usage"
	forgetCommand    = "forget"
	allowCommand     = "allow"
	denyCommand      = "deny"
	usersCommand     = "users"
	unknownCommand   = "unknown"
)

const someone = `(?:` + personForm + `|@\S+)`

var onePerson = regexp.MustCompile(`^` + someone + `$`)

// commandArguments has each command, and what may follow it. Without a slash nothing
// else may, so that "new sales figures attached" and "allow for inflation" are for the model.
var commandArguments = map[string]*regexp.Regexp{
	stopCommand: nil, newCommand: nil, resetCommand: nil, helpCommand: nil, statusCommand: nil, filesCommand: nil, notebookCommand: nil, usersCommand: nil,
	memoryCommand:    regexp.MustCompile(`(?i)^(?:clear|delete \d+)$`),
	schedulesCommand: regexp.MustCompile(`(?i)^(?:cancel|resume) \d+$`),
	publishedCommand: regexp.MustCompile(`(?i)^withdraw \d+$`),
	usageCommand:     regexp.MustCompile(`^(?i:add) ` + someone + ` \S+$`),
	forgetCommand:    onePerson,
	allowCommand:     onePerson,
	denyCommand:      onePerson,
}

var slashWord = regexp.MustCompile(`^/[a-z]+$`)

// commandIn returns the command that a whole message is, or nothing.
func commandIn(text string) (command, arguments string) {
	word, rest, _ := strings.Cut(trim.OneLine(strings.ReplaceAll(text, "`", "")), " ")
	name, slash := strings.CutPrefix(say.Bare(word), "/")
	name = cmp.Or(say.Command(name), name)
	takes, known := commandArguments[name]
	switch {
	case slash && name == "start":
		return helpCommand, ""
	case say.Command(text) != "":
		return say.Command(text), ""
	case known && (rest == "" || takes != nil && (slash || takes.MatchString(rest))):
		return name, rest
	case rest == "" && slashWord.MatchString(say.Bare(word)):
		return unknownCommand, ""
	}
	return "", ""
}

// IsCommand reports whether text, sent without files, is for the bot itself and not for the model.
func IsCommand(text string) bool {
	command, _ := commandIn(text)
	return command != ""
}

// interrupts reports whether a command ends the running task. Those keep their
// place among the messages; the rest are answered at once, beside the task.
func interrupts(in store.Inbound) bool {
	return in.Command == stopCommand || in.Command == newCommand || in.Command == resetCommand
}

func forClerk(in store.Inbound) bool { return in.Command != "" && !interrupts(in) }

// clerk answers one of the commands that need not wait for a task.
func (b *Bot) clerk(seat store.Seat, _ <-chan struct{}) (more bool, err error) {
	queue, err := store.Read(b.store, func(tx *store.Tx) ([]store.Inbound, error) { return tx.Inbox(seat) })
	if i := slices.IndexFunc(queue, forClerk); i >= 0 {
		return true, b.obey(queue[i])
	}
	return false, err
}

// request is a command, and who gave it.
type request struct {
	store.Inbound
	language say.Language
	admin    bool
}

// ruling does what a command changes in the store, and returns its answer in Markdown, if it has one.
type ruling func(tx *store.Tx, r request) (string, error)

func saying(answer string) ruling {
	return func(*store.Tx, request) (string, error) { return answer, nil }
}

// obey carries out a command. For one that interrupts, the task has ended by now.
func (b *Bot) obey(in store.Inbound) error {
	account, err := b.account(in.Person)
	if ignoreDamage(err) != nil {
		return err
	}
	r := request{in, account.Language, b.isAdmin(account)}
	rule, err := b.prepare(r)
	if err != nil {
		return err
	}
	return b.store.Update(func(tx *store.Tx) error {
		answer, err := rule(tx, r)
		if answer != "" {
			err = errors.Join(err, b.post(tx, store.Outgoing{Thread: in.Thread, Markdown: answer, Language: r.language}))
		}
		return errors.Join(err, tx.DeleteInbound(in))
	})
}

// prepare does the part of a command that is outside the store, if it has one, and returns the rest.
func (b *Bot) prepare(r request) (ruling, error) {
	switch {
	case !r.admin && slices.Contains([]string{allowCommand, denyCommand, usersCommand}, r.Command):
		return saying(say.AdminsOnly.In(r.language)), nil
	case !r.Thread.Private && (r.Command == memoryCommand || r.Command == usersCommand):
		return saying(say.PrivateOnly.In(r.language)), nil
	}
	switch r.Command {
	case newCommand:
		return leaveConversation, nil
	case helpCommand:
		return help, nil
	case memoryCommand:
		return memory, nil
	case schedulesCommand:
		return b.schedules, nil
	case usageCommand:
		return b.usage, nil
	case allowCommand:
		return b.allow, nil
	case denyCommand:
		return b.deny, nil
	case usersCommand:
		return b.users, nil
	case stopCommand:
		return saying(say.NothingToStop.In(r.language)), nil
	case resetCommand:
		if err := b.config.Agent.Sandboxes.Reset(sandbox.OwnerOf(r.Seat)); err != nil {
			slog.Error("cannot reset a sandbox", "person", r.Person, "error", err)
			return saying(say.SandboxDown.In(r.language)), nil
		}
		return saying(say.ResetDone.In(r.language)), nil
	case statusCommand:
		answer, err := b.status(r)
		return saying(answer), err
	case filesCommand:
		answer, err := b.files(r)
		return saying(answer), err
	case notebookCommand:
		return b.notebook(r)
	case publishedCommand:
		return b.published(r)
	case forgetCommand:
		return b.forget(r)
	}
	return saying(say.UnknownCommand.In(r.language, markup.Escape(strings.TrimSpace(r.Text)))), nil
}

func leaveConversation(tx *store.Tx, r request) (string, error) {
	return say.NewConversation.In(r.language), errors.Join(tx.LeaveConversation(r.Seat), tx.SetLatest(r.Seat, ""))
}

func help(_ *store.Tx, r request) (string, error) {
	lines := []string{say.Help.In(r.language)}
	for _, entry := range say.Menu {
		lines = append(lines, say.HelpLine.In(r.language, entry.Command, entry.Does))
	}
	if r.admin && r.Thread.Private {
		lines = append(lines, "", say.HelpAdmins.In(r.language))
	}
	return strings.Join(lines, "\n"), nil
}

// listOf joins the lines of a list, as many as one reply should have.
func listOf(lines []string, language say.Language) string {
	const most = 200
	if len(lines) > most {
		lines = append(lines[:most], "- "+say.Others.Count(len(lines)-most).In(language))
	}
	return strings.Join(lines, "\n")
}

package bot

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"

	"deckhand/bot/markup"
	"deckhand/internal/bug"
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

const (
	// commandPatience is how long a command waits for the one before it, so that quick ones are answered in order.
	commandPatience = 3 * time.Second
	// A command that needs a sandbox gives up after sandboxTimeout, and one that makes files after exportTimeout.
	sandboxTimeout, exportTimeout = 90 * time.Second, 5 * time.Minute
)

// clerk starts the next of the commands that need not wait for a task. A slow one holds up only those of its own name.
func (b *Bot) clerk(seat store.Seat, wake <-chan struct{}) (more bool, err error) {
	running := slices.Collect(maps.Values(b.commands.of(seat)))
	queue, err := store.Read(b.store, func(tx *store.Tx) ([]store.Inbound, error) { return tx.Inbox().At(seat) })
	i := slices.IndexFunc(queue, func(in store.Inbound) bool { return forClerk(in) && !slices.Contains(running, in.Command) })
	if i < 0 {
		return len(running) > 0 && sleep(b.life, idlePause, wake), err
	}
	in, done := queue[i], make(chan struct{})
	b.commands.start(seat, in.Seq, in.Command, func() {
		if err := b.obey(in); err != nil && b.life.Err() == nil {
			slog.Error("cannot answer a command, and will try again", "person", in.Person, "command", in.Command, "error", err)
			sleep(b.life, pauseAfterError, nil)
		}
	}, func() {
		close(done)
		b.clerks.kick(b.life, seat, b.clerk)
	})
	return sleep(b.life, commandPatience, done), nil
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

// obey answers a command, if need be with the news that it failed. For one that interrupts, the task has ended by now.
// One that a shutdown cuts short stays in the inbox.
func (b *Bot) obey(in store.Inbound) error {
	err := bug.Catch(func() error { return b.runCommand(in) })
	if err == nil || b.life.Err() != nil {
		return err
	}
	slog.Error("a command has failed", "person", in.Person, "command", in.Command, "error", err)
	reason := say.CommandFailed
	if errors.Is(err, store.ErrDamaged) {
		reason = say.CommandDamaged
	}
	return b.store.Update(func(tx *store.Tx) error {
		return errors.Join(b.tell(tx, in.Seat, reason.With(in.Command)), tx.Inbox().Delete(in))
	})
}

func (b *Bot) runCommand(in store.Inbound) error {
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
		if !tx.Inbox().Has(in) { // its person was erased while it ran
			return nil
		}
		answer, err := rule(tx, r)
		if answer != "" {
			err = errors.Join(err, b.post(tx, store.Outgoing{Thread: in.Thread, Markdown: answer, Language: r.language}))
		}
		return errors.Join(err, tx.Inbox().Delete(in))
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
		return showMemory, nil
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
		return b.reset(r)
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

func (b *Bot) reset(r request) (ruling, error) {
	if err := b.mentionBackup(r, r.Person); err != nil {
		return nil, err
	}
	if err := b.config.Agent.Sandboxes.Reset(b.life, sandbox.OwnerOf(r.Seat)); errors.Is(err, context.Canceled) {
		return nil, err
	} else if err != nil {
		slog.Error("cannot reset a sandbox", "person", r.Person, "error", err)
		return saying(say.SandboxDown.In(r.language)), nil
	}
	return saying(say.ResetDone.In(r.language)), nil
}

// mentionBackup says why a command is about to wait, if a backup is reading one of a person's workspaces.
func (b *Bot) mentionBackup(r request, of store.Person) error {
	if !b.config.Agent.Sandboxes.InTransfer(of) {
		return nil
	}
	return b.store.Update(func(tx *store.Tx) error { return b.tell(tx, r.Seat, say.AfterBackup.With()) })
}

func leaveConversation(tx *store.Tx, r request) (string, error) {
	return say.NewConversation.In(r.language), errors.Join(tx.Conversations().Leave(r.Seat), tx.SetLatest(r.Seat, ""))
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

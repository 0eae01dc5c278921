package bot

import (
	"errors"
	"log/slog"
	"regexp"
	"slices"
	"strings"

	"deckhand/bot/internal/say"
	"deckhand/bot/markup"
	"deckhand/sandbox"
	"deckhand/store"
)

const (
	stopCommand     = "stop"
	newCommand      = "new"
	resetCommand    = "reset"
	helpCommand     = "help"
	statusCommand   = "status"
	filesCommand    = "files"
	notebookCommand = "notebook"
	unknownCommand  = "unknown"
)

// A command is a whole message of one word, so "new sales figures attached" is not one.
var oneWord = regexp.MustCompile(`^(/?)([a-z]+)[.!]*$`)

// commandIn returns the command that a message is, or nothing.
func commandIn(message Incoming) string {
	text := strings.ToLower(strings.TrimSpace(message.Text))
	if len(message.Files) > 0 {
		return ""
	}
	if text == "" || text == "/start" || strings.HasPrefix(text, "/start ") {
		return helpCommand
	}
	switch word := oneWord.FindStringSubmatch(text); {
	case word == nil:
	case slices.Contains([]string{stopCommand, newCommand, resetCommand, helpCommand, statusCommand, filesCommand, notebookCommand}, word[2]):
		return word[2]
	case word[1] == "/":
		return unknownCommand
	}
	return ""
}

// interrupts reports whether a command ends the running task. Those keep their
// place among the messages; the rest are answered at once, beside the task.
func interrupts(in store.Inbound) bool {
	return in.Command == stopCommand || in.Command == newCommand || in.Command == resetCommand
}

func forClerk(in store.Inbound) bool { return in.Command != "" && !interrupts(in) }

// clerk answers one of the commands that only look.
func (b *Bot) clerk(seat store.Seat, _ <-chan struct{}) (more bool, err error) {
	var queue []store.Inbound
	err = b.store.View(func(tx *store.Tx) (err error) {
		queue, err = tx.Inbox(seat)
		return err
	})
	if i := slices.IndexFunc(queue, forClerk); i >= 0 {
		return true, b.obey(queue[i])
	}
	return false, err
}

// obey carries out a command. For one that interrupts, the task has ended by now.
func (b *Bot) obey(in store.Inbound) (err error) {
	var answer string
	var files []store.Outgoing
	switch in.Command {
	case stopCommand:
		answer = say.NothingToStop.With()
	case newCommand:
		answer = say.NewConversation.With()
	case resetCommand:
		answer = say.ResetDone.With()
		if err := b.config.Agent.Sandboxes.Reset(sandbox.OwnerOf(in.Seat)); err != nil {
			slog.Error("cannot reset a sandbox", "person", in.Person, "error", err)
			answer = say.SandboxDown.With()
		}
	case helpCommand:
		answer = say.Help.With()
	case statusCommand:
		answer, err = b.status(in.Seat)
	case filesCommand:
		answer, err = b.files(in.Seat)
	case notebookCommand:
		answer, files, err = b.notebook(in.Seat)
	default:
		answer = say.UnknownCommand.With(markup.Escape(strings.TrimSpace(in.Text)))
	}
	if err != nil {
		return err
	}
	defer b.send(in.Thread)
	return b.store.Update(func(tx *store.Tx) (err error) {
		if in.Command == newCommand {
			err = tx.LeaveConversation(in.Seat)
		}
		err = errors.Join(err, tx.DeleteInbound(in), reply(tx, in.Thread, answer))
		for _, file := range files {
			err = errors.Join(err, tx.PutOutgoing(file))
		}
		return err
	})
}

// IsCommand reports whether text, sent without files, is for the bot itself and not for the model.
func IsCommand(text string) bool { return commandIn(Incoming{Text: text}) != "" }

package bot

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"time"

	"deckhand/agent"
	"deckhand/bot/internal/say"
	"deckhand/store"
)

// Receive implements [Inbox].
func (b *Bot) Receive(_ context.Context, message Incoming) error {
	admitted := b.config.Access.admits(message)
	in := store.Inbound{Seat: message.Seat, Text: message.Text, Files: message.Files, Command: commandIn(message)}
	if message.Album {
		in.OpenUntil = time.Now().Add(albumPause)
	}
	var seats []store.Seat
	if err := b.accept(func(tx *store.Tx) error {
		seats = nil
		if first, err := tx.FirstSight(message.Thread, message.ID); !first || err != nil {
			return err
		}
		if !admitted {
			return refuse(tx, in.Seat, b.config.Access.refusal(message.Person))
		}
		over, err := overLimit(tx, in)
		if over || err != nil {
			return err
		}
		hidden := in // this may run again
		if kept, err := b.hidePassword(tx, &hidden); !kept || err != nil {
			return err
		}
		seats, err = enqueue(tx, hidden)
		return err
	}); err != nil {
		return err
	}
	if !admitted {
		slog.Info("refused someone who is not in DECKHAND_ALLOW", "person", message.Person)
	}
	for _, seat := range seats {
		b.attend(seat)
	}
	b.send(message.Thread)
	return nil
}

// accept stores what a platform hands over. It does not wait on a full disk,
// since the platform keeps what is not acknowledged, and what little room is
// left belongs to the work that was accepted before.
func (b *Bot) accept(change func(*store.Tx) error) error {
	if !b.store.HasRoom(0) {
		return store.ErrFull
	}
	return b.store.TryUpdate(change)
}

// hidePassword puts a placeholder in place of a message that answers a request for a password, so that none is stored.
// On Slack it is easily sent as a new thread instead, so the first such message is turned away, and kept is false.
func (b *Bot) hidePassword(tx *store.Tx, in *store.Inbound) (kept bool, err error) {
	if !in.Thread.Private || in.Command != "" && in.Command != unknownCommand || strings.TrimSpace(in.Text) == "" {
		return true, nil
	}
	tasks, err := tasksInChat(tx, in.Seat)
	for _, task := range tasks {
		switch site := questionOf(tx, task).SecretFor; {
		case site == "":
		case task.Seat == in.Seat && !offers(tx, task, in.Text):
			in.Text, in.Command = b.config.Agent.Secrets.Put(task.Conversation, agent.Secret{Value: strings.TrimSpace(in.Text), Site: site}), ""
		case !tx.HasSeat(in.Seat):
			if first, err := tx.FirstSight(task.Thread, fmt.Sprint("stray ", task.Conversation, task.Question)); first || err != nil {
				return false, errors.Join(err, reply(tx, in.Thread, say.PasswordElsewhere.With()))
			}
		}
	}
	return true, err
}

// enqueue returns the seats that got something. A stop in a thread with no
// conversation, such as a new message in a Slack DM, is meant for the rest of that chat.
func enqueue(tx *store.Tx, in store.Inbound) ([]store.Seat, error) {
	seats := []store.Seat{in.Seat}
	if joined, err := joinAlbum(tx, in); joined || err != nil {
		return seats, err
	}
	if in.Command != "" {
		tasks, err := tasksInChat(tx, in.Seat)
		queue, queueErr := workerShare(tx, in.Seat)
		own, ownErr := tx.CurrentConversation(in.Seat)
		if err = errors.Join(err, queueErr, ownErr); err != nil {
			return nil, err
		}
		switch {
		case slices.ContainsFunc(tasks, func(task store.Task) bool { return task.Seat == in.Seat && offers(tx, task, in.Text) }):
			in.Command = "" // the word is an option of the open question, such as "New"
		case in.Command == stopCommand && own == nil && len(queue) == 0 && len(tasks) > 0:
			seats = nil
			for _, task := range tasks {
				seats = append(seats, task.Seat)
			}
			if err := reply(tx, in.Thread, say.StoppedOthers.With(say.Tasks.Count(len(tasks)))); err != nil {
				return nil, err
			}
		}
	}
	for _, in.Seat = range seats {
		if _, err := tx.PutInbound(in); err != nil {
			return nil, err
		}
	}
	return seats, nil
}

// questionOf returns a task's open question, which is empty if it has none.
func questionOf(tx *store.Tx, task store.Task) store.Question {
	if event, _ := tx.Event(task.Conversation, task.Question); event != nil {
		return *event.Result.Question
	}
	return store.Question{}
}

func offers(tx *store.Tx, task store.Task, text string) bool {
	return slices.ContainsFunc(questionOf(tx, task).Options, func(option string) bool { return strings.EqualFold(option, strings.TrimSpace(text)) })
}

// tasksInChat returns the person's open tasks in all of a chat's threads.
func tasksInChat(tx *store.Tx, seat store.Seat) ([]store.Task, error) {
	tasks, err := tx.Tasks()
	return slices.DeleteFunc(tasks, func(task store.Task) bool {
		return task.Person != seat.Person || task.Thread.Chat != seat.Thread.Chat
	}), err
}

// Follows implements [Inbox].
func (b *Bot) Follows(seat store.Seat) (follows bool) {
	_ = b.store.View(func(tx *store.Tx) error {
		follows = tx.HasSeat(seat)
		return nil
	})
	return follows
}

// press is what a button stands for: the Stop of the task that begins at seq,
// or an option of the question at seq.
type press struct {
	conversation string
	seq          uint64
	option       int
}

const stopOption = -1

func (p press) String() string { return fmt.Sprintf("%s:%d:%d", p.conversation, p.seq, p.option) }

// parsePress gives a zero press, which matches no task, for a value that is not ours.
func parsePress(value string) (p press) {
	if _, err := fmt.Sscan(strings.ReplaceAll(value, ":", " "), &p.conversation, &p.seq, &p.option); err != nil {
		return press{}
	}
	return p
}

// Press implements [Inbox]. A press becomes the message that it stands for.
func (b *Bot) Press(_ context.Context, by store.Person, value string) (Pressed, error) {
	p := parsePress(value)
	var pressed Pressed
	var in *store.Inbound
	err := b.accept(func(tx *store.Tx) error {
		pressed, in = Pressed{Notice: say.PressStale.With()}, nil
		task, err := tx.Task(p.conversation)
		if task == nil {
			return err
		}
		if by != task.Person && (p.option != stopOption || !slices.Contains(b.config.Access.Admins, by)) {
			pressed.Notice = say.PressNotYours.With()
			return nil
		}
		meaning := p.meaning(tx, *task)
		if meaning == nil {
			return nil
		}
		// A question takes one answer, however fast its buttons are pressed.
		if first, err := tx.FirstSight(task.Thread, fmt.Sprint("press ", p.conversation, p.seq, meaning.Command)); !first || err != nil {
			return err
		}
		pressed, in = Pressed{Choice: meaning.Text}, meaning
		_, err = enqueue(tx, *in)
		return err
	})
	if err == nil && in != nil {
		b.attend(in.Seat)
	}
	return pressed, err
}

// meaning is nil for a button that is out of date.
func (p press) meaning(tx *store.Tx, task store.Task) *store.Inbound {
	if p.option == stopOption && p.seq == task.First {
		return &store.Inbound{Seat: task.Seat, Command: stopCommand}
	}
	if options := questionOf(tx, task).Options; p.seq == task.Question && p.option >= 0 && p.option < len(options) {
		return &store.Inbound{Seat: task.Seat, Text: options[p.option]}
	}
	return nil
}

package bot

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"deckhand/bot/chat"
	"deckhand/internal/say"
	"deckhand/internal/trim"
	"deckhand/store"
)

// Receive implements [chat.Inbox].
func (b *Bot) Receive(_ context.Context, message chat.Incoming) error {
	if message.Audience != chat.ToBot && !b.Attends(message.Thread) {
		return nil
	}
	in := b.inbound(message)
	return b.accept(func(tx *store.Tx) error {
		if first, err := tx.FirstSight(message.Thread, message.ID); !first || err != nil {
			return err
		}
		if meant, err := overhear(tx, message, in); !meant || err != nil {
			return err
		}
		account, err := getToKnow(tx, message, in)
		switch {
		case err != nil:
			return err
		case b.isClaim(tx, message.Text):
			return b.makeAdmin(tx, account, in.Seat)
		case b.admits(account):
			return b.take(tx, in, message.Opens)
		case message.Audience != chat.ToBot:
			return nil
		}
		return b.knock(tx, account, in)
	})
}

func (b *Bot) inbound(message chat.Incoming) store.Inbound {
	in := store.Inbound{Seat: message.Seat, ID: message.ID, Stamp: message.Stamp, Text: message.Text, Files: message.Files, Quoted: message.Quoted}
	_, readsThreads := b.platforms[in.Thread.Platform].(chat.Historian)
	wordless := strings.TrimSpace(in.Text) == "" && !slices.ContainsFunc(in.Files, isVoice)
	switch {
	case len(in.Files) > 0:
	case !wordless:
		in.Command, in.Arguments = commandIn(in.Text)
	case len(in.Quoted) == 0 && (!readsThreads || message.Opens || in.Thread.Private): // a bare mention, with nothing to refer to
		in.Command = helpCommand
	}
	if in.Command == "" && (message.Album || wordless) {
		in.OpenUntil = time.Now().Add(albumPause)
	}
	return in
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

// getToKnow updates the sender's account. The language that they write in counts for more than their app's.
func getToKnow(tx *store.Tx, message chat.Incoming, in store.Inbound) (store.Account, error) {
	before, err := tx.Accounts().Get(message.Person)
	if errors.Is(err, store.ErrDamaged) {
		err = nil // it is written afresh
	}
	account := before
	account.Member, account.Name, account.Zone = message.Member, cmp.Or(trim.Line(message.Name), before.Name), cmp.Or(message.Zone, before.Zone)
	account.Language = cmp.Or(say.Detect(in.Text), before.Language, say.OfLocale(message.Locale), say.English)
	if err != nil || account == before {
		return account, err
	}
	return account, tx.Accounts().Put(account)
}

// take queues a message from someone who is let in.
func (b *Bot) take(tx *store.Tx, in store.Inbound, opens bool) (err error) {
	if over, err := b.overLimit(tx, in); over || err != nil {
		return err
	}
	if kept, err := b.hidePassword(tx, &in); !kept || err != nil {
		return err
	}
	sentIn := in.Thread
	if in.Seat, err = seatFor(tx, in, opens); err != nil {
		return err
	}
	if joined, err := joinAlbum(tx, in); joined || err != nil {
		tx.AfterCommit(func() { b.attend(in.Seat) })
		return err
	}
	tasks, err := tasksInChat(tx, in.Seat)
	if err != nil {
		return err
	}
	own := slices.IndexFunc(tasks, func(task store.Task) bool { return task.Seat == in.Seat })
	switch {
	case own >= 0 && offers(tx, tasks[own], in.Text):
		in.Command = "" // the word is an option of the open question, such as "New"
	case in.Command == stopCommand && own < 0 && len(tasks) > 0:
		if stopped, err := b.stopRestOfChat(tx, in, tasks); stopped || err != nil {
			return err
		}
	}
	if in.Command == "" {
		steers := own >= 0 && tasks[own].Question == 0
		tx.AfterCommit(func() { b.acknowledge(sentIn, in, steers) })
	}
	return b.enqueue(tx, in)
}

func (b *Bot) enqueue(tx *store.Tx, in store.Inbound) error {
	tx.AfterCommit(func() { b.attend(in.Seat) })
	_, err := tx.Inbox().Add(in)
	return err
}

// stopRestOfChat is for a stop in a thread with no conversation, such as a new message in a Slack DM.
func (b *Bot) stopRestOfChat(tx *store.Tx, in store.Inbound, tasks []store.Task) (stopped bool, err error) {
	queue, queueErr := workerShare(tx, in.Seat)
	own, ownErr := tx.Conversations().Current(in.Seat)
	if err = errors.Join(queueErr, ownErr); err != nil || own != nil || len(queue) > 0 {
		return false, err
	}
	err = b.tell(tx, in.Seat, say.StoppedOthers.With(say.Tasks.Count(len(tasks))))
	for _, task := range tasks {
		in.Seat = task.Seat
		err = errors.Join(err, b.enqueue(tx, in))
	}
	return true, err
}

// questionOf returns a task's open question, which is empty if it has none.
func questionOf(tx *store.Tx, task store.Task) store.Question {
	if event, _ := tx.Logs().Event(task.Conversation, task.Question); event != nil {
		return *event.Result.Question
	}
	return store.Question{}
}

func offers(tx *store.Tx, task store.Task, text string) bool {
	return slices.ContainsFunc(questionOf(tx, task).Options, func(option string) bool { return strings.EqualFold(option, strings.TrimSpace(text)) })
}

// tasksInChat returns the person's open tasks in all of a chat's threads.
func tasksInChat(tx *store.Tx, seat store.Seat) ([]store.Task, error) {
	tasks, err := tx.Tasks().Of(seat.Person)
	return slices.DeleteFunc(tasks, func(task store.Task) bool { return task.Thread.Chat != seat.Thread.Chat }), err
}

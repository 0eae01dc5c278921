package bot

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"deckhand/bot/chat"
	"deckhand/internal/say"
	"deckhand/store"
)

// followUp is how long the bot's last words are taken to be what the person is talking about.
const followUp = 10 * time.Minute

// Attends implements [chat.Inbox].
func (b *Bot) Attends(thread store.Thread) bool {
	return b.finds(func(tx *store.Tx) bool {
		speaker, _ := tx.Speaker(thread)
		return speaker != ""
	})
}

// Follows implements [chat.Inbox].
func (b *Bot) Follows(seat store.Seat) bool {
	return b.finds(func(tx *store.Tx) bool { return tx.Conversations().HasSeat(seat) })
}

// overhear notes who speaks in a shared thread, and reports whether a message is meant for the bot.
// Someone who is alone with it there need not name it. Among others, only commands and answers go without.
func overhear(tx *store.Tx, message chat.Incoming, in store.Inbound) (meant bool, err error) {
	if in.Thread.Private {
		return true, nil
	}
	tasks, err := tx.Tasks().In(in.Thread)
	var own *store.Task
	for _, task := range tasks {
		if task.Seat == in.Seat {
			own = &task
		} else if task.Question != 0 {
			_, sightErr := tx.FirstSight(in.Thread, talkedOver(task))
			err = errors.Join(err, sightErr)
		}
	}
	if err = errors.Join(err, tx.Spoke(in.Seat)); err != nil || message.Audience != chat.ToThread || !tx.Conversations().HasSeat(in.Seat) {
		return message.Audience == chat.ToBot || joinsAlbum(tx, message), err
	}
	speaker, err := tx.Speaker(in.Thread)
	alone := speaker == in.Person && !isWholeGroup(in.Thread)
	return alone || commandsUnaddressed(tx, in, own) || answersUnaddressed(tx, in, own) || joinsAlbum(tx, message), err
}

// isWholeGroup reports whether a shared thread is all of its chat, where talk goes on for ever and is mostly of other things.
func isWholeGroup(thread store.Thread) bool { return thread.ID == "" }

// commandsUnaddressed reports whether a word that is said among others is a command. Own is the speaker's task there, if any.
func commandsUnaddressed(tx *store.Tx, in store.Inbound, own *store.Task) bool {
	queue, _ := workerShare(tx, in.Seat)
	switch {
	case in.Command == "" || in.Command == unknownCommand || in.Text == "":
		return false
	case len(queue) > 0 || own != nil && (own.Question == 0 || isAwaited(tx, *own)):
		return true
	case in.Command == stopCommand: // with nothing to stop, "cancel" is said to a colleague
		return false
	case isWholeGroup(in.Thread):
		latest, _ := tx.Latest(in.Seat, time.Now().Add(-followUp))
		return latest != nil && latest.Seat == in.Seat
	}
	return true
}

// answersUnaddressed reports whether what is said among others answers the open question of the speaker's task.
// Once someone else has spoken, "ok" may be for them, so agreeing then takes the word on the button.
func answersUnaddressed(tx *store.Tx, in store.Inbound, own *store.Task) bool {
	if own == nil || own.Question == 0 || !isAwaited(tx, *own) {
		return false
	}
	looseYes := say.IsYes(in.Text) && len(questionOf(tx, *own).Options) > 0 && !offers(tx, *own, in.Text)
	return !looseYes || !tx.Seen(in.Thread, talkedOver(*own))
}

// isAwaited reports whether a task's open question is still what its thread is about.
func isAwaited(tx *store.Tx, task store.Task) bool {
	return !isWholeGroup(task.Thread) || time.Since(askedAt(tx, task)) < followUp
}

func talkedOver(task store.Task) string {
	return fmt.Sprint("talked over ", task.Conversation, task.Question)
}

// joinsAlbum is for the later items of an album, since only the first has the caption that names the bot.
func joinsAlbum(tx *store.Tx, message chat.Incoming) bool {
	album, _ := openAlbum(tx, message.Seat)
	return album != nil && (message.Album || message.Audience == chat.ToThread)
}

// seatFor returns the seat at which a message is to wait. A private conversation moves to the thread in which
// the person writes: a new one soon after an answer, or one that it has left. While it is busy it stays where it is.
func seatFor(tx *store.Tx, in store.Inbound, opens bool) (store.Seat, error) {
	conversation, err := tx.Conversations().Current(in.Seat)
	isNew := conversation == nil
	if isNew && opens && in.Thread.Private && in.Command != stopCommand {
		if seat, open, err := albumInChat(tx, in); open || err != nil {
			return seat, err
		}
		if seat, asks := questionInChat(tx, in); asks {
			return seat, nil
		}
		conversation, err = tx.Latest(in.Seat, time.Now().Add(-followUp))
	}
	if conversation == nil || conversation.Seat == in.Seat {
		return in.Seat, ignoreDamage(err)
	}
	busy, err := isBusy(tx, conversation)
	switch {
	case err != nil, busy && (isNew || forClerk(in)):
		return in.Seat, err
	case busy:
		return conversation.Seat, nil
	}
	return in.Seat, tx.Conversations().Move(conversation, in.Seat)
}

// albumInChat finds a file or a paste that waits for the rest, which on Slack comes as a thread of its own.
func albumInChat(tx *store.Tx, in store.Inbound) (seat store.Seat, open bool, err error) {
	waiting, err := tx.Inbox().Of(in.Person)
	for _, other := range waiting {
		if isOpenAlbum(other) && other.Thread.Chat == in.Thread.Chat && in.Command == "" {
			return other.Seat, true, err
		}
	}
	return in.Seat, false, err
}

// questionInChat finds the question to which a new thread gives an option, a yes or a no. It must be
// the only one, and the last that the bot has said. Any other words may be a task of their own.
func questionInChat(tx *store.Tx, in store.Inbound) (seat store.Seat, asks bool) {
	tasks, _ := tasksInChat(tx, in.Seat)
	tasks = slices.DeleteFunc(tasks, func(task store.Task) bool { return task.Question == 0 })
	if len(tasks) != 1 || questionOf(tx, tasks[0]).SecretFor != "" {
		return in.Seat, false
	}
	asked := askedAt(tx, tasks[0])
	later, _ := tx.Latest(in.Seat, asked)
	return tasks[0].Seat, later == nil && time.Since(asked) < followUp && (offers(tx, tasks[0], in.Text) || say.IsYes(in.Text) || say.IsNo(in.Text))
}

func isBusy(tx *store.Tx, conversation *store.Conversation) (bool, error) {
	task, taskErr := tx.Tasks().Get(conversation.ID)
	current, currentErr := tx.Conversations().Current(conversation.Seat)
	queue, queueErr := tx.Inbox().At(conversation.Seat)
	waitedOn := current != nil && current.ID == conversation.ID && slices.ContainsFunc(queue, func(in store.Inbound) bool { return !forClerk(in) })
	return task != nil || waitedOn, errors.Join(taskErr, currentErr, queueErr)
}

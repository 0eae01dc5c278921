package bot

import (
	"errors"
	"log/slog"

	"deckhand/internal/bug"
	"deckhand/internal/say"
	"deckhand/store"
)

// maxFailures is how many times in a row a seat's work may fail before its current task or message is given up.
const maxFailures = 5

// workOrGiveUp is [seatLoops.work], except that a fault which comes up at every try costs one task or message, and not the seat.
func (l *seatLoops) workOrGiveUp(seat store.Seat, wake <-chan struct{}, failures *int) (more bool, err error) {
	err = bug.Catch(func() (err error) {
		more, err = l.work(seat, wake)
		return err
	})
	if err == nil || l.life.Err() != nil || errors.Is(err, store.ErrFull) {
		*failures = 0
		return more, err
	}
	if *failures++; *failures < maxFailures {
		return more, err
	}
	slog.Error("work keeps failing, and is given up", "person", seat.Person, "error", err)
	*failures = 0
	return true, l.store.Update(func(tx *store.Tx) error {
		switch at, err := stateOf(tx, seat); {
		case at.task != nil && at.task.Seat == seat: // its log may end in the middle of a step
			return l.abandon(tx, at.conversation, workFailed)
		case len(at.queue) > 0:
			return errors.Join(tx.Inbox().Delete(at.queue[0]), l.outbox.Tell(tx, seat, workFailed.With()))
		default:
			return err
		}
	})
}

// setAside leaves a conversation whose log cannot be read, so that the seat's messages go to a new one.
func (l *seatLoops) setAside(conversation *store.Conversation, cause error) error {
	slog.Error("a conversation is set aside", "person", conversation.Person, "conversation", conversation.ID, "error", cause)
	return l.store.Update(func(tx *store.Tx) error { return l.abandon(tx, conversation, logDamaged) })
}

// abandon leaves a conversation, and closes its task with nothing added to its log.
func (l *seatLoops) abandon(tx *store.Tx, conversation *store.Conversation, reason say.Phrase) error {
	task, _ := tx.Tasks().Get(conversation.ID)
	tx.AfterCommit(func() { l.extensions.onTaskEnd(conversation.ID) })
	tx.AfterCommit(func() { go l.agent.Secrets.Of(conversation).End() })
	err := errors.Join(tx.Tasks().Close(conversation.ID), tx.Conversations().Leave(conversation.Seat), l.extensions.onReplace(tx, conversation, ""),
		l.outbox.Tell(tx, conversation.Seat, reason.With()))
	if task != nil && task.Origin != nil {
		err = errors.Join(err, l.endOpenedTask(tx, *task, conversation, &store.End{Outcome: store.Crashed}))
	}
	tx.AfterCommit(func() { l.progress.UpdateStatus(conversation.Thread) })
	return err
}

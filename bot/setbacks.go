package bot

import (
	"errors"
	"log/slog"
	"sync"

	"deckhand/internal/bug"
	"deckhand/internal/say"
	"deckhand/store"
)

// maxSetbacks is how many times in a row a seat's work may fail before what it is at is given up.
const maxSetbacks = 5

// workOrGiveUp is [Bot.work], except that a fault which comes up at every try costs one task or message, and not the seat.
func (b *Bot) workOrGiveUp(seat store.Seat, wake <-chan struct{}) (more bool, err error) {
	err = bug.Catch(func() (err error) {
		more, err = b.work(seat, wake)
		return err
	})
	failed := err != nil && b.life.Err() == nil && !errors.Is(err, store.ErrFull)
	if b.setbacks.note(seat, failed) < maxSetbacks {
		return more, err
	}
	slog.Error("work keeps failing, and is given up", "person", seat.Person, "error", err)
	b.setbacks.note(seat, false)
	return true, b.store.Update(func(tx *store.Tx) error {
		switch at, err := stateOf(tx, seat); {
		case at.task != nil && at.task.Seat == seat: // its log may end in the middle of a step
			return b.abandon(tx, at.conversation, say.WorkFailed)
		case len(at.queue) > 0:
			return errors.Join(tx.Inbox().Delete(at.queue[0]), b.tell(tx, seat, say.WorkFailed.With()))
		default:
			return err
		}
	})
}

// setbacks counts the failures in a row at each seat. The zero value is ready.
type setbacks struct {
	mu     sync.Mutex
	counts map[store.Seat]int
}

func (s *setbacks) note(seat store.Seat, failed bool) (inARow int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !failed {
		delete(s.counts, seat)
		return 0
	}
	if s.counts == nil {
		s.counts = map[store.Seat]int{}
	}
	s.counts[seat]++
	return s.counts[seat]
}

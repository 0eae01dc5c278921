package store

import (
	"errors"
	"testing"
)

func TestADamagedEntryHoldsUpNoQueue(t *testing.T) {
	s, seat := open(t, t.TempDir()), Seat{Person: "test:ada", Thread: Thread{Platform: "test", Chat: "c"}}
	must(0, s.Update(func(tx *Tx) error {
		_, err := tx.Inbox().Add(Inbound{Seat: seat, Text: "hi"})
		return errors.Join(err, tx.Outbox().Put(Outgoing{Thread: seat.Thread, Markdown: "hello"}),
			tx.bolt.Bucket(inboxBucket).Put(numbered(seat.key(), 0), []byte("{")),
			tx.bolt.Bucket(outboxBucket).Put(numbered(seat.Thread.key(), 0), []byte("{")))
	}))
	must(0, s.View(func(tx *Tx) error {
		counts := [...]int{len(must(tx.Inbox().At(seat))), len(must(tx.Inbox().Of(seat.Person))), len(must(tx.Inbox().All())), len(must(tx.Outbox().To(seat.Thread))), len(must(tx.Outbox().All()))}
		if counts != [...]int{1, 1, 1, 1, 1} {
			t.Errorf("got %v entries", counts)
		}
		return nil
	}))
}

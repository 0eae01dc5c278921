package api

import (
	"errors"
	"log/slog"
	"time"

	"deckhand/feature/audit"
	"deckhand/store"
)

// recordPause lets the entries of a busy program gather, so that they share a commit.
const recordPause = 200 * time.Millisecond

// recorder writes the audit's entries behind the requests, which wait for it only if the disk has stalled.
type recorder struct {
	store         *store.Store
	queue         chan record
	closing, done chan struct{}
}

type record struct {
	seat  store.Seat
	entry audit.Entry
}

func startRecorder(st *store.Store) *recorder {
	r := &recorder{st, make(chan record, 1000), make(chan struct{}), make(chan struct{})}
	go r.run()
	return r
}

func (r *recorder) add(seat store.Seat, entry audit.Entry) {
	select {
	case r.queue <- record{seat, entry}:
	case <-r.done:
	}
}

func (r *recorder) run() {
	defer close(r.done)
	for {
		select {
		case first := <-r.queue:
			r.commit(first)
		case <-r.closing:
			r.commit()
			return
		}
		select {
		case <-time.After(recordPause):
		case <-r.closing:
		}
	}
}

// commit also takes all that are waiting.
func (r *recorder) commit(batch ...record) {
	for range len(r.queue) {
		batch = append(batch, <-r.queue)
	}
	if len(batch) == 0 {
		return
	}
	if err := r.store.Update(func(tx *store.Tx) (err error) {
		for _, each := range batch {
			err = errors.Join(err, audit.Record(tx, each.seat, each.entry))
		}
		return err
	}); err != nil {
		slog.Error("requests to APIs are missing from the audit", "count", len(batch), "error", err)
	}
}

func (r *recorder) close() {
	close(r.closing)
	<-r.done
}

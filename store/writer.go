package store

import (
	"fmt"
	"runtime/debug"
	"slices"
	"sync/atomic"

	bolt "go.etcd.io/bbolt"
)

// writer commits all that is waiting in one transaction. Unlike bbolt's Batch it
// has no timer, so a lone change pays for one sync and nothing more.
type writer struct {
	db         *bolt.DB
	eventsRead *atomic.Uint64
	changes    chan change
	// turn has room for one, and is full while a commit is under way.
	turn chan struct{}
}

type change struct {
	apply func(*Tx) error
	done  chan error
}

// applyTo makes a bug in one change that change's failure, and not the end of the process.
func (c change) applyTo(tx *Tx) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("a change to the store panicked: %v\n%s", cause, debug.Stack())
		}
	}()
	return c.apply(tx)
}

func (w writer) submit(apply func(*Tx) error) error {
	c := change{apply, make(chan error, 1)}
	select {
	case w.changes <- c: // to whoever got the next turn
	case w.turn <- struct{}{}:
		go func() { // so that this caller need not wait for the others' retries
			w.commit(w.gather(c))
			<-w.turn
		}()
	}
	return <-c.done
}

func (w writer) gather(first change) []change {
	batch := []change{first}
	for {
		select {
		case next := <-w.changes:
			batch = append(batch, next)
		default:
			return batch
		}
	}
}

// commit rolls back when a change fails, and tries again without it.
func (w writer) commit(batch []change) {
	for len(batch) > 0 {
		failed := -1
		err := w.db.Update(func(tx *bolt.Tx) error {
			for i, c := range batch {
				if err := c.applyTo(&Tx{tx, w.eventsRead}); err != nil {
					failed = i
					return err
				}
			}
			return nil
		})
		if failed < 0 {
			for _, c := range batch {
				c.done <- err
			}
			return
		}
		batch[failed].done <- err
		batch = slices.Delete(batch, failed, failed+1)
	}
}

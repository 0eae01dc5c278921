package sandbox

import (
	"context"
	"sync"

	"deckhand/store"
)

// transferLock keeps a backup or a restore of a person's workspaces from overlapping with a reset or an
// erasure, which would cut it short. Removals have priority, and may overlap each other. The zero value is ready.
type transferLock struct {
	mu                  sync.Mutex
	transfers, removals countByPerson
	// changed, if set, is closed when either count falls.
	changed chan struct{}
}

type countByPerson map[store.Person]int

// transfer waits until no removal is under way or waiting.
func (t *transferLock) transfer(ctx context.Context, person store.Person) (done func(), err error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if err := t.awaitNoneLocked(ctx, &t.removals, person); err != nil {
		return nil, err
	}
	return t.countLocked(&t.transfers, person), nil
}

// removal waits for the transfers under way, and lets no other begin. Call done even after an error.
func (t *transferLock) removal(ctx context.Context, person store.Person) (done func(), err error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	done = t.countLocked(&t.removals, person)
	return done, t.awaitNoneLocked(ctx, &t.transfers, person)
}

func (t *transferLock) inTransfer(person store.Person) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.transfers[person] > 0
}

func (t *transferLock) countLocked(counts *countByPerson, person store.Person) (uncount func()) {
	if *counts == nil {
		*counts = countByPerson{}
	}
	(*counts)[person]++
	return func() {
		t.mu.Lock()
		defer t.mu.Unlock()
		if (*counts)[person]--; (*counts)[person] == 0 {
			delete(*counts, person)
		}
		if t.changed != nil {
			close(t.changed)
			t.changed = nil
		}
	}
}

func (t *transferLock) awaitNoneLocked(ctx context.Context, counts *countByPerson, person store.Person) error {
	for (*counts)[person] > 0 {
		if t.changed == nil {
			t.changed = make(chan struct{})
		}
		changed := t.changed
		t.mu.Unlock()
		select {
		case <-changed:
		case <-ctx.Done():
		}
		if t.mu.Lock(); ctx.Err() != nil {
			return ctx.Err()
		}
	}
	return nil
}

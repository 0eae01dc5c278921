package sandbox

import (
	"context"
	"sync"

	"deckhand/store"
)

// turns keeps the transfers of a person's workspaces, for a backup or a restore, apart from
// the removals that would cut one short. Removals go first, and may overlap. The zero value is ready.
type turns struct {
	mu                  sync.Mutex
	transfers, removals tally
	// changed, if set, is closed when either count falls.
	changed chan struct{}
}

type tally map[store.Person]int

// transfer waits until no removal is under way or waiting.
func (t *turns) transfer(ctx context.Context, person store.Person) (done func(), err error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if err := t.awaitNoneLocked(ctx, &t.removals, person); err != nil {
		return nil, err
	}
	return t.countLocked(&t.transfers, person), nil
}

// removal waits for the transfers under way, and lets no other begin. Call done even after an error.
func (t *turns) removal(ctx context.Context, person store.Person) (done func(), err error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	done = t.countLocked(&t.removals, person)
	return done, t.awaitNoneLocked(ctx, &t.transfers, person)
}

func (t *turns) inTransfer(person store.Person) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.transfers[person] > 0
}

func (t *turns) countLocked(counts *tally, person store.Person) (uncount func()) {
	if *counts == nil {
		*counts = tally{}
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

func (t *turns) awaitNoneLocked(ctx context.Context, counts *tally, person store.Person) error {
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

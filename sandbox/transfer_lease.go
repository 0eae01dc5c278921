package sandbox

import (
	"context"
	"log/slog"
	"slices"
	"sync"

	"deckhand/store"
)

// Transfers copies workspaces out for backups, and in for restores. It keeps those apart from the resets and erasures that would cut them short.
type Transfers struct {
	manager *Manager

	mu sync.Mutex
	// running has a person for each transfer under way, and held one for each [Transfers.Hold].
	running, held []store.Person
	changed       broadcast
}

// Hold waits for a backup to finish with the person's workspace that it is reading, and keeps
// it from starting on another until release is called. Call release even after an error.
func (t *Transfers) Hold(ctx context.Context, person store.Person) (release func(), err error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.held = append(t.held, person)
	for err == nil && slices.Contains(t.running, person) {
		err = t.changed.wait(ctx, &t.mu)
	}
	return func() { t.leave(&t.held, person) }, err
}

// UnderWay reports whether Hold would have to wait.
func (t *Transfers) UnderWay(person store.Person) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	return slices.Contains(t.running, person)
}

func (t *Transfers) enter(ctx context.Context, person store.Person) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	for slices.Contains(t.held, person) {
		if err := t.changed.wait(ctx, &t.mu); err != nil {
			return err
		}
	}
	t.running = append(t.running, person)
	return nil
}

func (t *Transfers) leave(list *[]store.Person, person store.Person) {
	t.mu.Lock()
	defer t.mu.Unlock()
	*list = withoutOne(*list, person)
	t.changed.wake()
}

// withLease neither evicts nor queues: at capacity it goes one over, so the caller must run one transfer at a time.
func (t *Transfers) withLease(ctx context.Context, person store.Person, key string, work func(*Lease) error) error {
	if err := t.enter(ctx, person); err != nil {
		return err
	}
	defer t.leave(&t.running, person)
	lease, err := t.manager.leaseKey(ctx, key, person, nil)
	if err != nil {
		return err
	}
	defer lease.releaseAfterTransfer()
	return work(lease)
}

// releaseAfterTransfer does not count the transfer as use: a sandbox that was started
// for it is removed at once, and one that was already up keeps its deadline.
func (l *Lease) releaseAfterTransfer() {
	m, s := l.manager, l.slot
	m.mu.Lock()
	if s.leases--; s.leases == 0 {
		recorded, _ := store.Read(m.config.Store, (*store.Tx).Deadlines) // without them, the one in memory stands
		deadline := s.deadline
		for _, d := range recorded {
			if d.Sandbox == s.key {
				deadline, s.idleSince = d.At, d.At.Add(-m.config.IdleTimeout)
			}
		}
		m.expireAtLocked(s, deadline)
		m.changed.wake()
	}
	m.mu.Unlock()

	ctx, cancel := context.WithTimeout(m.life, callTimeout)
	defer cancel()
	if err := m.evictMatching(ctx, func(other *slot) bool { return other == s && s.person == "" && s.starting == nil }); err != nil && ctx.Err() == nil {
		slog.Warn("cannot remove a sandbox after a transfer; will try again", "sandbox", s.key, "error", err)
	}
}

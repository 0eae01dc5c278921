package sandbox

import (
	"cmp"
	"context"
	"log/slog"
	"slices"

	"deckhand/store"
)

// HoldTransfers waits for a backup to finish with the person's workspace that it is reading, and keeps
// it from starting on another until release is called. Call release even after an error.
func (m *Manager) HoldTransfers(ctx context.Context, person store.Person) (release func(), err error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.removals = append(m.removals, person)
	for err == nil && slices.Contains(m.transfers, person) {
		err = m.awaitChangeLocked(ctx)
	}
	return func() { m.leave(&m.removals, person) }, err
}

// InTransfer reports whether HoldTransfers would have to wait.
func (m *Manager) InTransfer(person store.Person) bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	return slices.Contains(m.transfers, person)
}

func (m *Manager) leave(list *[]store.Person, person store.Person) {
	m.mu.Lock()
	defer m.mu.Unlock()
	*list = withoutOne(*list, person)
	m.wakeWaitersLocked()
}

// leaseForTransfer leases a sandbox for a backup or a restore. It neither evicts nor queues: at capacity it
// goes one over, so the caller must hold one such lease at a time. End it with release, not [Lease.Release].
func (m *Manager) leaseForTransfer(ctx context.Context, person store.Person, key string) (lease *Lease, release func(), err error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	for slices.Contains(m.removals, person) || m.slots[key] != nil && m.slots[key].evicting {
		if err := m.awaitChangeLocked(ctx); err != nil {
			return nil, nil, err
		}
	}
	if m.life.Err() != nil {
		return nil, nil, errClosed
	}
	s := cmp.Or(m.slots[key], &slot{key: key}) // a new one's person stays empty unless the owner acquires it meanwhile
	m.slots[key], m.transfers = s, append(m.transfers, person)
	s.leases++
	lease = &Lease{manager: m, slot: s, person: person}
	return lease, lease.releaseAfterTransfer, nil
}

// releaseAfterTransfer does not count the transfer as use: a sandbox that was started
// for it is removed at once, and one that was already up keeps its deadline.
func (l *Lease) releaseAfterTransfer() {
	m, s := l.manager, l.slot
	defer m.leave(&m.transfers, l.person)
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
		m.wakeWaitersLocked()
	}
	m.mu.Unlock()

	ctx, cancel := context.WithTimeout(m.life, callTimeout)
	defer cancel()
	if err := m.evictMatching(ctx, func(other *slot) bool { return other == s && s.person == "" && s.starting == nil }); err != nil && ctx.Err() == nil {
		slog.Warn("cannot remove a sandbox after a transfer; will try again", "sandbox", s.key, "error", err)
	}
}

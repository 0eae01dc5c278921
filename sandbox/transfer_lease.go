package sandbox

import (
	"context"
	"log/slog"

	"deckhand/store"
)

// HoldTransfers waits for a backup to finish with the person's workspace that it is reading, and keeps
// it from starting on another until release is called. Call release even after an error.
func (m *Manager) HoldTransfers(ctx context.Context, person store.Person) (release func(), err error) {
	return m.transfers.removal(ctx, person)
}

// InTransfer reports whether HoldTransfers would have to wait.
func (m *Manager) InTransfer(person store.Person) bool { return m.transfers.inTransfer(person) }

// leaseForTransfer leases a sandbox for a backup or a restore. It neither evicts nor queues: at capacity it
// goes one over, so the caller must hold one such lease at a time. End it with release, not [Lease.Release].
func (m *Manager) leaseForTransfer(ctx context.Context, person store.Person, key string) (lease *Lease, release func(), err error) {
	done, err := m.transfers.transfer(ctx, person)
	if err != nil {
		return nil, nil, err
	}
	for lease == nil && err == nil {
		if err = m.evictMatching(ctx, func(s *slot) bool { return s.key == key && s.evicting }); err == nil {
			lease, err = m.tryLeaseForTransfer(person, key)
		}
	}
	if err != nil {
		done()
		return nil, nil, err
	}
	return lease, func() {
		defer done()
		lease.releaseAfterTransfer()
	}, nil
}

func (m *Manager) tryLeaseForTransfer(person store.Person, key string) (*Lease, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	s := m.slots[key]
	switch {
	case m.life.Err() != nil:
		return nil, errClosed
	case s == nil:
		s = &slot{key: key} // person stays empty unless the owner acquires it meanwhile
		m.slots[key] = s
	case s.evicting:
		return nil, nil
	}
	s.leases++
	return &Lease{manager: m, slot: s, person: person}, nil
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
		m.wakeWaitersLocked()
	}
	m.mu.Unlock()

	ctx, cancel := context.WithTimeout(m.life, callTimeout)
	defer cancel()
	if err := m.evictMatching(ctx, func(other *slot) bool { return other == s && s.person == "" && s.starting == nil }); err != nil && ctx.Err() == nil {
		slog.Warn("cannot remove a sandbox after a transfer; will try again", "sandbox", s.key, "error", err)
	}
}

package sandbox

import (
	"context"
	"log/slog"

	"deckhand/store"
)

// HoldTransfers waits for a backup to finish with the person's workspace that it is reading, and keeps
// it from starting on another until release is called. Call release even after an error.
func (m *Manager) HoldTransfers(ctx context.Context, person store.Person) (release func(), err error) {
	return m.turns.removal(ctx, person)
}

// InTransfer reports whether HoldTransfers would have to wait.
func (m *Manager) InTransfer(person store.Person) bool { return m.turns.inTransfer(person) }

// visit leases a sandbox for a transfer. It neither evicts nor queues: at capacity it
// goes one over, so the caller must make one visit at a time. End it with leave, not Release.
func (m *Manager) visit(ctx context.Context, person store.Person, key string) (lease *Lease, leave func(), err error) {
	done, err := m.turns.transfer(ctx, person)
	if err != nil {
		return nil, nil, err
	}
	for lease == nil && err == nil {
		if err = m.vacate(ctx, func(s *slot) bool { return s.key == key && s.leaving }); err == nil {
			lease, err = m.tryVisit(person, key)
		}
	}
	if err != nil {
		done()
		return nil, nil, err
	}
	return lease, func() {
		defer done()
		lease.leave()
	}, nil
}

func (m *Manager) tryVisit(person store.Person, key string) (*Lease, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	s := m.slots[key]
	switch {
	case m.life.Err() != nil:
		return nil, errClosed
	case s == nil:
		s = &slot{key: key} // it has no person until they come to use it
		m.slots[key] = s
	case s.leaving:
		return nil, nil
	}
	s.leases++
	return &Lease{manager: m, slot: s, person: person}, nil
}

// leave ends a visit, which does not count as use: a sandbox that was
// started for it goes at once, and another keeps the deadline that its owner gave it.
func (l *Lease) leave() {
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
		m.announceLocked()
	}
	m.mu.Unlock()

	ctx, cancel := context.WithTimeout(m.life, patience)
	defer cancel()
	if err := m.vacate(ctx, func(other *slot) bool { return other == s && s.person == "" && s.starting == nil }); err != nil && ctx.Err() == nil {
		slog.Warn("cannot remove a sandbox after a transfer; will try again", "sandbox", s.key, "error", err)
	}
}

package sandbox

import (
	"crypto/rand"
	"log/slog"
	"strings"

	"deckhand/store"
)

// throwawayPrefix begins the key of a throwaway sandbox, so that after a crash the next process knows to erase it.
const throwawayPrefix = "w"

func (s *slot) isThrowaway() bool { return strings.HasPrefix(s.key, throwawayPrefix) }

// Throwaway leases a new sandbox on an empty workspace. Both are erased when the
// lease ends. It takes no share of the capacity, so the caller must bound them.
func (m *Manager) Throwaway(person store.Person) (*Lease, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.life.Err() != nil {
		return nil, errClosed
	}
	s := &slot{key: throwawayPrefix + strings.ToLower(rand.Text()[:15]), leases: 1}
	m.slots[s.key] = s
	return &Lease{manager: m, slot: s, person: person}, nil
}

func (m *Manager) releaseThrowaway(s *slot) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if s.leases--; s.leases == 0 {
		if err := m.evictLocked(s); err != nil {
			slog.Warn("cannot erase a worker's sandbox; will try again", "sandbox", s.key, "error", err)
		}
	}
}

// occupiedLocked counts the slots that share the capacity.
func (m *Manager) occupiedLocked() (count int) {
	for _, s := range m.slots {
		if !s.isThrowaway() {
			count++
		}
	}
	return count
}

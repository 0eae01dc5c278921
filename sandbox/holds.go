package sandbox

import (
	"log/slog"
	"time"

	"deckhand/store"
)

// Holds maps the id of a box to the time until which it serves visitors from outside. It then stays up, even if
// it is idle, and reaches none of its opened hosts, since strangers may be steering its code.
type Holds map[string]time.Time

// AddHolder registers a function that says which idle boxes to keep. It is called with the manager locked.
func (m *Manager) AddHolder(holder func(*store.Tx) (Holds, error)) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.holders = append(m.holders, holder)
}

// Running returns the owner's box if it has that id and is still up, or else nil. It starts nothing.
func (m *Manager) Running(owner Owner, id string) *Box {
	m.mu.Lock()
	defer m.mu.Unlock()
	if s := m.slots[owner.key()]; s != nil && s.box.alive() && s.box.ID == id {
		return s.box
	}
	return nil
}

// HasVisitors reports whether a box has a hold.
func (m *Manager) HasVisitors(box *Box) bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	return !m.holdsLocked()[box.ID].IsZero()
}

func (m *Manager) holdsLocked() Holds {
	all := Holds{}
	for _, holder := range m.holders {
		holds, err := store.Read(m.config.Store, holder)
		if err != nil {
			slog.Warn("cannot read which sandboxes are held", "error", err)
		}
		for id, until := range holds {
			if until.After(all[id]) {
				all[id] = until
			}
		}
	}
	return all
}

// keepPriority is 2 for a sandbox with a hold, 1 for one with a background process, and 0 for one with no reason to stay up.
func (h Holds) keepPriority(s *slot) int {
	switch {
	case s.box.alive() && !h[s.box.ID].IsZero():
		return 2
	case s.keptByBackground():
		return 1
	}
	return 0
}

package sandbox

import (
	"log/slog"
	"time"

	"deckhand/store"
)

// Holds has, for the id of each box that is to stay up though it is idle, until when.
type Holds map[string]time.Time

// AddHolder has the manager ask a function which boxes to keep. It is called with the manager locked.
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

// claim ranks an unused sandbox's reasons to stay up. Zero is none.
func (h Holds) claim(s *slot) int {
	switch {
	case s.box.alive() && !h[s.box.ID].IsZero():
		return 2
	case s.held():
		return 1
	}
	return 0
}

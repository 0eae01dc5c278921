package sandbox

import (
	"log/slog"
	"sync"
	"time"

	"deckhand/store"
)

// Holds maps the id of a box to the time until which it serves visitors from outside. It then stays up, even if
// it is idle, and reaches none of its opened hosts, since strangers may be steering its code.
type Holds map[string]time.Time

// Holders are those who may keep an idle box up.
type Holders struct {
	store *store.Store

	mu      sync.Mutex
	holders []func(*store.Tx) (Holds, error)
}

// Add registers a function that says which idle boxes to keep. It is called with the manager locked.
func (h *Holders) Add(holder func(*store.Tx) (Holds, error)) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.holders = append(h.holders, holder)
}

func (h *Holders) all() Holds {
	h.mu.Lock()
	defer h.mu.Unlock()
	all := Holds{}
	for _, holder := range h.holders {
		holds, err := store.Read(h.store, holder)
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

// HasVisitors reports whether a box has a hold.
func (h *Holders) HasVisitors(box *Box) bool { return !h.all()[box.ID].IsZero() }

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

package sandbox

import (
	"context"
	"fmt"

	"deckhand/store"
)

// Erase removes all of a person's containers and workspaces, once they are no longer in use.
func (m *Manager) Erase(ctx context.Context, person store.Person) error {
	release, err := m.HoldTransfers(ctx, person) // a transfer that began meanwhile would create the workspace again
	defer release()
	if err != nil {
		return err
	}
	// First, since one that is starting may have no volume yet.
	if err := m.evictMatching(ctx, func(s *slot) bool { return s.person == person }); err != nil {
		return err
	}
	keys, err := m.config.Driver.Workspaces(ctx, person)
	if err != nil {
		return fmt.Errorf("listing workspaces: %w", err)
	}
	for _, key := range keys {
		if err := m.evictMatching(ctx, func(s *slot) bool { return s.key == key }); err != nil {
			return err
		}
		if err := m.config.Driver.Erase(ctx, key); err != nil {
			return fmt.Errorf("erasing a workspace: %w", err)
		}
	}
	return nil
}

// evictMatching evicts each slot that matches, after waiting for its leases to end.
func (m *Manager) evictMatching(ctx context.Context, matches func(*slot) bool) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	for ctx.Err() == nil {
		var found *slot
		for _, s := range m.slots {
			if matches(s) {
				found = s
			}
		}
		switch changed := m.changed; {
		case found == nil:
			return nil
		case found.leases == 0 && !found.evicting:
			if err := m.evictLocked(found); err != nil {
				return err
			}
		default:
			m.mu.Unlock()
			select {
			case <-changed:
			case <-ctx.Done():
			}
			m.mu.Lock()
		}
	}
	return ctx.Err()
}

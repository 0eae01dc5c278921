package sandbox

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"deckhand/store"
)

// Reset removes the owner's containers, in use or not, and keeps the files. It waits for a backup that is reading them, until ctx ends.
func (m *Manager) Reset(ctx context.Context, owner Owner) error {
	release, err := m.Transfers.Hold(ctx, owner.person)
	defer release()
	if err != nil {
		return err
	}
	m.mu.Lock()
	slots := []*slot{m.slots[owner.key()], m.slots[owner.key()+sealedSuffix]}
	m.mu.Unlock()
	for _, s := range slots {
		if s != nil {
			err = errors.Join(err, m.removeContainer(s, "the person reset it"))
		}
	}
	return err
}

// Erase removes all of a person's containers and workspaces, once they are no longer in use.
func (m *Manager) Erase(ctx context.Context, person store.Person) error {
	release, err := m.Transfers.Hold(ctx, person) // a transfer that began meanwhile would create the workspace again
	defer release()
	if err != nil {
		return err
	}
	// First, since one that is starting may have no volume yet.
	if err := m.evictMatching(ctx, func(s *slot) bool { return s.person == person }); err != nil {
		return err
	}
	keys, err := volumesOf(ctx, m.config, person)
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
		slots := slices.Collect(maps.Values(m.slots))
		switch i := slices.IndexFunc(slots, matches); {
		case i < 0:
			return nil
		case slots[i].leases > 0 || slots[i].evicting:
			_ = m.changed.wait(ctx, &m.mu) // the loop's condition sees to its error
		default:
			if err := m.evictLocked(slots[i]); err != nil {
				return err
			}
		}
	}
	return ctx.Err()
}

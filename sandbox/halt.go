package sandbox

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"deckhand/store"
)

// Halt removes all of a person's containers at once, in use or not, and keeps their lasting workspaces. It then waits until
// their leases have ended, so the caller must be stopping those who hold them.
//
// Unlike [Manager.Reset] it cuts short a backup that is reading from one, since code in there could make that last for hours.
func (m *Manager) Halt(ctx context.Context, person store.Person) error {
	var theirs []*slot
	m.mu.Lock()
	for _, s := range m.slots {
		if s.person == person {
			theirs = append(theirs, s)
		}
	}
	m.mu.Unlock()
	var removals sync.WaitGroup
	failures := make([]error, len(theirs))
	for i, s := range theirs {
		removals.Go(func() { failures[i] = m.removeContainer(s, "its owner was shut out") })
	}
	removals.Wait()

	keys, err := m.adoptAllOf(ctx, person)
	if err = errors.Join(err, errors.Join(failures...)); err != nil {
		return err
	}
	// One that has a lease but no person was started for a backup, and runs nothing of theirs.
	return m.evictMatching(ctx, func(s *slot) bool { return s.person == person || s.leases == 0 && slices.Contains(keys, s.key) })
}

// adoptAllOf returns the keys of a person's containers as the engine has them, which covers those of an earlier process. Each then has a slot.
func (m *Manager) adoptAllOf(ctx context.Context, person store.Person) ([]string, error) {
	volumes, volumesErr := m.config.Driver.Workspaces(ctx, person)
	keys, keysErr := m.config.Driver.List(ctx)
	if err := errors.Join(volumesErr, keysErr); err != nil {
		return nil, fmt.Errorf("listing sandboxes: %w", err)
	}
	keys = slices.DeleteFunc(keys, func(key string) bool { return !slices.Contains(volumes, key) })
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, key := range keys {
		if m.slots[key] == nil {
			m.adoptLocked(key, time.Time{})
		}
	}
	return keys, nil
}

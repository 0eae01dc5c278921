package slack

import (
	"maps"
	"sync"
	"time"
)

// memo keeps values for a while. The zero value is ready.
type memo[V any] struct {
	mu      sync.Mutex
	entries map[string]memoEntry[V]
}

type memoEntry[V any] struct {
	value   V
	expires time.Time
}

func (m *memo[V]) get(key string) (value V, ok bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if entry := m.entries[key]; time.Now().Before(entry.expires) {
		return entry.value, true
	}
	return value, false
}

func (m *memo[V]) put(key string, value V, lasts time.Duration) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.entries == nil {
		m.entries = map[string]memoEntry[V]{}
	}
	now := time.Now()
	maps.DeleteFunc(m.entries, func(_ string, old memoEntry[V]) bool { return now.After(old.expires) })
	m.entries[key] = memoEntry[V]{value, now.Add(lasts)}
}

func (m *memo[V]) drop(key string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	delete(m.entries, key)
}

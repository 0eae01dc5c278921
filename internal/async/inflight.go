package async

import (
	"maps"
	"sync"
)

// InFlight runs entries of queues in goroutines of their own, so that the loop that drains a queue can go on past a slow one.
// An entry is known by its queue's key and its Seq, and has a value of the caller's choice.
type InFlight[K comparable, V any] struct {
	mu      sync.Mutex
	entries map[K]map[uint64]V
	all     sync.WaitGroup
}

// Start runs work, and calls ended once the entry is no longer listed.
func (u *InFlight[K, V]) Start(key K, seq uint64, value V, work, ended func()) {
	u.mu.Lock()
	defer u.mu.Unlock()
	if u.entries == nil {
		u.entries = map[K]map[uint64]V{}
	}
	if u.entries[key] == nil {
		u.entries[key] = map[uint64]V{}
	}
	u.entries[key][seq] = value
	u.all.Go(func() {
		work()
		u.mu.Lock()
		if delete(u.entries[key], seq); len(u.entries[key]) == 0 {
			delete(u.entries, key)
		}
		u.mu.Unlock()
		ended()
	})
}

// Of lists a queue's running entries. Call it before reading the queue, or one that ends in between would be run twice.
func (u *InFlight[K, V]) Of(key K) map[uint64]V {
	u.mu.Lock()
	defer u.mu.Unlock()
	return maps.Clone(u.entries[key])
}

// Wait returns when all have ended.
func (u *InFlight[K, V]) Wait() { u.all.Wait() }

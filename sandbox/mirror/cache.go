package mirror

import (
	"sync"
	"time"
)

const (
	cacheBytes = 64 << 20
	// cacheLife is how long a new release may go unseen.
	cacheLife = 10 * time.Minute
)

// cache keeps indexes for all sandboxes, and drops the oldest first.
type cache struct {
	mu      sync.Mutex
	indexes map[string]index
	order   []cached
	size    int
}

type cached struct {
	key     string
	size    int
	expires time.Time
}

func (c *cache) get(key string) (index, bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.trim()
	found, ok := c.indexes[key]
	return found, ok
}

func (c *cache) put(key string, found index) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if _, ok := c.indexes[key]; ok { // two asked at once
		return
	}
	if c.indexes == nil {
		c.indexes = map[string]index{}
	}
	entry := cached{key, len(key) + found.size + 2*overhead, time.Now().Add(cacheLife)}
	c.indexes[key], c.order, c.size = found, append(c.order, entry), c.size+entry.size
	c.trim()
}

func (c *cache) trim() {
	for len(c.order) > 0 && (c.size > cacheBytes || time.Now().After(c.order[0].expires)) {
		delete(c.indexes, c.order[0].key)
		c.size, c.order = c.size-c.order[0].size, c.order[1:]
	}
}

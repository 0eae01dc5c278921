package guard

import (
	"fmt"
	"slices"
	"strconv"
	"sync"

	"deckhand/agent"
	"deckhand/store"
)

// choiceCounts is by person, conversation, the task's first Seq, and then a [quota]'s kind and name.
const choiceCounts store.Notes = "choice_counts"

// quota bounds one kind of choice in a task: that of a site or an agent, or with no name that of all.
type quota struct {
	kind, name string
	limit      int
}

// counts are a task's. Those in memory decide, since its agents choose side by side, and the store's are for after a restart.
type counts struct {
	mu   sync.Mutex
	used map[quota]int
}

// spend counts one choice against each quota, or against none if any is used up. It returns what the first had counted before.
func (c *counts) spend(env *agent.ToolEnv, quotas ...quota) (before int, isWithin bool, err error) {
	keyOf := func(q quota) []string {
		return []string{string(env.Seat().Person), env.Conversation.ID, fmt.Sprint(env.TaskStart()), q.kind, q.name}
	}
	stored := func(tx *store.Tx, q quota) int {
		count, _ := strconv.Atoi(choiceCounts.Get(tx, keyOf(q)...).Value)
		return count
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, q := range quotas {
		if c.used[q] == 0 {
			if c.used[q], err = store.Read(env.Store, func(tx *store.Tx) (int, error) { return stored(tx, q), nil }); err != nil {
				return 0, false, err
			}
		}
	}
	if before = c.used[quotas[0]]; slices.ContainsFunc(quotas, func(q quota) bool { return c.used[q] >= q.limit }) {
		return before, false, nil
	}
	for _, q := range quotas {
		c.used[q]++
		count := c.used[q]
		env.WithResult(func(tx *store.Tx) error { // another agent's later choice may be logged first
			return choiceCounts.Put(tx, strconv.Itoa(max(count, stored(tx, q))), keyOf(q)...)
		})
	}
	return before, true, nil
}

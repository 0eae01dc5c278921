package guard

import (
	"errors"
	"fmt"
	"slices"
	"strconv"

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

// spend counts one choice against each quota, or against none if any is used up. It returns what the first had counted before.
func spend(env *agent.ToolEnv, quotas ...quota) (before int, isWithin bool, err error) {
	keyOf := func(q quota) []string {
		return []string{string(env.Seat().Person), env.Conversation.ID, fmt.Sprint(env.TaskStart()), q.kind, q.name}
	}
	err = env.Store.Update(func(tx *store.Tx) (err error) {
		used := func(q quota) int {
			count, _ := strconv.Atoi(choiceCounts.Get(tx, keyOf(q)...).Value)
			return count
		}
		if before, isWithin = used(quotas[0]), !slices.ContainsFunc(quotas, func(q quota) bool { return used(q) >= q.limit }); !isWithin {
			return nil
		}
		for _, q := range quotas {
			err = errors.Join(err, choiceCounts.Put(tx, strconv.Itoa(used(q)+1), keyOf(q)...))
		}
		return err
	})
	return before, isWithin, err
}

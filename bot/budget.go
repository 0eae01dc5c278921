package bot

import (
	"deckhand/agent"
	"deckhand/store"
)

// hasTokens is false once the person's budget for today is spent, or the installation's.
func hasTokens(a *agent.Agent, person store.Person) bool {
	left, err := store.Read(a.Store, func(tx *store.Tx) (int, error) {
		own, shared, err := a.Budgets(tx, person)
		return min(own, shared), err
	})
	return err != nil || left > 0
}

// blameBudget says which of the two budgets it was that ended a task or parked its jobs.
func blameBudget(tx *store.Tx, a *agent.Agent, person store.Person, end *store.End) error {
	own, shared, err := a.Budgets(tx, person)
	if shared >= own {
		return store.IgnoreDamage(err)
	}
	if end.Outcome == store.OverBudget {
		end.Outcome = store.AllSpent
	}
	if end.Parked != nil && end.Parked.Cause == store.OverBudget {
		end.Parked.Cause = store.AllSpent
	}
	return store.IgnoreDamage(err)
}

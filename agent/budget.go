package agent

import (
	"errors"
	"time"

	"deckhand/store"
)

// Budgets returns what is left today of a person's tokens, and of the installation's.
func (l Limits) Budgets(tx *store.Tx, person store.Person) (own, shared int, err error) {
	theirs, err := tx.Spending().Of(person, time.Now())
	all, allErr := tx.Spending().Of(store.Everyone, time.Now())
	return theirs.Left(l.DailyTokens), all.Left(l.TotalTokens), errors.Join(err, allErr)
}

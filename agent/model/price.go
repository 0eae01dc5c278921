package model

import "deckhand/store"

// Price is what a million tokens of each kind cost.
type Price struct{ Input, Cached, Output float64 }

func (p Price) of(used store.Usage) float64 {
	return (p.Input*float64(used.Input-used.Cached) + p.Cached*float64(used.Cached) + p.Output*float64(used.Output)) / 1e6
}

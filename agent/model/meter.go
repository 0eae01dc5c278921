package model

import (
	"time"

	"deckhand/store"
)

// Meter hears of each request that ran its course.
type Meter interface {
	ModelAnswered(model string, used store.Usage, took time.Duration)
	ModelFailed(model string, cause store.Outcome)
}

type noMeter struct{}

func (noMeter) ModelAnswered(string, store.Usage, time.Duration) {}
func (noMeter) ModelFailed(string, store.Outcome)                {}

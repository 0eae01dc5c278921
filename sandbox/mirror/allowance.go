package mirror

import (
	"context"
	"fmt"
	"maps"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"
)

// The choice of packages and files can carry data, and a made-up name carries far more than a real one. So each
// sandbox has this many of the upstream's answers in an hour, and this many of them for names that do not exist.
const requestsAnHour, missingAnHour = 6000, 30

// turns is how many indexes one sandbox may be reading at once.
const turns = 8

// allowances has one for each sandbox whose hour is not over. They outlast containers, so that a new one gains nothing.
type allowances struct {
	mu    sync.Mutex
	byKey map[string]*allowance
}

func (a *allowances) of(key string) *allowance {
	a.mu.Lock()
	defer a.mu.Unlock()
	now := time.Now()
	if current := a.byKey[key]; current != nil && now.Before(current.ends) {
		return current
	}
	if a.byKey == nil {
		a.byKey = map[string]*allowance{}
	}
	maps.DeleteFunc(a.byKey, func(_ string, old *allowance) bool { return !now.Before(old.ends) })
	a.byKey[key] = &allowance{ends: now.Add(time.Hour), turns: semaphore.NewWeighted(turns)}
	return a.byKey[key]
}

// allowance is one sandbox's, for the hour from its first request.
type allowance struct {
	ends  time.Time
	turns *semaphore.Weighted

	mu                sync.Mutex
	requests, missing int
}

func (a *allowance) inTurn(ctx context.Context, work func() error) error {
	if err := a.turns.Acquire(ctx, 1); err != nil {
		return err
	}
	defer a.turns.Release(1)
	return work()
}

func (a *allowance) spendOnFile() error { return a.spend(0) }

// spendOnIndex counts the name as missing until settle is told otherwise, so that asking for many at once gains nothing.
func (a *allowance) spendOnIndex() (settle func(outcome error), err error) {
	return func(outcome error) {
		a.mu.Lock()
		defer a.mu.Unlock()
		if !isRejection(outcome) {
			a.missing--
		}
	}, a.spend(1)
}

func (a *allowance) spend(missing int) error {
	a.mu.Lock()
	defer a.mu.Unlock()
	switch {
	case a.requests == requestsAnHour:
		return a.usedUp(fmt.Sprintf("this sandbox has had its %d downloads for the hour", requestsAnHour))
	case a.missing+missing > missingAnHour:
		return a.usedUp("this sandbox has asked for too many packages that do not exist")
	}
	a.requests++
	a.missing += missing
	return nil
}

func (a *allowance) usedUp(reason string) error {
	return refusalError(fmt.Sprintf("%s. Work with what is installed, or tell the person that installing will work again in %d minutes",
		reason, time.Until(a.ends)/time.Minute+1))
}

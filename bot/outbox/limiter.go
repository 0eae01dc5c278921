package outbox

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"sort"
	"sync"
	"time"

	"deckhand/bot/chat"
)

// Priority orders the calls that wait for a rate limit. Each lower one also leaves a further
// quarter of every burst unused, so that an answer seldom waits at all.
type Priority int

// The priorities, the most urgent first.
const (
	PriorityAnswer   Priority = iota
	PriorityCard              // a card's first and last state, and the effect of a button
	PriorityProgress          // and whatever else can wait
	PriorityTyping
	priorities
)

// cosmeticCalls are those that nothing depends on. If one that has a limit of its own is throttled, its chat's answers go on.
const cosmeticCalls = chat.CallReact | chat.CallStatus | chat.CallDraft | chat.CallStream

// limiter paces all the calls to one platform, by its [chat.Rate]s and the waits that it has asked for.
type limiter struct {
	rates []chat.Rate

	mu sync.Mutex
	// refilled is when each allowance that is in use will have its whole burst again.
	refilled map[allowance]time.Time
	// holds has the waits that the platform has asked for: what is held up, and until when.
	holds map[string]time.Time
	// waiting is in order of priority, then of arrival.
	waiting []*waiter
	timer   *time.Timer
}

// allowance is one of the rates by its index, with a chat if that rate is for each chat.
type allowance struct {
	rate   int
	chatID string
}

// waiter is a call that waits for its turn. Its limits are looked up once, since admit goes through all waiters each time.
type waiter struct {
	allowances []allowance
	holds      []string
	priority   Priority
	opened     chan struct{}
}

func newLimiter(rates []chat.Rate, holds map[string]time.Time) *limiter {
	l := &limiter{rates: rates, refilled: map[allowance]time.Time{}, holds: map[string]time.Time{}}
	maps.Copy(l.holds, holds)
	return l
}

// wait reports whether a call's turn came before ctx ended or giveUp signalled.
// A call that need not wait passes regardless. The chat is empty for a call that belongs to none.
func (l *limiter) wait(ctx context.Context, giveUp <-chan struct{}, chatID string, call chat.Call, priority Priority) bool {
	w := &waiter{l.allowances(chatID, call), l.holdsOn(chatID, call), priority, make(chan struct{})}
	l.mu.Lock()
	at := sort.Search(len(l.waiting), func(i int) bool { return l.waiting[i].priority > priority })
	l.waiting = slices.Insert(l.waiting, at, w)
	l.mu.Unlock()
	l.admit()

	select {
	case <-w.opened:
		return true
	case <-giveUp:
	case <-ctx.Done():
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	at = slices.Index(l.waiting, w)
	if at >= 0 {
		l.waiting = slices.Delete(l.waiting, at, at+1)
	}
	return at < 0
}

// admit lets through all that may go now, and sets the timer for the next.
func (l *limiter) admit() {
	l.mu.Lock()
	defer l.mu.Unlock()
	now := time.Now()
	dropPast(l.refilled, now)
	var next time.Time
	l.waiting = slices.DeleteFunc(l.waiting, func(w *waiter) bool {
		if turn := l.turn(w); turn.After(now) {
			if next.IsZero() || turn.Before(next) {
				next = turn
			}
			return false
		}
		for _, a := range w.allowances {
			l.refilled[a] = later(l.refilled[a], now).Add(l.rates[a.rate].Every)
		}
		close(w.opened)
		return true
	})
	if l.timer != nil {
		l.timer.Stop()
	}
	if !next.IsZero() {
		l.timer = time.AfterFunc(next.Sub(now), l.admit)
	}
}

// turn is the earliest time at which a call may go.
func (l *limiter) turn(w *waiter) (turn time.Time) {
	for _, name := range w.holds {
		turn = later(turn, l.holds[name])
	}
	for _, a := range w.allowances {
		rate := l.rates[a.rate]
		spare := rate.Burst - 1 - rate.Burst*int(w.priority)/int(priorities)
		turn = later(turn, l.refilled[a].Add(-time.Duration(spare)*rate.Every))
	}
	return turn
}

func (l *limiter) allowances(chatID string, call chat.Call) (found []allowance) {
	for i, rate := range l.rates {
		switch {
		case rate.Calls&call == 0:
		case rate.Scope != chat.EachChat:
			found = append(found, allowance{rate: i})
		case chatID != "":
			found = append(found, allowance{i, chatID})
		}
	}
	return found
}

// holdsOn names the holds that a call obeys, which are also those that its being throttled sets.
func (l *limiter) holdsOn(chatID string, call chat.Call) (names []string) {
	if chatID != "" {
		names = append(names, "chat "+chatID)
	}
	for _, rate := range l.rates {
		if rate.Calls&call != 0 && rate.Scope == chat.Method {
			names = append(names, fmt.Sprint("calls ", rate.Calls))
		}
	}
	return names
}

// hold honours the wait that a call was answered with.
func (l *limiter) hold(chatID string, call chat.Call, wait time.Duration) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if call&cosmeticCalls != 0 && len(l.holdsOn("", call)) > 0 {
		chatID = ""
	}
	for _, name := range l.holdsOn(chatID, call) {
		l.holds[name] = later(l.holds[name], time.Now().Add(wait))
	}
}

// held returns the holds that are in force.
func (l *limiter) held() map[string]time.Time {
	l.mu.Lock()
	defer l.mu.Unlock()
	dropPast(l.holds, time.Now())
	return maps.Clone(l.holds)
}

func dropPast[K comparable](times map[K]time.Time, now time.Time) {
	maps.DeleteFunc(times, func(_ K, at time.Time) bool { return !at.After(now) })
}

func later(a, b time.Time) time.Time {
	if a.After(b) {
		return a
	}
	return b
}

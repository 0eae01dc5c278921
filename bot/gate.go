package bot

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"deckhand/bot/chat"
)

// rank orders the calls that wait at a gate. Each rank also leaves a further
// quarter of every burst unused, so that an answer seldom waits at all.
type rank int

const (
	rankAnswer   rank = iota
	rankCard          // a card's first and last state, and the effect of a button
	rankProgress      // and whatever else can wait
	rankTyping
	ranks
)

// courtesies are the calls whose own limits no answer should wait for.
const courtesies = chat.CallReact | chat.CallStatus | chat.CallDraft | chat.CallStream

// gate paces all the calls to one platform, by its [chat.Rate]s and the waits that it has asked for.
type gate struct {
	rates []chat.Rate

	mu sync.Mutex
	// refilled is when each allowance that is in use will have its whole burst again.
	refilled map[allowance]time.Time
	holds    map[string]time.Time
	// waiting is in order of rank, then of arrival.
	waiting []*passage
	timer   *time.Timer
}

// allowance is one of a gate's rates, in one chat if it is for each.
type allowance struct {
	rate   int
	chatID string
}

// passage is one call's way through a gate. What it obeys is worked out once, since admit goes through all that wait.
type passage struct {
	allowances []allowance
	holds      []string
	rank       rank
	opened     chan struct{}
}

func newGate(rates []chat.Rate, holds map[string]time.Time) *gate {
	g := &gate{rates: rates, refilled: map[allowance]time.Time{}, holds: map[string]time.Time{}}
	maps.Copy(g.holds, holds)
	return g
}

// wait reports whether a call's turn came before ctx ended or giveUp signalled.
// A call that need not wait passes regardless. The chat is empty for a call that belongs to none.
func (g *gate) wait(ctx context.Context, giveUp <-chan struct{}, chatID string, call chat.Call, rank rank) bool {
	p := &passage{g.allowances(chatID, call), g.holdsOn(chatID, call), rank, make(chan struct{})}
	g.mu.Lock()
	at := slices.IndexFunc(g.waiting, func(other *passage) bool { return other.rank > rank })
	if at < 0 {
		at = len(g.waiting)
	}
	g.waiting = slices.Insert(g.waiting, at, p)
	g.mu.Unlock()
	g.admit()

	select {
	case <-p.opened:
		return true
	case <-giveUp:
	case <-ctx.Done():
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	at = slices.Index(g.waiting, p)
	if at >= 0 {
		g.waiting = slices.Delete(g.waiting, at, at+1)
	}
	return at < 0
}

// admit lets through all that may go now, and sets the timer for the next.
func (g *gate) admit() {
	g.mu.Lock()
	defer g.mu.Unlock()
	now := time.Now()
	dropPast(g.refilled, now)
	var next time.Time
	g.waiting = slices.DeleteFunc(g.waiting, func(p *passage) bool {
		if turn := g.turn(p); turn.After(now) {
			if next.IsZero() || turn.Before(next) {
				next = turn
			}
			return false
		}
		for _, a := range p.allowances {
			g.refilled[a] = later(g.refilled[a], now).Add(g.rates[a.rate].Every)
		}
		close(p.opened)
		return true
	})
	if g.timer != nil {
		g.timer.Stop()
	}
	if !next.IsZero() {
		g.timer = time.AfterFunc(next.Sub(now), g.admit)
	}
}

// turn is the earliest time at which a call may go.
func (g *gate) turn(p *passage) (turn time.Time) {
	for _, name := range p.holds {
		turn = later(turn, g.holds[name])
	}
	for _, a := range p.allowances {
		rate := g.rates[a.rate]
		spare := rate.Burst - 1 - rate.Burst*int(p.rank)/int(ranks)
		turn = later(turn, g.refilled[a].Add(-time.Duration(spare)*rate.Every))
	}
	return turn
}

func (g *gate) allowances(chatID string, call chat.Call) (found []allowance) {
	for i, rate := range g.rates {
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
func (g *gate) holdsOn(chatID string, call chat.Call) (names []string) {
	if chatID != "" {
		names = append(names, "chat "+chatID)
	}
	for _, rate := range g.rates {
		if rate.Calls&call != 0 && rate.Scope == chat.Method {
			names = append(names, fmt.Sprint("calls ", rate.Calls))
		}
	}
	return names
}

// hold honours the wait that a call was answered with.
func (g *gate) hold(chatID string, call chat.Call, wait time.Duration) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if call&courtesies != 0 && len(g.holdsOn("", call)) > 0 {
		chatID = ""
	}
	for _, name := range g.holdsOn(chatID, call) {
		g.holds[name] = later(g.holds[name], time.Now().Add(wait))
	}
}

// held returns the holds that are in force.
func (g *gate) held() map[string]time.Time {
	g.mu.Lock()
	defer g.mu.Unlock()
	dropPast(g.holds, time.Now())
	return maps.Clone(g.holds)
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

package telegram

import (
	"maps"
	"slices"
	"sync"
	"time"

	"deckhand/bot/chat"
	"deckhand/store"
)

const (
	// A group takes 20 messages a minute, and edits may count. The second is for time in transit.
	groupMessages, groupWindow = 20, time.Minute + time.Second
	// What only shows progress is spaced out, and leaves some of them for answers.
	groupRefreshes, refreshEvery = 14, 4 * time.Second
)

// quota keeps to the limit that groups have on top of every chat's. The zero value is ready.
type quota struct {
	mu     sync.Mutex
	groups map[string]*groupUse
}

type groupUse struct {
	sent      []time.Time
	refreshed time.Time
	// titles holds what each card last said of its task's state.
	titles map[string]string
}

// with runs change on a group's use in the last minute. A private chat has none.
func (q *quota) with(in store.Thread, change func(*groupUse)) {
	if !isGroup(in) {
		return
	}
	q.mu.Lock()
	defer q.mu.Unlock()
	maps.DeleteFunc(q.groups, func(_ string, use *groupUse) bool {
		use.sent = slices.DeleteFunc(use.sent, func(at time.Time) bool { return time.Since(at) >= groupWindow })
		return len(use.sent) == 0
	})
	if q.groups == nil {
		q.groups = map[string]*groupUse{}
	}
	if q.groups[in.Chat] == nil {
		q.groups[in.Chat] = &groupUse{titles: map[string]string{}}
	}
	change(q.groups[in.Chat])
}

// spend counts a message or an edit, or says how long it must wait.
func (q *quota) spend(in store.Thread) (err error) {
	q.with(in, func(use *groupUse) {
		if len(use.sent) >= groupMessages {
			err = &chat.Throttled{Wait: groupWindow - time.Since(use.sent[0])}
		} else {
			use.sent = append(use.sent, time.Now())
		}
	})
	return err
}

// skips reports whether to leave out a refresh, which a later one makes good.
func (q *quota) skips(in store.Thread) (skip bool) {
	q.with(in, func(use *groupUse) {
		if skip = len(use.sent) >= groupRefreshes || time.Since(use.refreshed) < refreshEvery; !skip {
			use.refreshed = time.Now()
		}
	})
	return skip
}

// skipsCard is skips for a card, whose change of state is never left out.
func (q *quota) skipsCard(in store.Thread, id string, card chat.Card) bool {
	same := false
	q.with(in, func(use *groupUse) { same = card.Stop != nil && use.titles[id] == card.Title })
	return same && q.skips(in)
}

func (q *quota) showed(in store.Thread, id string, card chat.Card) {
	q.with(in, func(use *groupUse) {
		if use.titles[id] = card.Title; card.Stop == nil {
			delete(use.titles, id)
		}
	})
}

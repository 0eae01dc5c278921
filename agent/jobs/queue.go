package jobs

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"deckhand/store"
)

// FairQueue lets so many through at once. The next is whoever's person has the fewest
// through, then whoever's job has, then whoever came first: so a large job slows
// a small one but never starves it. The zero value is ready for use.
type FairQueue struct {
	mu               sync.Mutex
	waiting, through []*Ticket
}

// Ticket is a place in a [FairQueue].
type Ticket struct {
	queue  *FairQueue
	size   int
	person store.Person
	job    string
	called chan struct{}
}

// Join takes a place in a queue that lets size through. The caller must leave it.
func (q *FairQueue) Join(size int, person store.Person, job string) *Ticket {
	t := &Ticket{q, size, person, job, make(chan struct{})}
	q.mu.Lock()
	defer q.mu.Unlock()
	q.waiting = append(q.waiting, t)
	q.callLocked(size)
	return t
}

func (q *FairQueue) callLocked(size int) {
	for len(q.through) < size && len(q.waiting) > 0 {
		byPerson, byJob := map[store.Person]int{}, map[string]int{}
		for _, t := range q.through {
			byPerson[t.person]++
			byJob[t.job]++
		}
		next := slices.MinFunc(q.waiting, func(a, b *Ticket) int {
			return cmp.Or(byPerson[a.person]-byPerson[b.person], byJob[a.job]-byJob[b.job])
		})
		q.waiting, q.through = slices.DeleteFunc(q.waiting, next.is), append(q.through, next)
		close(next.called)
	}
}

func (t *Ticket) is(other *Ticket) bool { return t == other }

// Wait returns once it is the ticket's turn.
func (t *Ticket) Wait(ctx context.Context) error {
	select {
	case <-t.called:
	case <-ctx.Done():
	}
	return ctx.Err()
}

// Leave gives up the place, or the turn.
func (t *Ticket) Leave() {
	q := t.queue
	q.mu.Lock()
	defer q.mu.Unlock()
	q.waiting, q.through = slices.DeleteFunc(q.waiting, t.is), slices.DeleteFunc(q.through, t.is)
	q.callLocked(t.size)
}

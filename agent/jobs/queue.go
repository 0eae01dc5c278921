package jobs

import (
	"context"
	"slices"
	"sync"

	"deckhand/store"
)

// FairQueue lets so many through at once. The next is whoever's person has the fewest
// through, then whoever's job has, then whoever came first: so a large job slows
// a small one but never starves it. The zero value is ready for use.
type FairQueue struct {
	mu       sync.Mutex
	waiting  []*Ticket
	through  int
	byPerson map[store.Person]int
	byJob    map[string]int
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
	if q.byPerson == nil {
		q.byPerson, q.byJob = map[store.Person]int{}, map[string]int{}
	}
	q.waiting = append(q.waiting, t)
	q.callLocked(size)
	return t
}

func (q *FairQueue) callLocked(size int) {
	for q.through < size && len(q.waiting) > 0 {
		next := 0
		for i, t := range q.waiting {
			best := q.waiting[next]
			if mine, theirs := q.byPerson[t.person], q.byPerson[best.person]; mine < theirs || mine == theirs && q.byJob[t.job] < q.byJob[best.job] {
				next = i
			}
		}
		t := q.waiting[next]
		q.waiting = slices.Delete(q.waiting, next, next+1)
		t.countLocked(1)
		close(t.called)
	}
}

func (t *Ticket) countLocked(change int) {
	q := t.queue
	q.through += change
	if q.byPerson[t.person] += change; q.byPerson[t.person] == 0 {
		delete(q.byPerson, t.person)
	}
	if q.byJob[t.job] += change; q.byJob[t.job] == 0 {
		delete(q.byJob, t.job)
	}
}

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
	if i := slices.Index(q.waiting, t); i >= 0 {
		q.waiting = slices.Delete(q.waiting, i, i+1)
		return
	}
	t.countLocked(-1)
	q.callLocked(t.size)
}

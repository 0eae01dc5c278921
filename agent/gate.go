package agent

import (
	"context"
	"slices"
	"sync"

	"deckhand/store"
)

// gate lets so many through at once. The next is whoever's person has the fewest
// through, then whoever's job has, then whoever came first: so a large job slows
// a small one but never starves it. The zero value is ready for use.
type gate struct {
	mu       sync.Mutex
	waiting  []*ticket
	through  int
	byPerson map[store.Person]int
	byJob    map[string]int
}

type ticket struct {
	gate   *gate
	size   int
	person store.Person
	job    string
	called chan struct{}
}

// join takes a place in the line of a gate of that size. The caller must leave it.
func (g *gate) join(size int, person store.Person, job string) *ticket {
	t := &ticket{g, size, person, job, make(chan struct{})}
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.byPerson == nil {
		g.byPerson, g.byJob = map[store.Person]int{}, map[string]int{}
	}
	g.waiting = append(g.waiting, t)
	g.callLocked(size)
	return t
}

func (g *gate) callLocked(size int) {
	for g.through < size && len(g.waiting) > 0 {
		next := 0
		for i, t := range g.waiting {
			best := g.waiting[next]
			if mine, theirs := g.byPerson[t.person], g.byPerson[best.person]; mine < theirs || mine == theirs && g.byJob[t.job] < g.byJob[best.job] {
				next = i
			}
		}
		t := g.waiting[next]
		g.waiting = slices.Delete(g.waiting, next, next+1)
		t.countLocked(1)
		close(t.called)
	}
}

func (t *ticket) countLocked(change int) {
	g := t.gate
	g.through += change
	if g.byPerson[t.person] += change; g.byPerson[t.person] == 0 {
		delete(g.byPerson, t.person)
	}
	if g.byJob[t.job] += change; g.byJob[t.job] == 0 {
		delete(g.byJob, t.job)
	}
}

// wait returns once it is the ticket's turn.
func (t *ticket) wait(ctx context.Context) error {
	select {
	case <-t.called:
	case <-ctx.Done():
	}
	return ctx.Err()
}

func (t *ticket) leave() {
	g := t.gate
	g.mu.Lock()
	defer g.mu.Unlock()
	if i := slices.Index(g.waiting, t); i >= 0 {
		g.waiting = slices.Delete(g.waiting, i, i+1)
		return
	}
	t.countLocked(-1)
	g.callLocked(t.size)
}

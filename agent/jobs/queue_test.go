package jobs

import (
	"testing"

	"deckhand/internal/async"
)

func TestTheNextTurnGoesToThePersonAndThenTheJobWithTheFewest(t *testing.T) {
	var q FairQueue
	q.Join(2, "ada", "big") // which stays through to the end
	latest := q.Join(2, "ada", "big")
	big, later, small := q.Join(2, "ada", "big"), q.Join(2, "ada", "big"), q.Join(2, "ada", "small")
	gaveUp, bobs := q.Join(2, "bob", "own"), q.Join(2, "bob", "own")
	gaveUp.Leave()
	for i, next := range []*Ticket{bobs, small, big, later} {
		if async.IsClosed(next.called) {
			t.Fatalf("turn %d came while the queue was full", i+1)
		}
		if latest.Leave(); !async.IsClosed(next.called) {
			t.Fatalf("turn %d went to another", i+1)
		}
		latest = next
	}
}

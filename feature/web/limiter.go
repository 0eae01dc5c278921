package web

import (
	"context"
	"slices"
	"sync"
	"time"

	"deckhand/store"
)

// limiter spaces out the requests to one engine. People take turns, so a person
// waits for at most one request of each other person, however many those have queued.
type limiter struct {
	mu       sync.Mutex
	interval time.Duration
	// last is when a request last went, and resume when a pause or a closure ends.
	last, resume time.Time
	// closure, if set, is the answer to every request until resume.
	closure error
	// queues are in the order of their turns, and none is empty.
	queues []*queue
	timer  *time.Timer
}

type queue struct {
	person  store.Person
	waiters []chan error
}

// wait returns nil when the person may send a request.
func (l *limiter) wait(ctx context.Context, person store.Person) error {
	turn := make(chan error, 1)
	var own *queue
	l.change(func() {
		if i := slices.IndexFunc(l.queues, func(q *queue) bool { return q.person == person }); i >= 0 {
			own = l.queues[i]
		} else {
			own = &queue{person: person}
			l.queues = append(l.queues, own)
		}
		own.waiters = append(own.waiters, turn)
	})
	select {
	case err := <-turn:
		return err
	case <-ctx.Done():
		l.change(func() {
			own.waiters = slices.DeleteFunc(own.waiters, func(c chan error) bool { return c == turn })
			l.queues = slices.DeleteFunc(l.queues, func(q *queue) bool { return len(q.waiters) == 0 })
		})
		return ctx.Err()
	}
}

// hold lets no request through for a while. They wait, or, given a closure, fail with that.
func (l *limiter) hold(length time.Duration, closure error) {
	l.change(func() {
		if resume := time.Now().Add(length); resume.After(l.resume) {
			l.resume, l.closure = resume, closure
		}
	})
}

func (l *limiter) held() bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return time.Now().Before(l.resume)
}

func (l *limiter) setInterval(interval time.Duration) { l.change(func() { l.interval = interval }) }

// change makes a change, answers the waiters that are then due, and sets the timer for the next.
func (l *limiter) change(change func()) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if change(); l.timer != nil {
		l.timer.Stop()
	}
	for len(l.queues) > 0 {
		var answer error
		switch delay := max(time.Until(l.resume), time.Until(l.last.Add(l.interval))); {
		case l.closure != nil && time.Now().Before(l.resume):
			answer = l.closure
		case delay > 0:
			l.timer = time.AfterFunc(delay, func() { l.change(func() {}) })
			return
		default:
			l.last = time.Now()
		}
		q := l.queues[0]
		q.waiters[0] <- answer
		if l.queues, q.waiters = l.queues[1:], q.waiters[1:]; len(q.waiters) > 0 {
			l.queues = append(l.queues, q)
		}
	}
}

package model

import (
	"context"
	"sync"
	"time"
)

// pace shares an endpoint's rate limit among all who call it. After a 429 nobody
// calls until its wait is over, bulk calls go last, and half as many of them run
// at once, rising again as they succeed. The zero value is ready for use.
type pace struct {
	mu          sync.Mutex
	pausedUntil time.Time
	// room bounds the bulk calls under way. It is zero until the first 429.
	room          float64
	bulk, waiting int
	// successes lets a call tell a busy endpoint from one that serves nobody.
	successes int
	changed   chan struct{}
}

// enter waits for a call's turn.
func (p *pace) enter(ctx context.Context, bulk bool) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	if !bulk {
		p.waiting++
		defer func() {
			p.waiting--
			p.announceLocked()
		}()
	}
	for ctx.Err() == nil {
		var pause <-chan time.Time
		if wait := time.Until(p.pausedUntil); wait > 0 {
			pause = time.After(wait)
		} else if !bulk {
			return nil
		} else if p.waiting == 0 && (p.room == 0 || p.bulk < int(p.room)) {
			p.bulk++
			return nil
		}
		if p.changed == nil {
			p.changed = make(chan struct{})
		}
		changed := p.changed
		p.mu.Unlock()
		select {
		case <-pause:
		case <-changed:
		case <-ctx.Done():
		}
		p.mu.Lock()
	}
	return ctx.Err()
}

// leave ends a call. A pause is the wait after a 429.
func (p *pace) leave(bulk, succeeded bool, pause time.Duration) {
	p.mu.Lock()
	defer p.mu.Unlock()
	switch now := time.Now(); {
	case succeeded:
		if p.successes++; bulk && p.room > 0 && p.bulk >= int(p.room) {
			p.room += 1 / p.room
		}
	case pause > 0:
		if now.After(p.pausedUntil) && p.bulk > 0 { // the rest of one burst says nothing new
			p.room = max(1, float64(p.bulk)/2)
		}
		if until := now.Add(pause); until.After(p.pausedUntil) {
			p.pausedUntil = until
		}
	}
	if bulk {
		p.bulk--
	}
	p.announceLocked()
}

func (p *pace) served() int {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.successes
}

func (p *pace) announceLocked() {
	if p.changed != nil {
		close(p.changed)
		p.changed = nil
	}
}

package agent

import (
	"context"
	"fmt"
	"time"
)

// errTimeUp ends a sub-agent as a stop does.
var errTimeUp = fmt.Errorf("out of time, so %w", ErrStopped)

// clock ends a sub-agent's context when its time is up. Only that agent's goroutine calls it.
type clock struct {
	limit     time.Duration
	deadline  time.Time
	heldSince time.Time
	timer     *time.Timer
	cancel    context.CancelCauseFunc
}

func startClock(ctx context.Context, limit time.Duration) (context.Context, *clock) {
	c := &clock{limit: limit, deadline: time.Now().Add(limit)}
	ctx, c.cancel = context.WithCancelCause(ctx)
	c.timer = time.AfterFunc(limit, func() { c.cancel(errTimeUp) })
	return ctx, c
}

// hold stops the clock, or starts it again.
func (c *clock) hold(held bool) {
	switch {
	case held && c.heldSince.IsZero():
		c.heldSince = time.Now()
		c.timer.Stop()
	case !held && !c.heldSince.IsZero():
		c.deadline, c.heldSince = c.deadline.Add(time.Since(c.heldSince)), time.Time{}
		c.timer.Reset(time.Until(c.deadline))
	}
}

func (c *clock) nearlyUp() bool { return time.Until(c.deadline) < c.limit/10 }

func (c *clock) stop() {
	c.timer.Stop()
	c.cancel(nil)
}

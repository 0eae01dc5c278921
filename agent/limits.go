package agent

import (
	"context"
	"errors"
	"fmt"
	"time"

	"deckhand/store"
)

// errTimeUp ends a sub-agent as a stop does.
var errTimeUp = fmt.Errorf("out of time, so %w", ErrStopped)

// limit returns what makes the next model call the last, if anything does.
func (r *run) limit() (store.Outcome, error) {
	left, err := r.desk.TokensLeft()
	switch {
	case err != nil:
		return "", err
	case left == 0:
		return store.OverBudget, nil
	case steps(r.events()) >= r.MaxSteps-1:
		return store.StepLimit, nil
	case r.clock != nil && r.clock.nearlyUp():
		return store.TimedOut, nil
	}
	return "", nil
}

// TokensLeft is what the agent may still use of today's budgets.
// Sub-agents leave the lead a twentieth, with which to deliver what they found.
func (d *Desk) TokensLeft() (left int, err error) {
	err = d.run.Store.View(func(tx *store.Tx) error {
		own, shared, err := d.run.Budgets(tx, d.run.Conversation.Person)
		if left = min(own, shared); d.run.log != "" {
			left = max(0, left-min(d.run.DailyTokens, d.run.TotalTokens)/20)
		}
		return err
	})
	return left, err
}

// Budgets returns what is left today of a person's tokens, and of the installation's.
func (a *Agent) Budgets(tx *store.Tx, person store.Person) (own, shared int, err error) {
	theirs, err := tx.Spending().Of(person, time.Now())
	all, allErr := tx.Spending().Of(store.Everyone, time.Now())
	return theirs.Left(a.DailyTokens), all.Left(a.TotalTokens), errors.Join(err, allErr)
}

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

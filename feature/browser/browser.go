// Package browser lets an agent drive Chromium in its sandbox. The model sees a
// page as text with numbered elements, and acts on the numbers.
//
// Chromium runs beside a model's code and on strangers' pages, so nothing that it
// sends is trusted: every read is bounded and every call has a deadline.
//
// Start at step.go, which runs one call of the tool. It hands each action to a navigator, pointer, keyboard or the like, which checks
// with the guard before anything risky. An observer then describes the page. A sandbox has one chromium, each agent a window
// of tabs, and each document in a tab a world, where the files in scripts/ run unseen by the page.
package browser

import (
	"context"
	"sync"

	"golang.org/x/sync/singleflight"

	"deckhand/sandbox"
)

// Browser keeps one Chromium for each sandbox that needs one. It is safe for concurrent use.
type Browser struct {
	// running holds a *chromium by its box's ID, until it ends.
	running  sync.Map
	launches singleflight.Group
}

// New returns a Browser that has started nothing yet.
func New() *Browser { return new(Browser) }

// chromium returns a box's running Chromium, after starting it or replacing a dead one. Callers share a start, which outlasts their contexts.
func (b *Browser) chromium(ctx context.Context, box *sandbox.Box) (*chromium, error) {
	started := b.launches.DoChan(box.ID, func() (any, error) {
		if c, found := b.running.Load(box.ID); found && c.(*chromium).alive() {
			return c, nil
		}
		c, err := launch(context.Background(), box)
		if err == nil {
			b.running.Store(box.ID, c)
			context.AfterFunc(c.lifetime, func() { b.running.CompareAndDelete(box.ID, c) })
		}
		return c, err
	})
	select {
	case result := <-started:
		return result.Val.(*chromium), result.Err
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// Package browser lets an agent drive Chromium in its sandbox. The model sees a
// page as text with numbered elements, and acts on the numbers.
//
// Chromium runs beside a model's code and on strangers' pages, so nothing that it
// sends is trusted: every read is bounded and every call has a deadline.
//
// Start at step.go, which is one call of the tool: the verbs of actions.go, and then
// observe.go. From the outside in, a sandbox has one chromium, each agent a window
// of tabs, and each document in a tab a world, where the files in scripts/ run unseen by the page.
package browser

import (
	"context"
	"sync"

	"deckhand/sandbox"
)

// Browser keeps one Chromium for each sandbox that needs one. It is safe for concurrent use.
type Browser struct {
	mu    sync.Mutex
	byBox map[string]*launching
}

// launching is one attempt to start Chromium, shared by all who want it.
type launching struct {
	done     chan struct{}
	chromium *chromium
	err      error
}

// New returns a Browser that has started nothing yet.
func New() *Browser { return &Browser{byBox: map[string]*launching{}} }

// chromium returns a box's running Chromium, after starting it or replacing a dead one.
func (b *Browser) chromium(ctx context.Context, box *sandbox.Box) (*chromium, error) {
	b.mu.Lock()
	attempt := b.byBox[box.ID]
	if attempt == nil || attempt.over() {
		attempt = &launching{done: make(chan struct{})}
		b.byBox[box.ID] = attempt
		go b.keep(attempt, box)
	}
	b.mu.Unlock()
	select {
	case <-attempt.done:
		return attempt.chromium, attempt.err
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// keep starts Chromium and forgets it when it ends, as it does with its box.
func (b *Browser) keep(attempt *launching, box *sandbox.Box) {
	attempt.chromium, attempt.err = launch(context.Background(), box)
	close(attempt.done)
	if attempt.err == nil {
		<-attempt.chromium.life.Done()
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.byBox[box.ID] == attempt {
		delete(b.byBox, box.ID)
	}
}

func (l *launching) over() bool {
	select {
	case <-l.done:
		return l.err != nil || !l.chromium.alive()
	default:
		return false
	}
}

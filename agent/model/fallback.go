package model

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"sync"
	"time"

	"deckhand/agent"
	"deckhand/store"
)

// A model that is down is left alone for as long as it asks, within these bounds.
const leastRest, mostRest = time.Minute, time.Hour

var (
	// With another model at hand, less is put up with, and least from one that was down a moment ago.
	briefEffort = effort{tries: 3, stalls: 1, wait: 10 * time.Second}
	probeEffort = effort{tries: 1}
)

// Fallback is an [agent.Model] that uses Spare while Main is down. A bad key or
// a spent quota is no outage: it will not pass, so someone must hear of it.
type Fallback struct{ Main, Spare *Client }

// Complete implements [agent.Model].
func (f Fallback) Complete(ctx context.Context, request agent.Request) (*store.Reply, error) {
	effort, mainFirst := f.Main.outage.admit()
	var down *fault
	if mainFirst {
		reply, failed := f.tryMain(ctx, request, effort)
		if failed == nil || failed.outcome != store.ModelDown {
			return conclude(ctx, reply, failed)
		}
		down = failed
	}
	f.Spare.serversWindow(ctx) // which is also how Ollama is recognised
	reply, failed := f.Spare.complete(ctx, request, f.Spare.fullEffort())
	if failed == nil || ctx.Err() != nil || failed.images || failed.outcome == store.ContextFull || failed.outcome == store.ModelFiltered {
		return conclude(ctx, reply, failed) // the loop has a cure for these
	}
	slog.ErrorContext(ctx, "the fallback model failed", "model", f.Spare.config.Name, "error", failed.cause)
	// A fallback that is broken must not cost the main model the tries that it would have had alone.
	if down == nil || down.wait <= maxWait {
		if reply, down = f.tryMain(ctx, request, f.Main.fullEffort()); down == nil || down.outcome != store.ModelDown {
			return conclude(ctx, reply, down)
		}
	}
	down.cause = fmt.Errorf("%w; and the fallback model: %w", down.cause, failed.cause)
	return conclude(ctx, nil, down)
}

func (f Fallback) tryMain(ctx context.Context, request agent.Request, effort effort) (*store.Reply, *fault) {
	reply, failed := f.Main.complete(ctx, request, effort)
	switch {
	case ctx.Err() != nil:
	case failed != nil && failed.outcome == store.ModelDown:
		if f.Main.outage.set(time.Now().Add(min(max(failed.wait, leastRest), mostRest))) {
			slog.WarnContext(ctx, "the fallback model is taking over", "from", f.Main.config.Name, "model", f.Spare.config.Name, "error", failed.cause)
		}
	case f.Main.outage.set(time.Time{}):
		slog.InfoContext(ctx, "the fallback model has handed back", "model", f.Main.config.Name)
	}
	return reply, failed
}

// Window gives that of the model that will serve.
func (f Fallback) Window(ctx context.Context) int {
	if !f.Main.outage.resting() {
		return f.Main.Window(ctx)
	}
	// A figure that was set with the main model in mind can only lower the spare's.
	return f.Spare.announce(cmp.Or(smaller(f.Spare.config.Window, f.Spare.serversWindow(ctx)), usualWindow))
}

// Blind reports whether the model that will serve has refused an image.
func (f Fallback) Blind() bool {
	if f.Main.outage.resting() {
		return f.Spare.Blind()
	}
	return f.Main.Blind()
}

// outage is shared by all who call a model. The zero value is a model that is up.
type outage struct {
	mu    sync.Mutex
	until time.Time
}

// admit says whether, and how hard, to try the model. When its rest is over, one call finds out for all.
func (o *outage) admit() (effort, bool) {
	o.mu.Lock()
	defer o.mu.Unlock()
	switch {
	case o.until.IsZero():
		return briefEffort, true
	case time.Now().Before(o.until):
		return effort{}, false
	}
	o.until = time.Now().Add(leastRest)
	return probeEffort, true
}

// set reports whether an outage has begun or ended.
func (o *outage) set(until time.Time) bool {
	o.mu.Lock()
	defer o.mu.Unlock()
	changed := o.until.IsZero() != until.IsZero()
	o.until = until
	return changed
}

func (o *outage) resting() bool {
	o.mu.Lock()
	defer o.mu.Unlock()
	return time.Now().Before(o.until)
}

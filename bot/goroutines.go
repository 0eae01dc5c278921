package bot

import (
	"context"
	"log/slog"
	"time"

	"deckhand/internal/bug"
)

// bestEffort runs work that a task can do without, so a panic in it is only logged.
func bestEffort(ctx context.Context, what string, work func()) {
	if err := bug.Catch(func() error { work(); return nil }); err != nil {
		slog.ErrorContext(ctx, what+" has failed", "error", err)
	}
}

// nudge signals on a channel with room for one, where signals that come together count as one.
func nudge(signal chan<- struct{}) {
	select {
	case signal <- struct{}{}:
	default:
	}
}

func isClosed(c <-chan struct{}) bool {
	select {
	case <-c:
		return true
	default:
		return false
	}
}

// sleep waits for a time or a signal, and reports whether ctx is still alive.
func sleep(ctx context.Context, d time.Duration, signal <-chan struct{}) bool {
	select {
	case <-time.After(d):
	case <-signal:
	case <-ctx.Done():
	}
	return ctx.Err() == nil
}

package bot

import (
	"context"
	"fmt"
	"log/slog"
	"runtime/debug"
	"time"
)

// safely turns a panic into an error, so that one conversation's bug does not take down everyone's.
func safely(work func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("panic: %v\n%s", cause, debug.Stack())
		}
	}()
	return work()
}

// bestEffort runs work that a task can do without, so a panic in it is only logged.
func bestEffort(ctx context.Context, what string, work func()) {
	if err := safely(func() error { work(); return nil }); err != nil {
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

// Package async has the small parts from which the goroutines that drain queues are built.
package async

import (
	"context"
	"time"
)

// Signal never blocks. It is for a channel with room for one, where signals that come together count as one.
func Signal(signal chan<- struct{}) {
	select {
	case signal <- struct{}{}:
	default:
	}
}

// IsClosed reports whether a channel that is never sent on has been closed.
func IsClosed(c <-chan struct{}) bool {
	select {
	case <-c:
		return true
	default:
		return false
	}
}

// Sleep waits for a time or a signal, and reports whether ctx is still alive.
func Sleep(ctx context.Context, d time.Duration, signal <-chan struct{}) bool {
	select {
	case <-time.After(d):
	case <-signal:
	case <-ctx.Done():
	}
	return ctx.Err() == nil
}

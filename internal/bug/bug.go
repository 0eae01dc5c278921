// Package bug keeps a panic in one piece of work from ending the gateway for everyone.
package bug

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"runtime/debug"
)

// ErrPanic is in each error that [Catch] makes. Such an error holds a stack trace, so it is for the log alone.
var ErrPanic = errors.New("panic")

// Catch returns work's error, or its panic as one.
func Catch(work func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("%w: %v\n%s", ErrPanic, cause, debug.Stack())
		}
	}()
	return work()
}

// Log runs work that can be done without, so a panic in it is only logged.
func Log(ctx context.Context, what string, work func()) {
	if err := Catch(func() error { work(); return nil }); err != nil {
		slog.ErrorContext(ctx, what+" has failed", "error", err)
	}
}

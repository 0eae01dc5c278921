// Package remote holds what the adapters of remote chat services have in common.
package remote

import (
	"context"
	"errors"
	"log/slog"
	"time"

	"deckhand/bot/chat"
	"deckhand/internal/bug"
)

// Every request to a service, but for [Uploads], ends within one of these.
const (
	CallTimeout     = 30 * time.Second
	TransferTimeout = 10 * time.Minute
)

// Backoff spaces out attempts to reach a service. The zero value is ready.
type Backoff struct {
	last time.Duration
}

// Wait pauses after a failure, longer each time or as long as a
// [*chat.Throttled] asks, or until ctx ends.
func (b *Backoff) Wait(ctx context.Context, cause error) {
	b.last = min(max(2*b.last, 100*time.Millisecond), 5*time.Second)
	if throttled, ok := errors.AsType[*chat.Throttled](cause); ok {
		Pause(ctx, max(throttled.Wait, b.last))
		return
	}
	Pause(ctx, b.last)
}

// Take handles one event. One that meets a bug is passed over, or the service would send it
// again after each restart, ahead of everyone else's messages. Explain, if any, then tells its sender.
func Take(platform string, handle, explain func() error) error {
	err := bug.Catch(handle)
	if !errors.Is(err, bug.ErrPanic) {
		return err
	}
	slog.Error("passed over an event because of a bug", "platform", platform, "error", err)
	if explain == nil {
		return nil
	}
	return Take(platform, explain, nil)
}

// ExplainBug tells the sender of a message that met a bug, if they may be waiting for an answer.
func ExplainBug(inbox chat.Inbox, message chat.Incoming) error {
	if message.Audience == chat.ToBot || message.Audience == chat.ToThread && message.Thread.ID != "" && inbox.HasSeat(message.Seat) {
		return inbox.Decline(message, messageMetBug.With())
	}
	return nil
}

// Pause waits for a time, or until ctx ends.
func Pause(ctx context.Context, wait time.Duration) {
	select {
	case <-ctx.Done():
	case <-time.After(wait):
	}
}

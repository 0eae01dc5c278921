// Package remote holds what the adapters of remote chat services have in common.
package remote

import (
	"context"
	"errors"
	"log/slog"
	"net/http"
	"strconv"
	"time"

	"deckhand/bot/chat"
	"deckhand/internal/async"
	"deckhand/internal/bug"
	"deckhand/internal/say"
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
	wait := b.last
	if throttled, ok := errors.AsType[*chat.Throttled](cause); ok {
		wait = max(wait, throttled.Wait)
	}
	async.Sleep(ctx, wait, nil)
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

var messageMetBug = say.New(
	"I couldn't read that message because of a bug of mine, which is in the log for an admin to report. Please send it in another form, such as plain text or a file.",
	"由于我的程序错误，这条消息没能读取。错误已记入日志，管理员可以反馈。请换一种形式发送，比如纯文本或文件。")

// Busy is the error for an HTTP answer that did not come from a service's API,
// but from its file server or a proxy.
func Busy(response *http.Response) error {
	if response.StatusCode != http.StatusTooManyRequests {
		return errors.New("HTTP " + strconv.Itoa(response.StatusCode))
	}
	seconds, _ := strconv.Atoi(response.Header.Get("Retry-After"))
	return Throttle(time.Duration(seconds) * time.Second)
}

// Throttle is the error for a rate limit. A zero wait means that none was named.
func Throttle(wait time.Duration) error {
	if wait <= 0 {
		wait = 5 * time.Second
	}
	return &chat.Throttled{Wait: wait}
}

package chat

import (
	"context"
	"errors"
	"fmt"
	"time"

	"deckhand/bot/markup"
	"deckhand/internal/async"
	"deckhand/internal/say"
)

// Refusal is a platform's final no. Retrying would not help.
type Refusal struct {
	// Reason is safe to show to the person, and says what to do if anything can be done.
	Reason say.Text
	// Unreachable is set when nothing gets to the thread: the bot is blocked, or the channel is gone.
	Unreachable bool
}

func (r *Refusal) Error() string { return r.Reason.String() }

// Throttled asks for a pause before the next try.
type Throttled struct {
	Wait time.Duration
}

func (t *Throttled) Error() string { return fmt.Sprintf("rate limited for %s", t.Wait) }

// ErrGaveUp is for a call that was never made, because its caller stopped waiting for the rate limit.
var ErrGaveUp = errors.New("gave up waiting for a turn to call the platform")

// IsRefusal reports whether an error is a [*Refusal].
func IsRefusal(err error) bool {
	_, refused := errors.AsType[*Refusal](err)
	return refused
}

// IsThrottled reports whether an error is a [*Throttled].
func IsThrottled(err error) bool {
	_, throttled := errors.AsType[*Throttled](err)
	return throttled
}

// IsUncertain reports whether a call that failed may have had its effect all the same.
func IsUncertain(err error) bool {
	return err != nil && !IsRefusal(err) && !IsThrottled(err) && !errors.Is(err, ErrGaveUp)
}

// IsUnreachable reports whether a platform has said that nothing gets to the thread.
func IsUnreachable(err error) bool {
	refusal, refused := errors.AsType[*Refusal](err)
	return refused && refusal.Unreachable
}

// RetryIn says whether, and after how long, to follow a platform's nth failure with another try.
func RetryIn(err error, failures int) (time.Duration, bool) {
	if err == nil || IsRefusal(err) {
		return 0, false
	}
	if throttled, ok := errors.AsType[*Throttled](err); ok {
		return throttled.Wait, true
	}
	return min(250*time.Millisecond<<min(failures, 8), time.Minute), true
}

// Retry makes a request up to so many times, with the pauses of [RetryIn], and returns its last error.
func Retry(ctx context.Context, tries int, request func() error) error {
	for try := 1; ; try++ {
		err := request()
		if wait, retry := RetryIn(err, try); !retry || try == tries || !async.Sleep(ctx, wait, nil) {
			return err
		}
	}
}

// ReasonIn puts the reason of a [*Refusal] into Markdown.
func ReasonIn(language say.Language, refused error) string {
	refusal, _ := errors.AsType[*Refusal](refused)
	return markup.Escape(refusal.Reason.In(language))
}

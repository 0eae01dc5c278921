package standin

import (
	"context"
	"time"
)

// Slowly returns the reply with its text held open. Each string from more is added to it, and
// once that is closed the calls and the end follow. It is for Chat Completions only.
func (r Reply) Slowly(more <-chan string) Reply {
	r.More = more
	return r
}

// trickle sends what comes from more, and empty deltas meanwhile, so that the stream never looks stalled.
func trickle(ctx context.Context, more <-chan string, send func(delta object)) {
	for open := more != nil; open; {
		var text string
		select {
		case text, open = <-more:
		case <-time.After(50 * time.Millisecond):
		case <-ctx.Done():
			return
		}
		send(object{"content": text})
	}
}

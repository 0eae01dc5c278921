package agent

import (
	"context"
	"slices"

	"deckhand/agent/history"
	"deckhand/agent/jobs"
	"deckhand/agent/workspace"
	"deckhand/store"
)

const (
	// leastRoom is what the history is allowed even where the prompt alone fills the window.
	leastRoom, leastResultRoom = 600, 120
	// Outdated results leave the model's view so many at a time, since each time breaks the cached prefix.
	outdatedBatch = 4
)

// contextWindow makes an agent's model calls. It shows the model as much of the log as is worth its cost (aging.go), as fits
// (summary.go) and as its provider accepts (withhold.go), and records in the log whatever it has had to leave out.
type contextWindow struct {
	kind   Kind
	log    taskLog
	files  workspace.Files
	jobs   *jobs.Reader
	bulk   bool
	charge func(store.Usage) error
	// These are the lead's alone. besideReply returns what is to be logged together with a reply.
	drafted     func(text string)
	besideReply func(context.Context, *store.Reply) ([]store.Event, error)
	// learned, if set, is what the server has shown the model's window to be at most.
	learned int
}

// request is the next model call, as it would be with the swaps in the log.
func (w *contextWindow) request(noTools bool, swaps ...store.Event) Request {
	events := slices.Clip(w.log.Events())
	for _, swap := range swaps {
		swap.Seq = uint64(len(events)) + 1
		events = append(events, swap)
	}
	turns := history.Turns(events, w.files.Path)
	return Request{Prompt: w.kind.Prompt, Tools: w.kind.Tools, Turns: turns, NoTools: noTools, Bulk: w.bulk}
}

func (q Request) tokens() int {
	total := history.TokensIn(q.Prompt) + history.TurnsTokens(q.Turns)
	for _, tool := range q.Tools {
		total += 8 + history.TokensIn(tool.Description) + len(tool.Parameters)*2/7
	}
	return total
}

// capacity is how many tokens, by our estimate, a request may have and leave room for its reply.
func (w *contextWindow) capacity(ctx context.Context) int {
	window := w.kind.Model.Window(ctx)
	if w.learned > 0 {
		window = min(window, w.learned)
	}
	capacity := window - min(window/6, 16_000)
	// The server's count corrects ours upward only: a low one may be of what it had cut the request down to.
	// It takes two in a row, since one may include what a vision model was asked.
	var corrected []int
	for _, event := range slices.Backward(w.log.Events()) {
		if reply := event.Reply; reply != nil && reply.Estimate > 0 && reply.Usage.Input > 0 {
			corrected = append(corrected, capacity*reply.Estimate/min(max(reply.Usage.Input, reply.Estimate), 3*reply.Estimate))
		}
		if len(corrected) == 2 {
			return slices.Max(corrected)
		}
	}
	return capacity
}

// room is the part of the capacity that is left for the history.
func (w *contextWindow) room(ctx context.Context) int {
	return max(leastRoom, w.capacity(ctx)-Request{Prompt: w.kind.Prompt, Tools: w.kind.Tools}.tokens())
}

// resultRoom is one result's share of what a step's results may have together.
func (w *contextWindow) resultRoom(ctx context.Context) int {
	calls := 1
	if reply, _ := history.LastStep(w.log.Events()); reply != nil {
		calls = max(1, len(reply.Calls))
	}
	return max(leastResultRoom, w.room(ctx)*2/5/calls)
}

// learn narrows the window after the server has refused a request as too long.
func (w *contextWindow) learn(ctx context.Context, refused Request, failure *ModelError) {
	if failure.Window > 0 && (w.learned == 0 || failure.Window < w.learned) {
		w.learned = failure.Window
	}
	if size := refused.tokens(); w.capacity(ctx) >= size {
		w.learned = size * 3 / 4
	}
}

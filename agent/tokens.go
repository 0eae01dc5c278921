package agent

import (
	"context"
	"slices"
	"strings"
	"unicode/utf8"

	"deckhand/store"
)

const (
	imageTokens, turnTokens = 1100, 8
	// leastRoom is what the history is allowed even where the prompt alone fills the window.
	leastRoom = 600
)

// cost is a character's share of a token, in twelfths. It errs high for every
// common tokenizer, since some servers cut an overlong request without a word.
func cost(r rune) int {
	switch {
	case r >= 'a' && r <= 'z', r == ' ':
		return 3
	case r >= '0' && r <= '9':
		return 12
	case r < utf8.RuneSelf:
		return 7
	case r < 0x900: // alphabets
		return 7
	case r < 0x10000:
		return 15
	}
	return 30
}

func tokensIn(text string) int {
	twelfths := 0
	for _, r := range text {
		twelfths += cost(r)
	}
	return (twelfths + 11) / 12
}

// headOf returns the length of the longest start of text that has so many tokens.
func headOf(text string, tokens int) int {
	left := tokens * 12
	for i, r := range text {
		if left -= cost(r); left < 0 {
			return i
		}
	}
	return len(text)
}

// tailOf returns where the longest end of text starts that has so many tokens.
func tailOf(text string, tokens int) int {
	from := len(text)
	for left := tokens * 12; from > 0; {
		r, size := utf8.DecodeLastRuneInString(text[:from])
		if left -= cost(r); left < 0 {
			break
		}
		from -= size
	}
	return from
}

// clip leaves out the middle of a text that has more tokens than that.
func clip(text string, tokens int) string {
	if tokensIn(text) <= tokens {
		return text
	}
	cut := headOf(text, (tokens-3)*3/5)
	head, rest := text[:cut], text[cut:]
	return head + " […] " + rest[tailOf(rest, (tokens-3)*2/5):]
}

func (t Turn) tokens() int {
	total := turnTokens + tokensIn(t.Text) + imageTokens*len(t.Images)
	if t.Reply != nil {
		total += tokensIn(t.Reply.Text)
		for _, call := range t.Reply.Calls {
			total += 2*turnTokens + tokensIn(call.Arguments)
		}
		for _, field := range t.Reply.Opaque {
			total += len(field) / 6 // reasoning that goes back, some of it as signatures that cost nothing
		}
	}
	return total
}

func turnsTokens(turns []Turn) (total int) {
	for _, turn := range turns {
		total += turn.tokens()
	}
	return total
}

func (q Request) tokens() int {
	total := tokensIn(q.Prompt) + turnsTokens(q.Turns)
	for _, tool := range q.Tools {
		total += turnTokens + tokensIn(tool.Description) + len(tool.Parameters)*2/7
	}
	return total
}

// capacity is how many tokens, by our estimate, a request may have and leave room for its reply.
func (r *run) capacity(ctx context.Context) int {
	window := r.Model.Window(ctx)
	if r.window > 0 {
		window = min(window, r.window)
	}
	capacity := window - min(window/6, 16_000)
	// The server's count corrects ours upward only: a low one may be of what it had cut the request down to.
	// It takes two in a row, since one may include what a vision model was asked.
	var corrected []int
	for _, event := range slices.Backward(r.journal.Events()) {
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
func (r *run) room(ctx context.Context) int {
	return max(leastRoom, r.capacity(ctx)-Request{Prompt: r.Prompt, Tools: r.Tools}.tokens())
}

// resultRoom is one result's share of what a step's results may have together.
func (r *run) resultRoom(ctx context.Context) int {
	const least = 120
	calls := 1
	if reply, _ := lastStep(r.journal.Events()); reply != nil {
		calls = max(1, len(reply.Calls))
	}
	return max(least, r.room(ctx)*2/5/calls)
}

// Fit returns how many bytes from the start of a text the current call can show
// whole, with a few lines of its own beside them. In a large window that is all that it is given.
func (d *Desk) Fit(ctx context.Context) func(text string) int {
	const ownLines, least = 220, 60
	room := max(d.run.resultRoom(ctx)-ownLines, least)
	return func(text string) int { return headOf(text, room) }
}

// learn narrows the window after the server has refused a request as too long.
func (r *run) learn(ctx context.Context, refused Request, failure *ModelError) {
	if failure.Window > 0 && (r.window == 0 || failure.Window < r.window) {
		r.window = failure.Window
	}
	if size := refused.tokens(); r.capacity(ctx) >= size {
		r.window = size * 3 / 4
	}
}

// keepWhole saves a text that the model gets only part of. It reaches the folder when the sandbox is next used.
func (r *run) keepWhole(name, text string) (store.File, error) {
	file, err := r.desk.Keep(r.desk.OwnName(".results/"+name), strings.NewReader(text), int64(len(text)))
	file.Replaces = true
	return file, err
}

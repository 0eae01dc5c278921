package bot

import (
	"time"

	"deckhand/internal/say"
	"deckhand/internal/trim"
	"deckhand/store"
)

// Wording puts a task into the same words for its card and for its page.
type Wording struct {
	// Currency is the sign before a cost.
	Currency string
}

func (b *Bot) wording() Wording { return Wording{b.config.Currency} }

// Step is the line for a call.
func (Wording) Step(call store.Call, language say.Language) string {
	return trim.Line(describe(call, language))
}

// Remarks is the Markdown that follows an answer, or stands in place of one.
func (Wording) Remarks(end *store.End, language say.Language) string { return remarks(end, language) }

// Elapsed is a length of time, to the second.
func (Wording) Elapsed(d time.Duration) say.Text { return elapsed(d) }

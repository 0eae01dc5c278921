package progress

import (
	"fmt"
	"math"
	"strconv"
	"time"

	"deckhand/internal/say"
	"deckhand/store"
)

// Wording puts a task into the same words for its card and for its page.
type Wording struct {
	// Currency is the sign before a cost.
	Currency string
}

// Remarks is the Markdown that follows an answer, or stands in place of one.
func (Wording) Remarks(end *store.End, language say.Language) string { return remarks(end, language) }

// Elapsed is a length of time, to the second.
func (Wording) Elapsed(d time.Duration) say.Text { return elapsed(d) }

// Tokens gives a count in three figures at most.
func Tokens(count int) string {
	amount, units := float64(count), []string{"", "k", "M", "B"}
	for ; amount >= 999.5 && len(units) > 1; units = units[1:] {
		amount /= 1000
	}
	return strconv.FormatFloat(amount, 'g', 3, 64) + units[0]
}

// Spending is the tokens, their cached share, and their cost if prices are set.
func (w Wording) Spending(used store.Usage, language say.Language) string {
	text := receiptTokens.In(language, Tokens(used.Input+used.Output), 100*used.Cached/max(used.Input, 1))
	if used.Cost <= 0 {
		return text
	}
	decimals := min(max(2, 1-int(math.Floor(math.Log10(used.Cost)))), 6)
	return cardSummary.In(language, text, fmt.Sprintf("%s%.*f", w.Currency, decimals, used.Cost))
}

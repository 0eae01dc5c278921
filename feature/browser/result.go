package browser

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"deckhand/agent/history"
	"deckhand/internal/lazy"
	"deckhand/internal/trim"
	"deckhand/store"
)

// maxOutput bounds the bytes of page text in a result, apart from the view of the page.
const maxOutput = 9000

// resultWriter builds the result of a step. It keeps the program's words apart from the page's, which the model must read as data.
type resultWriter struct {
	result store.Result
	format *formatter
	// ownLines are the program's account of what happened, and pageLines the page's words that go with it.
	ownLines, pageLines []string
	// advice is what only the model is shown.
	advice []string
	// acted is set once an action has been done.
	acted bool
	// replacesView is set by an action whose output is shown in place of the page.
	replacesView bool
	// wantsPicture is set if the model is to get a screenshot, whatever the page holds. Picture is the one that only the task page gets.
	wantsPicture bool
	picture      store.File
}

func (r *resultWriter) say(format string, arguments ...any) {
	r.ownLines = append(r.ownLines, fmt.Sprintf(format, arguments...))
}

func (r *resultWriter) advise(format string, arguments ...any) {
	if line := fmt.Sprintf(format, arguments...); !slices.Contains(r.advice, line) {
		r.advice = append(r.advice, line)
	}
}

// fail reports an error. As in all errors, a next step comes after a semicolon or in a second sentence.
func (r *resultWriter) fail(what string, err error) {
	r.result.Status = store.StatusFailed
	if failure, ok := errors.AsType[*pageError](err); ok {
		r.say("%s failed: %s (see below).", what, failure.what)
		r.quote(failure.what + ": " + failure.words)
		return
	}
	cause, next := splitAdvice(trim.Clip(r.format.redact(err.Error()), 300))
	if r.say("%s failed: %s.", what, cause); next != "" {
		r.advise("After %s: %s.", what, next)
	}
}

var adviceStart = lazy.Regexp(`; |\. `)

func splitAdvice(text string) (cause, next string) {
	parts := append(adviceStart().Split(strings.TrimSuffix(text, "."), 2), "")
	return parts[0], parts[1]
}

// quote adds a page's words to the result, as far as there is room.
func (r *resultWriter) quote(text string) {
	if room := maxOutput - len(history.Lines(r.pageLines...)); room > 0 {
		r.pageLines = append(r.pageLines, trim.Clip(r.format.redact(text), room))
	}
}

func (r *resultWriter) roomToKeep() int64 {
	room := int64(maxKept)
	for _, file := range r.result.Saved {
		room -= file.Size
	}
	return max(room, 0)
}

// compose is the text so far, followed by more of the page's words.
func (r *resultWriter) compose(page ...string) string {
	if quoted := history.Lines(slices.Concat(r.pageLines, page)...); quoted != "" {
		return history.Lines(history.Lines(r.ownLines...), history.Untrusted(quoted))
	}
	return history.Lines(r.ownLines...)
}

// write sets the result's text, the shorter text that replaces it once outdated, and its advice.
func (r *resultWriter) write(now pageState, earlier []*store.Result) {
	r.result.Text = r.compose(now.heading, now.body)
	if now.body != "" {
		r.result.Brief = history.Lines(r.compose(now.heading), "(This view of the page is outdated and left out.)")
	}
	if planDue(append(earlier, &r.result)) {
		r.advise(planReminder)
	}
	r.result.Advice = history.Lines(r.advice...)
}

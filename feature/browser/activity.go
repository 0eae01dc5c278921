package browser

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/chromedp/cdproto/runtime"

	"deckhand/internal/trim"
)

const (
	maxMessages, maxMessageBytes = 5, 8000
	// messageBinding is the function to which scripts/watch.js gives the alerts of a document that is going.
	messageBinding = "handInMessage"
	messageShown   = "A message was shown: "
)

func (w *world) keepMessages(shown []string) {
	for _, message := range shown {
		if len(message) <= maxMessageBytes && !slices.Contains(w.messages, message) {
			w.messages = append(w.messages[max(0, len(w.messages)+1-maxMessages):], message)
		}
	}
}

// onLastMessage takes an alert from a document that is going.
func (t *tab) onLastMessage(e runtime.EventBindingCalled) {
	if e.Name == messageBinding && len(e.Payload) <= maxMessageBytes {
		t.window.note(messageShown + e.Payload)
	}
}

// tellMessages quotes the alerts that have been shown since the last step, and are no longer in view.
func (o observer) tellMessages(v *view) {
	for _, w := range v.worlds {
		for _, message := range w.messages {
			if !slices.Contains(w.messagesInView, message) {
				o.out.quote(messageShown + trim.Clip(o.out.format.plain(message), 300))
			}
		}
		w.messages = nil
	}
}

// forgetMessages drops the alerts that its pages have shown, so that the model learns nothing of what passed while the person had the browser.
func (w *window) forgetMessages(ctx context.Context) {
	var worlds []*world
	w.locked(func() {
		for _, t := range w.open {
			worlds = slices.AppendSeq(worlds, maps.Values(t.frames))
		}
	})
	for _, one := range worlds {
		if one != nil {
			_, _ = run[any](ctx, one, "takeMessages") // a document that has gone has none
		}
	}
}

// loadingNote says whether more of a page may be on its way. An old request does not count, since some stay open for good.
func (t *tab) loadingNote(v *view) string {
	switch {
	case v.Busy:
		return "The page is still loading."
	case t.chromium.lockedBool(func() bool { return t.awaitsReplySince(time.Now().Add(-responseLimit)) }):
		return "The page is still waiting for its site."
	}
	return ""
}

// awaitsReplySince reports whether a request that began after a time is unanswered. It needs chromium.mu.
func (t *tab) awaitsReplySince(since time.Time) bool {
	for _, r := range t.requests {
		if r.began.After(since) {
			return true
		}
	}
	return false
}

package agent

import (
	"context"
	"strings"
	"unicode/utf8"

	"deckhand/store"
)

const maxSummary = 2500

// attachIfLong turns an answer that would fill screens of a chat into a file,
// and has the model sum it up. If it will not, the answer's opening stands in.
func (r *run) attachIfLong(ctx context.Context, end *store.End) error {
	if r.MaxAnswer == 0 || utf8.RuneCountInString(end.Text) <= r.MaxAnswer {
		return nil
	}
	// With the mark, a phone or Windows opens it as UTF-8.
	file, err := r.Store.Keep(r.Conversation.ID, "answer.md", strings.NewReader("\uFEFF"+end.Text+"\n"), r.MaxFile)
	if err != nil {
		return err
	}
	end.Files, end.Text, end.Summarised = append([]store.File{file}, end.Files...), opening(end.Text), true
	if steps(r.events()) >= r.MaxSteps {
		return nil
	}
	if err := r.notify(store.NoticeLong, longNotice); err != nil {
		return err
	}
	reply, err := r.Model.Complete(ctx, r.request(true))
	if err != nil {
		return ctx.Err()
	}
	if summary := strings.TrimSpace(reply.Text); summary != "" && len(reply.Calls) == 0 {
		end.Text = opening(summary)
	}
	reply.Calls = nil // none will be run
	return r.journal.Append(store.Event{Reply: reply})
}

// opening cuts text down to a summary's length, between paragraphs or lines if it can.
func opening(text string) string {
	runes := []rune(text)
	if len(runes) <= maxSummary {
		return text
	}
	text = string(runes[:maxSummary])
	for _, boundary := range []string{"\n\n", "\n", " "} {
		if i := strings.LastIndex(text, boundary); i > len(text)/3 {
			return text[:i] + boundary + "…"
		}
	}
	return text + "…"
}

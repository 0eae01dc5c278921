package agent

import (
	"bytes"
	"context"
	"strings"
	"unicode/utf8"

	"deckhand/internal/markdown"
	"deckhand/internal/say"
	"deckhand/store"
)

const (
	maxSummary = 2500
	// maxTableFiles is how many tables of one answer go as files of their own.
	maxTableFiles = 5
)

// moveBulkToFiles turns what would fill screens of a chat into files. If that is the whole text, its opening stands in.
func (r *run) moveBulkToFiles(end *store.End) error {
	if r.MaxAnswer == 0 {
		return nil
	}
	whole := end.Text
	repeated, err := r.attachBigTables(end)
	if err != nil || utf8.RuneCountInString(end.Text) <= r.MaxAnswer && repeated <= r.MaxAnswer {
		return err
	}
	// With the mark, a phone or Windows opens it as UTF-8.
	file, err := r.Store.Keep(r.Conversation.ID, "answer.md", strings.NewReader("\uFEFF"+whole+"\n"), r.MaxFile)
	if err != nil {
		return err
	}
	end.Files, end.Text, end.Summarised = append([]store.File{file}, end.Files...), opening(end.Text), true
	return nil
}

// wordsPost is a notice that sends the person some of the lead's words ahead of its answer.
func (r *run) wordsPost(kind store.NoticeKind, text, words string) ([]store.Event, error) {
	post := &store.End{Text: words}
	err := r.moveBulkToFiles(post)
	return []store.Event{{Notice: &store.Notice{Kind: kind, Text: text, Post: post.Text, Sent: post.Files}}}, err
}

// attachIfLong has the model sum up an answer that goes as a file.
func (r *run) attachIfLong(ctx context.Context, end *store.End) error {
	if err := r.moveBulkToFiles(end); err != nil || !end.Summarised || steps(r.events()) >= r.MaxSteps {
		return err
	}
	if err := r.notify(store.NoticeLong, longNotice); err != nil {
		return err
	}
	reply, err := r.callModel(ctx, r.request(true))
	if err != nil {
		return ctx.Err()
	}
	if summary := strings.TrimSpace(reply.Text); summary != "" && len(reply.Calls) == 0 && !isWrittenCall(summary, r.Tools) {
		end.Text = opening(summary)
	}
	reply.Calls = nil // none will be run
	return r.journal.Append(store.Event{Reply: reply})
}

// attachBigTables sends as CSV each table that is by itself too long for a chat, and names the file in its place.
// It returns how much the other tables grow where a narrow screen repeats their headings in every row.
func (r *run) attachBigTables(end *store.End) (repeated int, err error) {
	var text strings.Builder
	document, done, attached := markdown.Parse(end.Text), 0, 0
	for _, table := range document.Tables() {
		cells, headings := tableLength(table.Rows)
		if cells+headings <= r.MaxAnswer || attached == maxTableFiles {
			repeated += headings
			continue
		}
		file, err := r.Store.Keep(r.Conversation.ID, tableName(end.Files), bytes.NewReader(asCSV(table.Rows)), r.MaxFile)
		if err != nil {
			return 0, err
		}
		text.Write(document.Source[done:table.Extent.Start])
		text.WriteString(say.TableAttached.In(r.desk.Language(), len(table.Rows)-1, len(table.Rows[0]), file.Name))
		end.Files, done, attached = append(end.Files, file), table.Extent.Stop, attached+1
	}
	if attached > 0 {
		end.Text = text.String() + string(document.Source[done:])
	}
	return repeated, nil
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

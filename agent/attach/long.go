package attach

import (
	"bytes"
	"context"
	"strings"
	"unicode/utf8"

	"deckhand/agent/workspace"
	"deckhand/internal/markdown"
	"deckhand/internal/say"
	"deckhand/store"
)

const (
	maxSummary = 2500
	// maxTableFiles is how many tables of one answer go as files of their own.
	maxTableFiles = 5
)

// tableAttached stands in an answer for a table of so many rows and columns. It is Markdown.
var tableAttached = say.New("The table (%d × %d) is in **%s**.", "表格（%d 行 × %d 列）见 **%s**。")

// Limit is how much text a chat takes in one answer.
type Limit struct {
	// Characters is zero for no limit.
	Characters int
	Files      workspace.Files
	Language   say.Language
}

// MoveBulk turns what would fill screens of a chat into files. If that is the whole text, its opening stands in.
func (l Limit) MoveBulk(ctx context.Context, end *store.End) error {
	if l.Characters == 0 {
		return nil
	}
	whole := end.Text
	repeated, err := l.attachBigTables(ctx, end)
	if err != nil || utf8.RuneCountInString(end.Text) <= l.Characters && repeated <= l.Characters {
		return err
	}
	// With the mark, a phone or Windows opens it as UTF-8.
	file, err := l.Files.Keep("answer.md", strings.NewReader("\uFEFF"+whole+"\n"), l.Files.MaxSend)
	if err != nil {
		return err
	}
	end.Files, end.Text, end.Summarised = append([]store.File{file}, end.Files...), Opening(end.Text), true
	return nil
}

// attachBigTables sends as CSV each table that is by itself too long for a chat, and names the file in its place.
// It returns how much the other tables grow where a narrow screen repeats their headings in every row.
func (l Limit) attachBigTables(ctx context.Context, end *store.End) (repeated int, err error) {
	document, err := markdown.ParseContext(ctx, end.Text)
	if err != nil {
		return 0, err
	}
	var text strings.Builder
	done, attached := 0, 0
	for _, table := range document.Tables() {
		cells, headings := tableLength(table.Rows)
		if cells+headings <= l.Characters || attached == maxTableFiles {
			repeated += headings
			continue
		}
		file, err := l.Files.Keep(freeName("table", ".csv", end.Files), bytes.NewReader(asCSV(table.Rows)), l.Files.MaxSend)
		if err != nil {
			return 0, err
		}
		text.Write(document.Source[done:table.Extent.Start])
		text.WriteString(tableAttached.In(l.Language, len(table.Rows)-1, len(table.Rows[0]), file.Name))
		end.Files, done, attached = append(end.Files, file), table.Extent.Stop, attached+1
	}
	if attached > 0 {
		end.Text = text.String() + string(document.Source[done:])
	}
	return repeated, nil
}

// Opening cuts text down to a summary's length, between paragraphs or lines if it can.
func Opening(text string) string {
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

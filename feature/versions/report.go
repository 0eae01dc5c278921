package versions

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"deckhand/agent/history"
	"deckhand/bot/markup"
	"deckhand/internal/say"
	"deckhand/internal/trim"
)

const outsideStays = "Nothing outside the folder was taken back."

// maxNamed is how many files a sentence names.
const maxNamed = 12

// split returns the names of the files that a step wrote, and of those that it removed.
func (s step) split() (written, removed []string) {
	for _, c := range s.Changes {
		if path.Base(path.Dir(c.Name)) == ".sources" { // a document's Markdown, which people never see
			continue
		} else if c.To.Exists {
			written = append(written, c.Name)
		} else {
			removed = append(removed, c.Name)
		}
	}
	return written, removed
}

// quoted lists names for the model. Code chose them, so they may hold anything.
func quoted(names []string) string {
	var parts []string
	for _, name := range slices.Sorted(slices.Values(names))[:min(len(names), maxNamed)] {
		parts = append(parts, fmt.Sprintf("%.200q", history.WithoutImpostors(name)))
	}
	if len(names) > maxNamed {
		parts = append(parts, fmt.Sprintf("and %d more", len(names)-maxNamed))
	}
	return strings.Join(parts, ", ")
}

// forModel says what going back has done.
func (s step) forModel() string {
	written, removed := s.split()
	var sentences []string
	for _, part := range []struct {
		format string
		names  []string
	}{
		{"Put back as they were: %s.", written}, {"Removed: %s.", removed},
		{"NOT put back, being too large or too many to have been kept, holding a token, or blocked: %s.", s.Left},
	} {
		if len(part.names) > 0 {
			sentences = append(sentences, fmt.Sprintf(part.format, quoted(part.names)))
		}
	}
	return strings.Join(append(sentences, "Python's variables are gone, so load what you need from the files.", outsideStays), " ")
}

// forPerson is forModel in Markdown, a sentence to a line.
func (s step) forPerson(language say.Language) (lines []string) {
	written, removed := s.split()
	for _, part := range []struct {
		phrase say.Phrase
		names  []string
	}{{putBack, written}, {tookOut, removed}, {notPutBack, s.Left}} {
		var shown []string
		for _, name := range part.names[:min(len(part.names), maxNamed)] {
			shown = append(shown, markup.Escape(trim.Clip(trim.Line(name), 120)))
		}
		if len(part.names) > maxNamed {
			shown = append(shown, say.Others.Count(len(part.names)-maxNamed).In(language))
		}
		if len(shown) > 0 {
			lines = append(lines, part.phrase.In(language, strings.Join(shown, ", ")))
		}
	}
	return lines
}

// These are Markdown.
var (
	putBack    = say.New("Put back: %s.", "已恢复：%s。")
	tookOut    = say.New("Removed: %s.", "已移除：%s。")
	notPutBack = say.New(
		"**Not put back:** %s. These were too large or too many for me to keep a copy, held a token, or could not be written, so I have left them as they are.",
		"**未能恢复**：%s。这些文件太大、太多或含有令牌，我没有留存副本，或者无法写入，所以保持原样。")
)

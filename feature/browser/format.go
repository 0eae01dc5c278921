package browser

import (
	"fmt"
	"regexp"
	"strings"

	"deckhand/internal/trim"
)

// pageError is a failure with a page's own words in it, which the model must read as data.
type pageError struct{ what, words string }

func (e *pageError) Error() string { return e.what }

// limitLength cuts a string from Chromium down to a size that is safe to keep. It drops
// the whole of the last word, since half a password would escape redaction.
func limitLength(text string) string {
	const limit = 2000
	if len(text) <= limit {
		return text
	}
	return strings.Clone(text[:max(0, strings.LastIndexAny(text[:limit], " \n&?/\""))]) + "…"
}

// numberLike matches page text that could pass for an element's number.
var numberLike = regexp.MustCompile(`\[(\s*\d+\s*)\]`)

// formatter turns a view into text. It redacts passwords first, since they could not be found once cut or escaped.
type formatter struct {
	redact func(string) string
	// sawPassword is set once a password has been found in what the page shows.
	sawPassword bool
}

func (f *formatter) plain(text string) string {
	redacted := f.redact(text)
	f.sawPassword = f.sawPassword || redacted != text
	if !strings.Contains(redacted, "[") {
		return redacted
	}
	return numberLike.ReplaceAllString(redacted, "($1)")
}

func (f *formatter) quoted(text string, limit int) string {
	return `"` + strings.ReplaceAll(trim.Clip(trim.OneLine(f.plain(text)), limit), `"`, "'") + `"`
}

// lineBreaks writes white space so that it outlasts the joining of a block into one line.
var lineBreaks = strings.NewReplacer("\r", "", "\n", `\n`, "\t", `\t`, " ", keptSpace, `"`, "'")

// keptSpace stands for a space that must not be squeezed. It is a noncharacter, which no text has.
const keptSpace = "\uFDD0"

// value is a field's content. One of several lines keeps its breaks and its indentation, and is given more room.
func (f *formatter) value(text string, limit int) string {
	if !strings.Contains(text, "\n") {
		return f.quoted(text, 200)
	}
	return `"` + lineBreaks.Replace(trim.Clip(f.plain(text), 4*limit)) + `"`
}

func (f *formatter) element(e *element, nameLimit int) string {
	words := []string{fmt.Sprintf("[%d] %.20s", e.number, e.Kind)}
	if e.Name != "" && !e.Long {
		words = append(words, f.quoted(e.Name, nameLimit))
	}
	if e.Kind == frameKind {
		words = append(words, "at "+f.quoted(e.Value, 80))
	} else if e.Value != "" {
		words = append(words, "= "+f.value(e.Value, nameLimit))
	}
	if len(e.Options) > 0 {
		words = append(words, "of "+f.quoted(strings.Join(e.Options, " | "), 200))
	}
	if len(e.Flags) > 0 {
		words = append(words, "("+strings.Join(e.Flags, ", ")+")")
	}
	return strings.Join(words, " ")
}

const viewCut = "\n(The rest of what is in view is left out.)"

// view writes a line for each block of the page. To fit the limit it first shortens texts, and only then leaves elements out.
func (f *formatter) view(v *view, limit int) (text string) {
	for _, room := range []int{limit, 400, 120, 40} {
		if text = f.lines(v, room); len(text) <= limit {
			return text
		}
	}
	text = trim.Clip(text, limit-len(viewCut))
	return text[:max(strings.LastIndexAny(text, "\n["), 0)] + viewCut
}

func (f *formatter) lines(v *view, room int) string {
	var all strings.Builder
	for _, e := range v.elements {
		switch {
		case e.Kind == frameKind:
			all.WriteString("\n" + f.element(e, 80) + "\n")
		case e.ID != 0:
			all.WriteString(" " + f.element(e, min(room, 240)) + " ")
		default:
			all.WriteString(trim.Clip(f.plain(e.Text), room))
		}
	}
	var lines []string
	for line := range strings.Lines(all.String()) {
		cells := strings.Split(strings.TrimSpace(line), "\t")
		for i, cell := range cells {
			cells[i] = trim.OneLine(cell)
		}
		if line = strings.Join(cells, " | "); line != "" {
			lines = append(lines, line)
		}
	}
	return strings.ReplaceAll(strings.Join(lines, "\n"), keptSpace, " ")
}

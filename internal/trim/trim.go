// Package trim makes text shorter. Limits are in bytes, and no cut falls within a character.
package trim

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

// RuneStart moves an offset back to the start of the character that it is in.
func RuneStart(text string, at int) int {
	for at > 0 && at < len(text) && !utf8.RuneStart(text[at]) {
		at--
	}
	return at
}

// Head is as much of the start of text as fits the limit.
func Head(text string, limit int) string {
	return text[:RuneStart(text, min(max(limit, 0), len(text)))]
}

// Clip is [Head], with an ellipsis after it if anything was cut.
func Clip(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	return Head(text, limit) + "…"
}

// OneLine makes each run of white space one space, and leaves none at either end.
func OneLine(text string) string { return strings.Join(strings.Fields(text), " ") }

// MaxLine is the most characters that [Line] returns.
const MaxLine = 90

// Line makes any text fit one short line of a list: no control characters, and an ellipsis if it is cut.
func Line(text string) string {
	words := strings.FieldsFunc(text, func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) })
	line := []rune(strings.Join(words, " "))
	if len(line) > MaxLine {
		line = append(line[:MaxLine-1], '…')
	}
	return string(line)
}

// Abridged cuts a text after so many characters, and marks the cut.
func Abridged(text string, runes int) string {
	if short := fmt.Sprintf("%.*s", runes, text); short != text {
		return short + "…"
	}
	return text
}

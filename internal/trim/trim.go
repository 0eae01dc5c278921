// Package trim makes text shorter. Limits are in bytes, and no cut falls within a character.
package trim

import (
	"strings"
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

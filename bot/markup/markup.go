// Package markup turns Markdown into each platform's format, in parts that each
// fit one message.
//
// parse.go flattens Markdown into the blocks of document.go. slack.go, telegram.go, terminal.go
// and plain.go write blocks, and split.go finds how many of them one message can take.
package markup

import (
	"strings"
	"unicode/utf16"

	"deckhand/internal/markdown"
	"deckhand/internal/trim"
)

// Part is one message's worth of text.
type Part struct {
	// Rich is in the platform's own format, and valid by itself.
	Rich string
	// Plain says the same with no formatting, for when Rich is refused.
	Plain string
	// Table, if set, is the whole part as a table, for a platform that takes one in a call of its own. Rich is then for when that is refused.
	Table string
}

// Escape makes text stand for itself inside a line of Markdown.
func Escape(text string) string { return markdown.Escape(text) }

// Length counts UTF-16 units, which no platform's count of characters exceeds.
func Length(text string) int {
	n := 0
	for _, r := range text {
		n += utf16.RuneLen(r)
	}
	return n
}

// maxDraft is how much of a reply is rendered for a draft, which shows one message of it at most.
// A draft then takes no longer as the reply grows, and so does not hold up a stop.
const maxDraft = maxPartBytes

// Opening returns as much of a reply as a draft of its first message needs.
func Opening(markdown string) string { return trim.Head(markdown, maxDraft) }

// Ending returns as much of a reply as a draft of its last message needs.
func Ending(markdown string) string {
	if len(markdown) <= maxDraft {
		return markdown
	}
	start := trim.RuneStart(markdown, len(markdown)-maxDraft)
	start += strings.IndexByte(markdown[start:start+maxDraft/2], '\n') + 1
	if strings.Count("\n"+markdown[:start], "\n```")%2 == 1 {
		return "```\n" + markdown[start:]
	}
	return markdown[start:]
}

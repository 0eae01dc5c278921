package markup

import (
	"strings"

	"deckhand/internal/trim"
)

// maxDraft is how much of a reply is rendered for a draft, which shows one message of it at most.
// A draft then takes no longer as the reply grows, and so does not hold up a stop.
const maxDraft = maxPartBytes

// Opening returns as much of a reply as a draft of its first message needs.
func Opening(markdown string) string {
	return markdown[:trim.RuneStart(markdown, min(len(markdown), maxDraft))]
}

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

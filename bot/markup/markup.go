// Package markup turns Markdown into each platform's format, in parts that each
// fit one message.
package markup

// Part is one message's worth of text.
type Part struct {
	// Rich is in the platform's own format, and valid by itself.
	Rich string
	// Plain says the same with no formatting, for when Rich is refused.
	Plain string
	// Footer, if set, is a short line of plain text, to be shown as small print below.
	Footer string
}

// Escape makes text stand for itself inside a line of Markdown.
func Escape(text string) string {
	escaped := make([]rune, 0, len(text))
	for _, r := range text {
		switch r {
		case '\\', '`', '*', '_', '[', ']', '<', '>', '#', '|', '~', '&', '!':
			escaped = append(escaped, '\\')
		case '\n', '\r':
			r = ' '
		}
		escaped = append(escaped, r)
	}
	return string(escaped)
}

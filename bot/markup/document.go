package markup

import (
	"slices"
	"strings"
	"unicode"
)

// block is one paragraph, heading, code listing, rule or table. A document is a
// flat list of them, so that it can be cut anywhere and each side written out
// whole.
type block struct {
	kind kind
	// text is the content of all but rules and tables.
	text     spans
	level    int    // of a heading
	language string // of a listing
	table    table
	// within lists the quotes and list items around the block, outermost first.
	within []*container
	// continued counts the containers that an earlier block began.
	continued int
	// tight is set when no blank line goes before the block.
	tight bool
	// slack, if set, is the text as Slack's Markdown, which is slow to work out.
	slack string
}

// size is about how many bytes the block takes to write, counted no further than limit.
func (b block) size(limit int) int {
	size := b.text.size(limit) + b.table.header.size(limit)
	for _, cells := range b.table.rows {
		if size += cells.size(limit); size > limit {
			break
		}
	}
	return size
}

type kind int

const (
	prose kind = iota
	heading
	listing
	rule
	grid
)

// container is a quote or a list item.
type container struct {
	// marker is quoteMarker, bulletMarker or a number such as "2.".
	marker string
	begun  bool
	// uncounted is set in a list whose numbers do not go up by one.
	uncounted bool
}

const (
	quoteMarker  = ">"
	bulletMarker = "-"
)

func (c *container) isQuote() bool { return c.marker == quoteMarker }

// style is a set of inline formats.
type style uint8

const (
	linked style = 1 << iota
	bold
	italic
	struck
	code
)

// span is a run of text in one style. It has a url if it is linked.
type span struct {
	text  string
	style style
	url   string
}

type spans []span

func (s spans) String() string {
	var text strings.Builder
	for _, one := range s {
		text.WriteString(one.text)
	}
	return text.String()
}

func (s spans) size(limit int) (size int) {
	for _, one := range s {
		if size += len(one.text); size > limit {
			break
		}
	}
	return size
}

// merged joins neighbours that look alike, and drops empty spans.
func (s spans) merged() spans {
	var out spans
	for len(s) > 0 {
		n := s.run(func(next span) bool { return next.text == "" || next.style == s[0].style && next.url == s[0].url })
		if text := s[:n].String(); text != "" {
			out = append(out, span{text, s[0].style, s[0].url})
		}
		s = s[n:]
	}
	return out
}

// run counts the leading spans that match.
func (s spans) run(match func(span) bool) int {
	for i, one := range s {
		if !match(one) {
			return i
		}
	}
	return len(s)
}

func (s spans) restyled(change func(style) style) spans {
	out := slices.Clone(s)
	for i := range out {
		out[i].style = change(out[i].style)
	}
	return out.merged()
}

func (s spans) emboldened() spans {
	return s.restyled(func(old style) style { return old | bold })
}

// slice returns the spans between two byte offsets of their text.
func (s spans) slice(from, to int) spans {
	var out spans
	for _, one := range s {
		if to <= 0 {
			break
		}
		size := len(one.text)
		if from < size {
			one.text = one.text[max(from, 0):min(to, size)]
			out = append(out, one)
		}
		from, to = from-size, to-size
	}
	return out
}

// cutOff drops the first n bytes of the text, in place.
func (s spans) cutOff(n int) spans {
	for len(s) > 0 && n >= len(s[0].text) {
		s, n = s[1:], n-len(s[0].text)
	}
	if len(s) > 0 {
		s[0].text = s[0].text[n:]
	}
	return s
}

// write nests the styles properly, the longest run outermost. leaf writes bare
// text or code, and wrap puts one style around what is already written.
func (s spans) write(leaf func(span) string, wrap func(format style, url, inner string) string) string {
	var out strings.Builder
	for len(s) > 0 {
		var outer style
		length := 0
		for _, format := range []style{linked, bold, italic, struck} {
			n := s.run(func(next span) bool {
				return next.style&format != 0 && (format != linked || next.url == s[0].url)
			})
			if n > length {
				outer, length = format, n
			}
		}
		if length == 0 {
			out.WriteString(leaf(s[0]))
			s = s[1:]
			continue
		}
		inner := s[:length].restyled(func(old style) style { return old &^ outer })
		out.WriteString(wrap(outer, s[0].url, inner.write(leaf, wrap)))
		s = s[length:]
	}
	return out.String()
}

// isBlank reports whether text shows nothing. Platforms refuse such a message.
func isBlank(text string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool {
		const brailleBlank = '\u2800'
		return unicode.IsGraphic(r) && !unicode.IsSpace(r) && r != brailleBlank
	})
}

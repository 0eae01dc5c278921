package markup

import (
	"slices"
	"strings"
)

const ruleLine = "──────────"

// plain writes blocks with no formatting at all.
func plain(blocks []block) string {
	var out strings.Builder
	for i, b := range blocks {
		if i > 0 {
			out.WriteString(b.gap())
		}
		switch b.kind {
		case rule:
			out.WriteString(ruleLine)
		case grid:
			out.WriteString(b.table.lines().text.plain())
		default:
			if b.quoted() {
				out.WriteString("│ ")
			}
			out.WriteString(b.bullets() + b.text.plain())
		}
	}
	return out.String()
}

// plain spells out the target of each link, unless its label already does.
func (s spans) plain() string {
	return s.write(func(one span) string { return one.text }, func(format style, url, inner string) string {
		if format != linked {
			return inner
		}
		return withAddress(inner, url)
	})
}

func withAddress(label, url string) string {
	if url == label || url == "mailto:"+label || url == "http://"+label {
		return label
	}
	return label + " (" + url + ")"
}

// gap is what separates a block from the one before.
func (b block) gap() string {
	if b.tight {
		return "\n"
	}
	return "\n\n"
}

func (b block) quoted() bool { return slices.ContainsFunc(b.within, (*container).isQuote) }

// bullets draws the block's place in its lists, for formats that have none.
func (b block) bullets() string {
	var out strings.Builder
	for i, c := range b.within {
		switch {
		case c.isQuote():
		case i < b.continued:
			out.WriteString("   ")
		case c.marker == bulletMarker:
			out.WriteString("• ")
		default:
			out.WriteString(c.marker + " ")
		}
	}
	return out.String()
}

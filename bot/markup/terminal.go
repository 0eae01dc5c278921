package markup

import (
	"context"
	"strings"
	"unicode"

	"charm.land/lipgloss/v2"
	"github.com/charmbracelet/x/ansi"
)

const terminalMargin = "  "

// Terminal renders Markdown for a screen of the given width. Text keeps the
// terminal's own colour, so that it reads on any background. It fails only if ctx ends.
func Terminal(ctx context.Context, markdown string, width int) (string, error) {
	width -= 2 * len(terminalMargin)
	var out strings.Builder
	for i, b := range withTablesAsText(ctx, parse(ctx, markdown), func(t table) bool { return t.width() <= width && !t.hasLinks() }) {
		if ctx.Err() != nil {
			break
		}
		if i > 0 {
			out.WriteString(b.gap())
		}
		margin := terminalMargin
		if b.quoted() {
			margin += "│ "
		}
		bullets := b.bullets()
		indent := strings.Repeat(" ", ansi.StringWidth(bullets))
		text := terminalBlock(b, max(width+len(terminalMargin)-ansi.StringWidth(margin+indent), 10))
		out.WriteString(margin + bullets + strings.ReplaceAll(text, "\n", "\n"+margin+indent))
	}
	if err := ctx.Err(); err != nil {
		return "", err
	}
	return out.String(), nil
}

func terminalBlock(b block, width int) string {
	switch b.kind {
	case rule:
		return ruleLine
	case grid:
		return Printable(b.table.aligned())
	case listing: // not wrapped, so that it can be copied
		return terminalMargin + strings.ReplaceAll(Printable(b.text.String()), "\n", "\n"+terminalMargin)
	case heading:
		return ansi.Style{}.Bold().ForegroundColor(ansi.Blue).Styled(ansi.Wrap(Printable(b.text.plain()), width, ""))
	}
	return lipgloss.Wrap(b.text.write(terminalSpan, terminalStyle), width, "")
}

func terminalSpan(one span) string {
	if one.style == code {
		return ansi.Style{}.ForegroundColor(ansi.Cyan).String() + Printable(one.text) + ansi.Style{}.ForegroundColor(nil).String()
	}
	return Printable(one.text)
}

func terminalStyle(format style, url, inner string) string {
	var none ansi.Style
	switch format {
	case bold:
		return none.Bold().String() + inner + none.Normal().String()
	case italic:
		return none.Italic(true).String() + inner + none.Italic(false).String()
	case struck:
		return none.Strikethrough(true).String() + inner + none.Strikethrough(false).String()
	}
	return withAddress(inner, url)
}

// Printable removes what a terminal would take for a command of its own. Markdown needs it after parsing too, since an entity can stand for one.
func Printable(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\n' && r != '\t' {
			return -1
		}
		return r
	}, text)
}

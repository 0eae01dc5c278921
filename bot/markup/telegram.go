package markup

import (
	"context"
	"html"
	"strings"
)

// Telegram's limits on one message. The first three leave room for the line that marks a draft.
const (
	telegramLength   = 4000    // of the text that is shown
	telegramBytes    = 32204   // of the text with its tags
	telegramEntities = 100 - 1 // formatting past this is silently lost
	telegramURLBytes = 6000    // with 100 entities, under the 9,500 or so that it takes for them all
)

// phoneColumns is about how many monospace characters a phone shows on a line.
const phoneColumns = 35

var (
	escapeAngles = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;").Replace
	telegramTags = map[style]string{bold: "b", italic: "i", struck: "s"}
)

// Telegram renders Markdown for Telegram's HTML mode. A table is drawn in
// monospace if a phone can show it, and otherwise as one paragraph a row. It fails only if ctx ends.
func Telegram(ctx context.Context, markdown string) ([]Part, error) {
	blocks := parse(ctx, markdown)
	return writer(writeTelegram).split(ctx, withTablesAsText(ctx, blocks, fitsAPhone))
}

func fitsAPhone(t table) bool { return t.width() <= phoneColumns && !t.hasLinks() }

// telegramHTML writes one message, and tallies what counts toward its limits.
type telegramHTML struct {
	shown, entities, urlBytes int
}

func writeTelegram(blocks []block) (Part, bool) {
	var (
		h   telegramHTML
		out strings.Builder
	)
	for i, b := range blocks {
		if i > 0 {
			out.WriteString(h.text(b.gap()))
		}
		// Quotes cannot nest there, so a run of quoted blocks makes one.
		if b.quoted() && (i == 0 || !blocks[i-1].quoted()) {
			h.entities++
			out.WriteString("<blockquote>")
		}
		out.WriteString(h.block(b))
		if b.quoted() && (i == len(blocks)-1 || !blocks[i+1].quoted()) {
			out.WriteString("</blockquote>")
		}
	}
	part := Part{Rich: out.String(), Plain: plain(blocks)}
	return part, h.shown <= telegramLength && Length(part.Plain) <= telegramLength &&
		len(part.Rich) <= telegramBytes && h.entities <= telegramEntities && h.urlBytes <= telegramURLBytes
}

func (h *telegramHTML) block(b block) string {
	switch b.kind {
	case heading:
		return h.inline(b.text.emboldened())
	case rule:
		return h.text(ruleLine)
	case grid:
		return h.tag("pre", "", h.text(b.table.aligned()))
	case listing:
		content := h.text(b.text.String())
		if b.language != "" {
			content = h.tag("code", ` class="language-`+b.language+`"`, content)
		}
		return h.text(strings.TrimLeft(b.bullets(), " ")) + h.tag("pre", "", content)
	default:
		return h.text(b.bullets()) + h.inline(b.text)
	}
}

func (h *telegramHTML) inline(text spans) string {
	// Code combines with no other format there, and a link matters more.
	text = text.restyled(func(old style) style {
		if old&code != 0 && old&linked == 0 {
			return code
		}
		return old &^ code
	})
	return text.write(func(one span) string {
		if one.style == code {
			return h.tag("code", "", h.text(one.text))
		}
		return h.text(one.text)
	}, func(format style, url, inner string) string {
		if format == linked {
			h.urlBytes += len(url)
			return h.tag("a", ` href="`+html.EscapeString(url)+`"`, inner)
		}
		return h.tag(telegramTags[format], "", inner)
	})
}

func (h *telegramHTML) text(text string) string {
	h.shown += Length(text)
	return escapeAngles(text)
}

func (h *telegramHTML) tag(name, attributes, inner string) string {
	h.entities++
	return "<" + name + attributes + ">" + inner + "</" + name + ">"
}

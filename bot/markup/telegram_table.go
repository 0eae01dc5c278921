package markup

import (
	"cmp"
	"context"
	"slices"
	"strings"

	gfm "github.com/yuin/goldmark/extension/ast"
)

// Telegram's limits on a rich message. Of its 500 blocks, the table and its header take one each, and one is spare.
const telegramColumns, telegramRows = 20, 500 - 3

// TelegramWithTables is [Telegram], but each table that a rich message can hold is a part of its own, with
// [Part.Table] set. The words around it stay out, since some of Telegram's apps show nothing of a rich message.
func TelegramWithTables(ctx context.Context, markdown string) (parts []Part, err error) {
	isTable := func(b block) bool {
		return ctx.Err() == nil && b.kind == grid && len(b.table.header) <= telegramColumns && !b.table.isTopHeavy()
	}
	for blocks := parse(ctx, markdown); len(blocks) > 0 && err == nil; {
		var next []Part
		n := slices.IndexFunc(blocks, isTable)
		if n < 0 {
			n = len(blocks)
		}
		if n == 0 {
			n = 1
			next, err = writer(func(b []block) (Part, bool) { return writeTelegramTable(ctx, b) }).split(ctx, blocks[:n])
		} else {
			next, err = writer(writeTelegram).split(ctx, withTablesAsText(ctx, blocks[:n], fitsAPhone))
		}
		parts, blocks = append(parts, next...), blocks[n:]
	}
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	return parts, err
}

// writeTelegramTable takes no more rows than also fit one message as text, so that a refusal loses none.
func writeTelegramTable(ctx context.Context, blocks []block) (Part, bool) {
	part, fits := writeTelegram(withTablesAsText(ctx, blocks, fitsAPhone))
	if len(blocks) != 1 || blocks[0].kind != grid {
		return part, fits
	}
	t := blocks[0].table
	var (
		h   telegramHTML
		out strings.Builder
	)
	for i, cells := range t.allRows() {
		tag := "td"
		if i == 0 {
			tag = "th"
		}
		out.WriteString("<tr>")
		for column, cell := range slices.Concat(cells.inOneLine(), make(row, len(t.header)-len(cells))) {
			// A cell with no text would lose its borders.
			out.WriteString(h.tag(tag, cellAlignments[t.alignments[column]], cmp.Or(h.inline(cell), "&#160;")))
		}
		out.WriteString("</tr>")
	}
	part.Table = "<table bordered striped>" + out.String() + "</table>"
	return part, fits && len(t.rows) <= telegramRows && len(part.Table) <= telegramBytes
}

var cellAlignments = map[gfm.Alignment]string{gfm.AlignLeft: ` align="left"`, gfm.AlignCenter: ` align="center"`, gfm.AlignRight: ` align="right"`}

package markup

import (
	"context"
	"math"
	"slices"
	"strings"

	"github.com/rivo/uniseg"
	gfm "github.com/yuin/goldmark/extension/ast"
)

// table has no more cells in a row than in its header.
type table struct {
	alignments []gfm.Alignment
	header     row
	rows       []row
}

type row []spans

func (t table) allRows() []row { return append([]row{t.header}, t.rows...) }

func (t table) withRows(rows []row) block {
	t.rows = rows
	return block{kind: grid, table: t}
}

// size counts links' addresses too, and stops past limit.
func (r row) size(limit int) (size int) {
	for _, cell := range r {
		for _, one := range cell {
			size += len(one.text) + len(one.url)
		}
		if size++; size > limit {
			break
		}
	}
	return size
}

// inOneLine is for a grid, whose cells cannot hold a line break.
func (r row) inOneLine() row {
	out := make(row, len(r))
	for i, cell := range r {
		out[i] = slices.Clone(cell)
		for j := range cell {
			out[i][j].text = strings.ReplaceAll(cell[j].text, "\n", "; ")
		}
	}
	return out
}

// maxHeader is the size up to which a header is repeated, in each message or each record, however little a row holds.
const maxHeader = 200

// isTopHeavy reports whether repeating the header would multiply the table's size.
func (t table) isTopHeavy() bool {
	header := t.header.size(math.MaxInt)
	return header > maxHeader && header*len(t.rows) > 8*t.withRows(t.rows).size(math.MaxInt)
}

// lines writes the header and each row as a line of cells.
func (t table) lines() block {
	var text spans
	for i, cells := range t.allRows() {
		if i > 0 {
			text = append(text, span{text: "\n"})
		}
		for column, cell := range cells.inOneLine() {
			if column > 0 {
				text = append(text, span{text: " | "})
			}
			text = append(text, cell...)
		}
	}
	return block{text: text.merged()}
}

// withTablesAsText rewrites the tables that cannot be shown as a grid.
func withTablesAsText(ctx context.Context, blocks []block, fits func(table) bool) (out []block) {
	for _, b := range blocks {
		switch {
		case ctx.Err() != nil:
			return nil
		case b.kind == grid && b.table.isTopHeavy():
			out = append(out, b.table.lines())
		case b.kind == grid && !fits(b.table):
			out = append(out, b.table.records(ctx)...)
		default:
			out = append(out, b)
		}
	}
	return out
}

// records writes each row as a paragraph of "column: value" lines, which stays
// readable at any width.
func (t table) records(ctx context.Context) []block {
	header, rows := t.header.inOneLine(), t.rows
	if len(rows) == 0 {
		header, rows = make(row, len(t.header)), []row{t.header}
	}
	blocks := make([]block, len(rows))
	for i, cells := range rows {
		if ctx.Err() != nil {
			return nil
		}
		var text spans
		for column, cell := range cells {
			if len(header[column]) > 0 {
				cell = slices.Concat(header[column], spans{{text: ": "}}, cell)
			}
			if column == 0 {
				text = cell.emboldened()
			} else if len(cell) > 0 {
				text = append(append(text, span{text: "\n"}), cell...)
			}
		}
		blocks[i] = block{text: text.merged()}
	}
	return blocks
}

func (t table) hasLinks() bool {
	return slices.ContainsFunc(t.allRows(), func(cells row) bool {
		return slices.ContainsFunc(slices.Concat(cells...), func(s span) bool { return s.url != "" })
	})
}

const gutter = "  "

// widths measures each column in the cells of a monospace font, where CJK and
// emoji take two and combining marks none.
func (t table) widths() []int {
	widths := make([]int, len(t.header))
	for _, cells := range t.allRows() {
		for i, cell := range cells.inOneLine() {
			widths[i] = max(widths[i], uniseg.StringWidth(cell.String()), 1)
		}
	}
	return widths
}

func (t table) width() int {
	total := -len(gutter)
	for _, width := range t.widths() {
		total += width + len(gutter)
	}
	return total
}

// aligned draws the table for a monospace font.
func (t table) aligned() string {
	widths := t.widths()
	underline := make(row, len(widths))
	for i, width := range widths {
		underline[i] = spans{{text: strings.Repeat("-", width)}}
	}
	var lines []string
	for _, cells := range slices.Insert(t.allRows(), 1, underline) {
		padded := make([]string, len(cells))
		for i, cell := range cells.inOneLine() {
			padded[i] = pad(cell.String(), widths[i], t.alignments[i])
		}
		lines = append(lines, strings.TrimRight(strings.Join(padded, gutter), " "))
	}
	return strings.Join(lines, "\n")
}

func pad(text string, width int, alignment gfm.Alignment) string {
	spare := width - uniseg.StringWidth(text)
	before := map[gfm.Alignment]int{gfm.AlignRight: spare, gfm.AlignCenter: spare / 2}[alignment]
	return strings.Repeat(" ", before) + text + strings.Repeat(" ", spare-before)
}

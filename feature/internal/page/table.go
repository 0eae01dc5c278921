package page

import (
	"strconv"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

const (
	// maxSpan bounds the columns that one cell covers.
	maxSpan = 50
	// maxRepeat is the longest text that is repeated in each place that its cell covers.
	maxRepeat = 100
)

// holdsData tells a table of values from one that lays out a page.
func holdsData(table *html.Node) bool {
	if role := attribute(table, "role"); role == "presentation" || role == "none" {
		return false
	}
	var wide, headed, long bool
	for _, row := range rows(table) {
		cells := cellsOf(row)
		wide = wide || len(cells) > 1
		for _, cell := range cells {
			headed = headed || kind(cell) == atom.Th
			long = long || letters(cell) > 1500
		}
	}
	return wide && (headed || !long && first(table, func(n *html.Node) bool { return kind(n) == atom.Table || kind(n) == atom.Pre }) == nil)
}

func rows(n *html.Node) (found []*html.Node) {
	for child := range n.ChildNodes() {
		switch kind(child) {
		case atom.Tr:
			found = append(found, child)
		case atom.Thead, atom.Tbody, atom.Tfoot:
			found = append(found, rows(child)...)
		}
	}
	return found
}

func cellsOf(row *html.Node) (cells []*html.Node) {
	for child := range row.ChildNodes() {
		if a := kind(child); a == atom.Td || a == atom.Th {
			cells = append(cells, child)
		}
	}
	return cells
}

// column is what the current row has in one column, and for how many more rows.
type column struct {
	text string
	rows int
}

// table makes the first row the header. A cell that spans rows is repeated in each, so that every row stands alone.
func (w *writer) table(table *html.Node) {
	for child := range table.ChildNodes() {
		if kind(child) == atom.Caption {
			w.node(child)
		}
	}
	var lines []string
	var columns []column
	var width, headerWidth int
	room := maxMarkdown - w.out.Len() - w.discarded
	for _, row := range rows(table) {
		columns = w.fill(columns, row, room)
		var line strings.Builder
		for i, c := range columns {
			line.WriteString("| " + c.text + " ")
			if columns[i].rows--; c.rows <= 1 {
				columns[i] = column{}
			}
		}
		if room -= line.Len(); strings.Trim(line.String(), "| ") != "" {
			if width = max(width, len(columns)); lines == nil {
				headerWidth = len(columns)
			}
			lines = append(lines, line.String()+"|")
		} else {
			w.discarded += line.Len()
		}
		if room <= 0 {
			break
		}
	}
	for i, line := range lines {
		if i == 0 {
			w.put(line + strings.Repeat(" |", width-headerWidth))
			w.gap(1)
			line = strings.Repeat("|---", width) + "|"
		}
		w.put(line)
		w.gap(1)
	}
}

// fill puts a row's cells in the columns that no cell from above still covers.
func (w *writer) fill(columns []column, row *html.Node, room int) []column {
	at, used := 0, 0
	for _, cell := range cellsOf(row) {
		content := writer{base: w.base, oneLine: true}
		content.children(cell)
		text := strings.ReplaceAll(content.out.String(), "|", `\|`)
		for i := range min(span(cell, "colspan"), maxSpan) {
			for at < len(columns) && columns[at].rows > 0 {
				at++
			}
			if at == len(columns) {
				columns = append(columns, column{})
			}
			// A heading is over each of its columns, but a value that is repeated would be counted twice.
			if i > 0 && (kind(cell) != atom.Th || len(text) > maxRepeat) {
				text = ""
			}
			columns[at] = column{text, span(cell, "rowspan")}
			if used += len(text) + len("|  "); used > room {
				return columns
			}
		}
	}
	return columns
}

func span(cell *html.Node, direction string) int {
	n, _ := strconv.Atoi(strings.TrimSpace(attribute(cell, direction)))
	return max(n, 1)
}

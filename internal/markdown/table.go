package markdown

import (
	"bytes"
	"regexp"
	"slices"
	"strings"

	"github.com/yuin/goldmark/ast"
	gfm "github.com/yuin/goldmark/extension/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
)

var ruler = regexp.MustCompile(`^\|?\s*:?-+:?\s*(?:\|\s*:?-+:?\s*)*\|?$`)

// tables stands in for goldmark's own, which drops the cells past a row's last column,
// and fills every short row, so that a few kilobytes can make millions of cells.
type tables struct{}

func (tables) Transform(paragraph *ast.Paragraph, reader text.Reader, pc parser.Context) {
	source, lines := reader.Source(), paragraph.Lines()
	for i := 1; i < lines.Len(); i++ {
		alignments := readRuler(trim(lines.At(i), source), source)
		if alignments == nil {
			continue
		}
		header := readRow(lines.At(i-1), alignments, source)
		if len(alignments) > 2*header.ChildCount() {
			continue
		}
		for header.ChildCount() < len(alignments) {
			header.AppendChild(header, gfm.NewTableCell())
		}
		table := gfm.NewTable()
		table.Alignments = alignments
		table.SetPos(lines.At(i - 1).Start)
		table.AppendChild(table, gfm.NewTableHeader(header))
		for _, line := range lines.Sliced(i+1, lines.Len()) {
			pc.(*state).mayStop()
			table.AppendChild(table, readRow(line, alignments, source))
		}
		table.SetAttributeString(tableEnd, trim(lines.At(lines.Len()-1), source).Stop)
		parent := paragraph.Parent()
		parent.InsertAfter(parent, paragraph, table)
		if lines.SetSliced(0, i-1); i == 1 {
			parent.RemoveChild(parent, paragraph)
		}
		return
	}
}

// tableEnd names the attribute that holds where a table ends in the source.
const tableEnd = "end"

// Table is a table's cells as plain text, the header first, and where it lies in the source.
type Table struct {
	Rows   [][]string
	Extent text.Segment
}

// Tables returns all of them, in order.
func (d *Document) Tables() (found []Table) {
	_ = ast.Walk(d.Root, func(node ast.Node, entering bool) (ast.WalkStatus, error) {
		end, isTable := node.AttributeString(tableEnd)
		if !entering || !isTable {
			return ast.WalkContinue, nil
		}
		table := Table{Extent: text.NewSegment(node.Pos(), end.(int))}
		for row := node.FirstChild(); row != nil; row = row.NextSibling() {
			var cells []string
			for cell := row.FirstChild(); cell != nil; cell = cell.NextSibling() {
				cells = append(cells, d.plainText(cell))
			}
			table.Rows = append(table.Rows, cells)
		}
		found = append(found, table)
		return ast.WalkSkipChildren, nil
	})
	return found
}

// plainText spells out the address of a link to the web.
func (d *Document) plainText(cell ast.Node) string {
	var out strings.Builder
	_ = ast.Walk(cell, func(node ast.Node, entering bool) (ast.WalkStatus, error) {
		if entering {
			return ast.WalkContinue, nil
		}
		switch node := node.(type) {
		case *ast.AutoLink:
			out.Write(node.Label(d.Source))
		case *ast.Link:
			if destination := Unescape(node.Destination); FilePath(destination) == "" {
				out.WriteString(" (" + destination + ")")
			}
		default:
			out.WriteString(d.Literal(node))
		}
		return ast.WalkContinue, nil
	})
	return out.String()
}

func trim(segment text.Segment, source []byte) text.Segment {
	segment = segment.TrimLeftSpace(source)
	return segment.TrimRightSpace(source)
}

func readRuler(line text.Segment, source []byte) (alignments []gfm.Alignment) {
	written := line.Value(source)
	if bytes.IndexByte(written, '|') < 0 || !ruler.Match(written) {
		return nil
	}
	for column := range bytes.SplitSeq(bytes.Trim(written, "|"), []byte("|")) {
		column = bytes.TrimSpace(column)
		alignments = append(alignments, map[[2]bool]gfm.Alignment{
			{false, false}: gfm.AlignNone, {true, false}: gfm.AlignLeft, {false, true}: gfm.AlignRight, {true, true}: gfm.AlignCenter,
		}[[2]bool{column[0] == ':', column[len(column)-1] == ':'}])
	}
	return alignments
}

func readRow(line text.Segment, alignments []gfm.Alignment, source []byte) *gfm.TableRow {
	if line = trim(line, source); !line.IsEmpty() && source[line.Start] == '|' {
		line.Start++
	}
	if written := line.Value(source); bytes.HasSuffix(written, []byte("|")) && !bytes.HasSuffix(written, []byte(`\|`)) {
		line.Stop--
	}
	row, start := gfm.NewTableRow(alignments), 0
	for i, end := range append(borders(line.Value(source), len(alignments)-1), line.Len()) {
		cell := gfm.NewTableCell()
		cell.Alignment = alignments[i]
		if content := trim(text.NewSegment(line.Start+start, line.Start+end), source); !content.IsEmpty() {
			cell.Lines().Append(content)
		}
		row.AppendChild(row, cell)
		start = end + 1
	}
	return row
}

// borders finds at most the wanted number of bars between a row's cells. If it has more, those
// in code or with no space around them, as in P(A|B), may be text. Any others stay in the last cell.
func borders(row []byte, wanted int) []int {
	var all, outsideCode, spaced []int
	inCode := false
	for i, c := range row {
		if c == '`' {
			inCode = !inCode
		}
		if c != '|' || i > 0 && row[i-1] == '\\' {
			continue
		}
		if all = append(all, i); inCode {
			continue
		}
		if outsideCode = append(outsideCode, i); i > 0 && row[i-1] == ' ' && i+1 < len(row) && row[i+1] == ' ' {
			spaced = append(spaced, i)
		}
	}
	for _, bars := range [][]int{all, outsideCode, spaced} {
		if len(bars) == wanted {
			return bars
		}
	}
	return slices.Clip(all[:min(len(all), wanted)])
}

// isInCell takes the block whose text is being parsed, which may be a piece of a cell.
func isInCell(block ast.Node) bool {
	return block.Kind() == gfm.KindTableCell || block.Parent().Kind() == gfm.KindTableCell
}

// unescapeBarsInCode drops the backslash that keeps a bar in a cell's code from ending the cell.
func unescapeBarsInCode(cell ast.Node, source []byte) {
	if cell.Kind() != gfm.KindTableCell {
		return
	}
	_ = ast.Walk(cell, func(node ast.Node, entering bool) (ast.WalkStatus, error) {
		if code, ok := node.(*ast.Text); ok && entering && code.IsRaw() {
			for at := bytes.Index(code.Value(source), []byte(`\|`)); at >= 0; at = bytes.Index(code.Value(source), []byte(`\|`)) {
				code.Parent().InsertBefore(code.Parent(), code, ast.NewRawTextSegment(code.Segment.WithStop(code.Segment.Start+at)))
				code.Segment.Start += at + 1
			}
		}
		return ast.WalkContinue, nil
	})
}

package markdown

import (
	"strings"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
)

// goldmark may search a whole paragraph for the partner of each mark in it, which takes
// quadratic time. So a paragraph with many marks is parsed in pieces. A piece ends with the
// first line to end past pieceMarks; within a line, at a space outside all pairs past that;
// and, failing those, wherever it can. A pair that is cut in two shows as it was written.
const (
	marks      = "*_~[]`\n"
	pieceMarks = 256
)

// cutIntoPieces moves a block's lines into children, if they have too many marks.
func cutIntoPieces(leaf ast.Node, source []byte) {
	var (
		pieces      []*text.Segments
		piece       = text.NewSegments()
		count, open int
		// starred is set from a star that follows a space until one that does not.
		starred bool
	)
	for _, line := range leaf.Lines().Sliced(0, leaf.Lines().Len()) {
		for at := line.Start; at < line.Stop; at++ {
			c := source[at]
			between := at == line.Start || c == ' ' && open == 0 && !starred && count >= pieceMarks*3/2
			if count >= pieceMarks && between || count >= 2*pieceMarks && (c == ' ' || c == '[') && source[at-1] != '\\' ||
				count >= 3*pieceMarks && c < 0x80 && source[at-1] != '\\' {
				if at > line.Start {
					piece.Append(line.WithStop(at))
					line = text.NewSegment(at, line.Stop)
				}
				pieces, piece, count, open = append(pieces, piece), text.NewSegments(), 0, 0
			}
			switch {
			case c == '[' || c == '(':
				open++
			case c == ']' || c == ')':
				open = max(open-1, 0)
			case c == '*' && at > 0 && source[at-1] != '*':
				starred = source[at-1] == ' '
			case c == '\\' && at+1 < line.Stop && source[at+1] != '\n':
				at++ // what is escaped has no partner
			}
			if strings.IndexByte(marks, c) >= 0 {
				count++
			}
		}
		piece.Append(line)
	}
	if len(pieces) == 0 {
		return
	}
	for _, lines := range append(pieces, piece) {
		child := ast.NewTextBlock()
		child.SetLines(lines)
		leaf.AppendChild(leaf, child)
	}
	leaf.SetLines(text.NewSegments())
}

// joinPieces replaces a block's pieces, if it has any, with what was parsed in them.
func joinPieces(leaf ast.Node) {
	for piece := leaf.FirstChild(); piece != nil; {
		next := piece.NextSibling()
		if piece.Type() == ast.TypeBlock {
			for piece.HasChildren() {
				leaf.InsertBefore(leaf, piece, piece.FirstChild())
			}
			leaf.RemoveChild(leaf, piece)
		}
		piece = next
	}
}

// parsedBlocks gives goldmark the tree of blocks that is already parsed, as one block that spans the text.
type parsedBlocks struct{}

func (parsedBlocks) Trigger() []byte { return nil }

func (parsedBlocks) Open(_ ast.Node, _ text.Reader, pc parser.Context) (ast.Node, parser.State) {
	return pc.(*state).Root, parser.NoChildren
}

func (parsedBlocks) Continue(ast.Node, text.Reader, parser.Context) parser.State {
	return parser.Continue | parser.NoChildren
}

func (parsedBlocks) Close(ast.Node, text.Reader, parser.Context) {}
func (parsedBlocks) CanInterruptParagraph() bool                 { return false }
func (parsedBlocks) CanAcceptIndentedLine() bool                 { return true }

package markup

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/yuin/goldmark/ast"
	gfm "github.com/yuin/goldmark/extension/ast"

	"deckhand/internal/markdown"
)

const (
	// maxDepth bounds nesting, so that indentation never crowds out the text.
	maxDepth = 8
	// maxHeading is the most that Slack takes in a header block.
	maxHeading = 150
)

// reader flattens a syntax tree into blocks.
type reader struct {
	*markdown.Document
	// Once ctx ends, the rest of the tree is skipped.
	ctx    context.Context
	blocks []block
	within []*container
	tight  bool
}

// parse, like each later stage, leaves work undone once ctx ends. So whoever uses the result asks ctx first.
func parse(ctx context.Context, text string) []block {
	document, err := markdown.ParseContext(ctx, text)
	if err != nil {
		return nil
	}
	return flatten(ctx, document)
}

func flatten(ctx context.Context, document *markdown.Document) []block {
	r := reader{Document: document, ctx: ctx}
	r.readChildren(r.Root)
	return r.blocks
}

func (r *reader) readChildren(parent ast.Node) {
	for child := parent.FirstChild(); child != nil && r.ctx.Err() == nil; child = child.NextSibling() {
		r.read(child)
	}
}

func (r *reader) read(node ast.Node) {
	switch node := node.(type) {
	case *ast.Heading:
		r.readHeading(node)
	case *ast.FencedCodeBlock:
		r.add(block{kind: listing, text: r.verbatim(node), language: string(node.Language(r.Source))})
	case *ast.CodeBlock:
		r.add(block{kind: listing, text: r.verbatim(node)})
	case *ast.Blockquote:
		r.readInside(&container{marker: quoteMarker}, node)
	case *ast.List:
		r.readList(node)
	case *ast.ThematicBreak:
		r.blocks = append(r.blocks, block{kind: rule})
	case *gfm.Table:
		r.blocks = append(r.blocks, block{kind: grid, table: r.readTable(node)})
	default:
		r.add(block{text: r.inline(node)})
	}
}

// add places a block in the open containers. Rules and tables bypass it, as no
// platform can nest them.
func (r *reader) add(b block) {
	if isBlank(b.text.String()) {
		return
	}
	b.within, b.tight, r.tight = slices.Clone(r.within), r.tight, false
	for _, c := range b.within {
		if c.begun {
			b.continued++
		}
		c.begun = true
	}
	r.blocks = append(r.blocks, b)
}

func (r *reader) readHeading(node *ast.Heading) {
	title := r.inline(node)
	if words := title.String(); len(r.within) > 0 || Length(words) > maxHeading || strings.Contains(words, "\n") {
		r.add(block{text: title.emboldened()})
		return
	}
	r.add(block{kind: heading, level: node.Level, text: title})
}

func (r *reader) readList(list *ast.List) {
	uncounted := list.IsOrdered() && !countsUp(list)
	for item := list.FirstChild(); item != nil && r.ctx.Err() == nil; item = item.NextSibling() {
		marker := bulletMarker
		if list.IsOrdered() {
			marker = markdown.Number(item) + string(list.Marker)
		}
		// Only a bullet or a 1 can start a list right under a line of text.
		hugsParent := list.Parent().Kind() == ast.KindListItem && (!list.IsOrdered() || list.Start == 1)
		r.tight = list.IsTight && (item != list.FirstChild() || hugsParent)
		c, start := &container{marker: marker, uncounted: uncounted}, len(r.blocks)
		r.readInside(c, item)
		r.tight = false
		if !c.begun {
			// An item with no text, such as a last "4.", is its marker.
			r.blocks = slices.Insert(r.blocks, start, block{text: spans{{text: marker}}})
		}
	}
}

func countsUp(list *ast.List) bool {
	number := list.Start
	for item := list.FirstChild(); item != nil; item = item.NextSibling() {
		if markdown.Number(item) != strconv.Itoa(number) {
			return false
		}
		number++
	}
	return true
}

func (r *reader) readInside(c *container, node ast.Node) {
	outer := r.within
	if len(outer) < maxDepth {
		r.within = append(slices.Clone(outer), c)
	}
	r.readChildren(node)
	r.within = outer
}

func (r *reader) readTable(node *gfm.Table) table {
	t := table{alignments: node.Alignments}
	for line := node.FirstChild(); line != nil && r.ctx.Err() == nil; line = line.NextSibling() {
		var cells row
		for cell := line.FirstChild(); cell != nil; cell = cell.NextSibling() {
			cells = append(cells, r.inline(cell))
		}
		if line == node.FirstChild() {
			t.header = cells
		} else {
			t.rows = append(t.rows, cells)
		}
	}
	return t
}

func (r *reader) verbatim(node ast.Node) spans {
	return spans{{text: strings.TrimRight(string(node.Lines().Value(r.Source)), "\n")}}
}

package markup

import (
	"bytes"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	gfm "github.com/yuin/goldmark/extension/ast"
	"github.com/yuin/goldmark/text"
)

const (
	// maxDepth bounds nesting, so that indentation never crowds out the text.
	maxDepth = 8
	// maxHeading is the most that Slack takes in a header block.
	maxHeading = 150
)

var (
	gfmParser    = goldmark.New(goldmark.WithExtensions(extension.GFM)).Parser()
	languageName = regexp.MustCompile(`^[\w+#.-]{1,32}$`)
	lineEndings  = strings.NewReplacer("\r\n", "\n", "\r", "\n", "\x00", "\uFFFD")
)

// reader flattens a syntax tree into blocks.
type reader struct {
	source []byte
	blocks []block
	within []*container
	tight  bool
	// targets holds the destination of every link in the document.
	targets map[string]bool
}

func parse(markdown string) []block {
	source := []byte(lineEndings.Replace(strings.ToValidUTF8(markdown, "\uFFFD")))
	root := gfmParser.Parse(text.NewReader(source))
	r := reader{source: source, targets: map[string]bool{}}
	r.noteTargets(root)
	r.readChildren(root)
	return r.blocks
}

func (r *reader) noteTargets(node ast.Node) {
	switch node := node.(type) {
	case *ast.Link:
		r.targets[string(node.Destination)] = true
	case *ast.Image:
		r.targets[string(node.Destination)] = true
	}
	for child := node.FirstChild(); child != nil; child = child.NextSibling() {
		r.noteTargets(child)
	}
}

func (r *reader) readChildren(parent ast.Node) {
	for child := parent.FirstChild(); child != nil; child = child.NextSibling() {
		r.read(child)
	}
}

func (r *reader) read(node ast.Node) {
	switch node := node.(type) {
	case *ast.Heading:
		r.readHeading(node)
	case *ast.FencedCodeBlock:
		r.readFenced(node)
	case *ast.CodeBlock:
		r.add(block{kind: listing, text: r.verbatim(node.Lines())})
	case *ast.HTMLBlock:
		if node.HasClosure() {
			node.Lines().Append(node.ClosureLine)
		}
		r.add(block{text: r.verbatim(node.Lines())})
	case *ast.LinkReferenceDefinition:
		// Unused, it is more likely a remark, such as "[Note]: unchecked".
		if !r.targets[string(node.Destination)] {
			r.add(block{text: r.verbatim(node.Lines())})
		}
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

func (r *reader) readFenced(node *ast.FencedCodeBlock) {
	b := block{kind: listing, text: r.verbatim(node.Lines())}
	if node.Info != nil {
		if info := node.Info.Value(r.source); languageName.Match(info) {
			b.language = string(info)
		} else {
			// The code began on the fence's own line.
			b.text = spans{{text: strings.TrimRight(string(info)+"\n"+b.text.String(), "\n")}}
		}
	}
	r.add(b)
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
	number := list.Start
	for item := list.FirstChild(); item != nil; item = item.NextSibling() {
		marker := bulletMarker
		if list.IsOrdered() {
			marker = strconv.Itoa(number) + "."
		}
		// Only a bullet or a 1 can start a list right under a line of text.
		hugsParent := list.Parent().Kind() == ast.KindListItem && (!list.IsOrdered() || number == 1)
		r.tight = list.IsTight && (item != list.FirstChild() || hugsParent)
		c, start := &container{marker: marker}, len(r.blocks)
		r.readInside(c, item)
		r.tight = false
		if !c.begun {
			// An item with no text, such as the whole answer "42.", is its marker.
			r.blocks = slices.Insert(r.blocks, start, block{text: spans{{text: marker}}})
		}
		number++
	}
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
	for line := node.FirstChild(); line != nil; line = line.NextSibling() {
		var cells row
		for cell := line.FirstChild(); cell != nil; cell = cell.NextSibling() {
			content := r.inline(cell)
			if cell == line.LastChild() {
				content = append(content, r.overflow(cell)...).merged()
			}
			for i := range content {
				content[i].text = strings.ReplaceAll(content[i].text, "\n", " ")
			}
			cells = append(cells, content)
		}
		if line == node.FirstChild() {
			t.header = cells
		} else {
			t.rows = append(t.rows, cells)
		}
	}
	return t
}

// overflow recovers what follows a row's last column, which Markdown discards.
func (r *reader) overflow(cell ast.Node) spans {
	if cell.Lines().Len() == 0 {
		return nil
	}
	rest, _, _ := bytes.Cut(r.source[cell.Lines().At(0).Stop:], []byte("\n"))
	return spans{{text: strings.TrimRight(string(rest), "| \t")}}
}

func (r *reader) verbatim(lines *text.Segments) spans {
	return spans{{text: strings.TrimRight(string(lines.Value(r.source)), "\n")}}
}

// Package markdown is the one reading of an answer's Markdown, for the chats, the terminal,
// the task page and notebooks. It departs from CommonMark where that would lose part of a
// value, such as the stars of 12*30*5; docs/formatting.md lists the rules.
//
// The sandbox's document writers follow the same rules, in deckhand/deliver/markdown_rules.py.
// Both are tested on image/tests/markdown_cases.json.
package markdown

import (
	"bufio"
	"html"
	"strings"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/renderer"
	goldmarkhtml "github.com/yuin/goldmark/renderer/html"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
)

// Document is parsed Markdown. Its tree has goldmark's own nodes, with no HTML and no
// definitions among them. A table's row may have fewer cells than its header.
type Document struct {
	Root ast.Node
	// Source is the text that the nodes point into: valid UTF-8, with "\n" ending its lines.
	Source []byte
	// Links lists the links and images that are written in brackets, in the order in which they end.
	Links []Link
}

var (
	// Blocks and their contents are parsed apart, so that long contents can be cut up in between.
	blockParser = parser.NewParser(
		parser.WithBlockParsers(blockParsers()...),
		parser.WithParagraphTransformers(util.Prioritized(definitions{}, 100), util.Prioritized(tables{}, 200)),
	)
	inlineParser = parser.NewParser(
		parser.WithBlockParsers(util.Prioritized(parsedBlocks{}, 0)),
		parser.WithInlineParsers(stoppable(
			util.Prioritized(parser.NewCodeSpanParser(), 100),
			util.Prioritized(links{parser.NewLinkParser()}, 200),
			util.Prioritized(parser.NewAutoLinkParser(), 300),
			util.Prioritized(cellTags{}, 400),
			util.Prioritized(emphasis{}, 500),
			util.Prioritized(formulas{}, 600),
			util.Prioritized(backslashes{}, 700),
			util.Prioritized(extension.NewLinkifyParser(), 800),
		)...),
	)
	lineEndings = strings.NewReplacer("\r\n", "\n", "\r", "\n", "\x00", "\uFFFD")
)

// state is what the parsers share while they read one document.
type state struct {
	parser.Context
	*Document
	backslashRun
	// used holds the definitions, such as "[1]: https://example.com", that a link has used.
	used map[string]bool
	// allowance is how many more bytes they may add. Otherwise one long address, cited all over, would multiply the text.
	allowance int
	// mayStop does not return if the caller has given up.
	mayStop func()
}

// Parse takes time and memory in step with the text's length, whatever the text.
func Parse(markdown string) *Document { return parse(markdown, func() {}) }

func parse(markdown string, mayStop func()) *Document {
	mayStop()
	d := &Document{Source: []byte(clean(markdown))}
	s := &state{Context: parser.NewContext(), Document: d, used: map[string]bool{}, allowance: 100_000 + 2*len(d.Source), mayStop: mayStop}
	d.Root = blockParser.Parse(stoppableLines{text.NewReader(d.Source), mayStop}, parser.WithContext(s))
	leaves := leavesOf(d.Root)
	for _, leaf := range leaves {
		mayStop()
		leaf.RemoveChildren(leaf) // the lines as bare text
		if leaf.IsRaw() {
			keepFirstLine(leaf, d.Source)
			continue
		}
		readTickBox(leaf, d.Source)
		cutIntoPieces(leaf, d.Source)
	}
	inlineParser.Parse(text.NewReader(d.Source), parser.WithContext(s))
	for _, leaf := range leaves {
		mayStop()
		joinPieces(leaf)
		s.showIfUnused(leaf)
		keepLastBackslashes(leaf, d.Source)
		unescapeBarsInCode(leaf, d.Source)
	}
	return d
}

func clean(text string) string { return lineEndings.Replace(strings.ToValidUTF8(text, "\uFFFD")) }

// leavesOf returns the blocks that hold text, not other blocks.
func leavesOf(root ast.Node) (leaves []ast.Node) {
	_ = ast.Walk(root, func(node ast.Node, entering bool) (ast.WalkStatus, error) {
		if entering && (node.Lines().Len() > 0 || node.IsRaw()) {
			leaves = append(leaves, node)
			return ast.WalkSkipChildren, nil
		}
		return ast.WalkContinue, nil
	})
	return leaves
}

// Literal returns what a text or string node shows, with any line break that ends it.
func (d *Document) Literal(node ast.Node) string {
	switch node := node.(type) {
	case *ast.String:
		return string(node.Value)
	case *ast.Text:
		if node.IsRaw() { // it is code
			return strings.ReplaceAll(string(node.Value(d.Source)), "\n", " ")
		}
		if node.SoftLineBreak() || node.HardLineBreak() {
			return Unescape(node.Value(d.Source)) + "\n"
		}
		return Unescape(node.Value(d.Source))
	}
	return ""
}

// Unescape resolves backslashes and entities, as in a link's destination.
func Unescape(source []byte) string {
	if !strings.ContainsAny(string(source), `\&`) {
		return string(source)
	}
	// goldmark does both in one pass only on its way to HTML.
	var escaped strings.Builder
	buffer := bufio.NewWriterSize(&escaped, len(source)+1)
	goldmarkhtml.DefaultWriter.Write(buffer, source)
	_ = buffer.Flush() // a strings.Builder cannot fail
	return clean(html.UnescapeString(escaped.String()))
}

// NewHTMLRenderer writes a document's tree as HTML. The caller's own functions come before goldmark's.
func NewHTMLRenderer(own renderer.NodeRenderer) renderer.Renderer {
	return renderer.NewRenderer(renderer.WithNodeRenderers(
		util.Prioritized(own, 0),
		util.Prioritized(extension.NewTableHTMLRenderer(extension.WithTableCellAlignMethod(extension.TableCellAlignAttribute)), 1),
		util.Prioritized(extension.NewStrikethroughHTMLRenderer(), 1),
		util.Prioritized(goldmarkhtml.NewRenderer(goldmarkhtml.WithHardWraps()), 2),
	))
}

// literal makes a node of text in which nothing is markup.
func literal(text string) ast.Node {
	node := ast.NewString([]byte(text))
	node.SetRaw(true)
	return node
}

func lineBreak() ast.Node {
	node := ast.NewText()
	node.SetHardLineBreak(true)
	return node
}

// literalLines adds all lines of the text but the last to parent, and returns the last, as an inline parser must.
func literalLines(parent ast.Node, text string) ast.Node {
	lines := strings.Split(text, "\n")
	for _, line := range lines[:len(lines)-1] {
		parent.AppendChild(parent, literal(line))
		parent.AppendChild(parent, lineBreak())
	}
	return literal(lines[len(lines)-1])
}

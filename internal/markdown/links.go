package markdown

import (
	"bytes"
	"net/url"
	"regexp"
	"strings"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
)

const (
	// maxFileTarget bounds a destination with spaces in it.
	maxFileTarget = 1000
	// maxDefinitions bounds the lines of a paragraph in which goldmark looks for definitions, in quadratic time.
	maxDefinitions   = 500
	extensionPattern = `\.(?:[A-Za-z][A-Za-z0-9]{0,9}|7z)`
)

var (
	// address tells a link's destination from the arguments in handlers[0](5).
	address    = regexp.MustCompile(`^(?:<|#|\.{0,2}/|[A-Za-z][A-Za-z0-9+.-]+:|\S*\pL{2}/|\S*` + extensionPattern + `(?:$|[\s#?:/]))`)
	spacedFile = regexp.MustCompile(`^([^<"]* [^"]*` + extensionPattern + `)(?: +"[^"]*")?$`)

	fileScheme = regexp.MustCompile(`^(?:sandbox|file|attachment):(?://)?`)
	elsewhere  = regexp.MustCompile(`^(?:[A-Za-z][A-Za-z0-9+.-]*:|#|//|www\.|[a-z0-9-]+(?:\.[a-z0-9-]+)*\.[a-z]{2,}/)`)
	// likeAFile has an extension, or a folder that no website's path would start with.
	likeAFile = regexp.MustCompile(`\.[^/]*$|^(?:\.|outputs|/workspace)/.`)
)

// Link is a link or an image, and where it lies in the source.
type Link struct {
	Destination string
	Whole       text.Segment
	Label       text.Segment
}

// FilePath returns the path in the sandbox that a destination stands for, or "" if it leads elsewhere.
func FilePath(destination string) string {
	name := fileScheme.ReplaceAllString(destination, "")
	if name == destination && (elsewhere.MatchString(name) || !likeAFile.MatchString(name)) {
		return ""
	}
	if unescaped, err := url.PathUnescape(name); err == nil {
		name = unescaped
	}
	return strings.ReplaceAll(name, "\x00", "")
}

// links is goldmark's parser, with other ideas of what a destination is.
type links struct{ parser.InlineParser }

func (l links) Parse(parent ast.Node, block text.Reader, pc parser.Context) ast.Node {
	line, segment := block.PeekLine()
	if line[0] != ']' {
		return l.InlineParser.Parse(parent, block, pc)
	}
	var node ast.Node
	target, closed := inParentheses(line[1:])
	trimmed := bytes.TrimSpace(target)
	if !closed || !pc.IsInLinkLabel() {
		node = l.InlineParser.Parse(parent, block, pc)
	} else if file := spacedFile.FindSubmatch(trimmed); file != nil {
		if node = l.InlineParser.Parse(parent, labelOnly{block}, leadingTo{pc, file[1]}); node != nil {
			block.Advance(len(target) + len("()"))
		}
	} else if address.Match(trimmed) {
		node = l.InlineParser.Parse(parent, block, pc)
	} else {
		node = l.InlineParser.Parse(parent, labelOnly{block}, pc)
	}
	if node != nil {
		_, end := block.Position()
		pc.(*state).noteLink(node, segment.Start, end.Start)
	}
	return node
}

func (l links) CloseBlock(parent ast.Node, block text.Reader, pc parser.Context) {
	l.InlineParser.(parser.CloseBlocker).CloseBlock(parent, block, pc)
}

func (s *state) noteLink(node ast.Node, labelEnd, end int) {
	link := Link{Whole: text.NewSegment(node.Pos(), max(end, labelEnd+1))}
	switch node := node.(type) {
	case *ast.Link:
		link.Destination, link.Label = Unescape(node.Destination), text.NewSegment(node.Pos()+len("["), labelEnd)
	case *ast.Image:
		link.Destination, link.Label = Unescape(node.Destination), text.NewSegment(node.Pos()+len("!["), labelEnd)
	}
	s.Links = append(s.Links, link)
}

// inParentheses returns what is inside the pair that starts a line.
func inParentheses(line []byte) (inside []byte, closed bool) {
	depth := 0
	for i, c := range line[:min(len(line), maxFileTarget)] {
		switch c {
		case '(':
			depth++
		case ')':
			depth--
		}
		if depth <= 0 {
			return line[min(i, 1):i], i > 0
		}
	}
	return nil, false
}

// labelOnly hides what follows a label, so that goldmark looks the label up as a reference.
type labelOnly struct{ text.Reader }

func (labelOnly) Peek() byte { return ' ' }

// leadingTo answers that look-up with one destination.
type leadingTo struct {
	parser.Context
	destination []byte
}

func (l leadingTo) Reference(label string) (parser.Reference, bool) {
	return parser.NewReference([]byte(label), l.destination, nil), true
}

// Reference implements [parser.Context].
func (s *state) Reference(label string) (parser.Reference, bool) {
	found, ok := s.Context.Reference(label)
	if !ok || s.allowance < 0 {
		return nil, false
	}
	if s.allowance -= len(found.Destination()) + len(found.Title()); !address.Match(found.Destination()) {
		return nil, false
	}
	s.used[label+" "+string(found.Destination())] = true
	return found, true
}

// showIfUnused makes text of a definition that nothing uses, which is more likely a remark, such as "[Total]: 5".
func (s *state) showIfUnused(leaf ast.Node) {
	definition, ok := leaf.(*ast.LinkReferenceDefinition)
	if !ok {
		return
	}
	if !s.used[util.ToLinkReference(definition.Label)+" "+string(definition.Destination)] {
		remark := ast.NewParagraph()
		remark.AppendChild(remark, literalLines(remark, string(definition.Lines().Value(s.Source))))
		leaf.Parent().InsertBefore(leaf.Parent(), leaf, remark)
	}
	leaf.Parent().RemoveChild(leaf.Parent(), leaf)
}

type definitions struct{}

func (definitions) Transform(node *ast.Paragraph, reader text.Reader, pc parser.Context) {
	if node.Lines().Len() <= maxDefinitions {
		parser.LinkReferenceParagraphTransformer.Transform(node, reader, pc)
	}
}

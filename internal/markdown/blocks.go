package markdown

import (
	"bytes"
	"regexp"
	"slices"
	"unicode"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
)

const (
	// maxNesting bounds the blocks around a block, of which a list makes two. Deeper markers are text.
	maxNesting = 20
	// nearby is how many lines away a sum's other signs are looked for.
	nearby = 12
)

var (
	// signedFigure is a line of a sum, such as "- 70" or "+ 25 in refunds".
	signedFigure = regexp.MustCompile(`^(?:[-*] +\(?\p{Sc}?\d[\d\p{Sc} .,%()*/+=×÷-]*$|\+ +\(?\p{Sc}?\d)`)
	// comparison is a line such as "> 5 days" or ">= 3", or Python's prompt. "> 1. " is a list in a quote.
	comparison = regexp.MustCompile(`^>(?:=|>> | ?-?\p{Sc}?\d+(?:$|[^\d.)]|[.)]\S))`)
	// notAMarker is a schedule for cron, or a number whose zeros a list would drop.
	notAMarker = regexp.MustCompile(`^(?:\* \* |0\d)`)
	onlyMarker = regexp.MustCompile(`^(?:[-+*]|\d+[.)])$`)
	itemNumber = regexp.MustCompile(`^ *(\d+)`)
	tickBox    = regexp.MustCompile(`^\[([ xX])\] +\S`)
	language   = regexp.MustCompile(`^[A-Za-z][\w+#.-]{0,31}$`)
)

// blockParsers has none for HTML, which therefore stays text.
func blockParsers() []util.PrioritizedValue {
	return []util.PrioritizedValue{
		util.Prioritized(unless{parser.NewSetextHeadingParser(), isNoUnderline}, 100),
		util.Prioritized(unless{parser.NewThematicBreakParser(), func(l line) bool { return string(l.text) == "* * * * *" }}, 200),
		util.Prioritized(unless{parser.NewListParser(), isNoList}, 300),
		util.Prioritized(numberedItems{parser.NewListItemParser()}, 400),
		util.Prioritized(parser.NewCodeBlockParser(), 500),
		util.Prioritized(unless{parser.NewATXHeadingParser(), func(l line) bool { return bytes.HasPrefix(l.text, []byte("# of ")) }}, 600),
		util.Prioritized(parser.NewFencedCodeBlockParser(), 700),
		util.Prioritized(unless{parser.NewBlockquoteParser(), func(l line) bool { return l.isTooDeep() || comparison.Match(l.text) }}, 800),
		util.Prioritized(formulaLines{parser.NewParagraphParser()}, 900),
		util.Prioritized(parser.NewParagraphParser(), 1000),
	}
}

// line is where a block may open.
type line struct {
	// text is the rest of the line, trimmed. before and after are the source around the whole line.
	text, before, after []byte
	// indent is all of the line that comes before text.
	indent       []byte
	parent, last ast.Node
	source       []byte
}

func lineAt(parent ast.Node, reader text.Reader, pc parser.Context) line {
	_, segment := reader.PeekLine()
	source, trimmed := reader.Source(), segment.TrimLeftSpace(reader.Source())
	start := bytes.LastIndexByte(source[:segment.Start], '\n') + 1
	return line{
		text: bytes.TrimSpace(source[segment.Start:segment.Stop]), indent: source[start:trimmed.Start],
		before: source[:start], after: source[segment.Stop:], parent: parent, last: pc.LastOpenedBlock().Node, source: source,
	}
}

func (l line) isTooDeep() bool {
	depth := 0
	for node := l.parent; node != nil; node = node.Parent() {
		depth++
	}
	return depth > maxNesting
}

// neighbours returns the nearby lines up to a blank one, either way.
func (l line) neighbours() (lines [][]byte) {
	for rest := l.before; len(rest) > 0 && len(lines) < nearby; {
		start := bytes.LastIndexByte(rest[:len(rest)-1], '\n') + 1
		if util.IsBlank(rest[start:]) {
			break
		}
		lines, rest = append(lines, rest[start:]), rest[:start]
	}
	above := len(lines)
	for next := range bytes.Lines(l.after) {
		if util.IsBlank(next) || len(lines) == above+nearby {
			break
		}
		lines = append(lines, next)
	}
	return lines
}

// unless is a block parser that leaves some lines as text.
type unless struct {
	parser.BlockParser
	isText func(line) bool
}

func (u unless) Open(parent ast.Node, reader text.Reader, pc parser.Context) (ast.Node, parser.State) {
	// A list that has chosen to go on must get its item.
	if parent.Kind() != ast.KindList && u.isText(lineAt(parent, reader, pc)) {
		return nil, parser.NoChildren
	}
	return u.BlockParser.Open(parent, reader, pc)
}

// isNoUnderline tells a sign on a line of its own, or the line under a sum, from a heading's underline.
func isNoUnderline(l line) bool {
	if len(l.text) < 3 || l.last == nil || l.last.Lines().Len() != 1 {
		return true
	}
	title := l.last.Lines().At(0)
	return !bytes.ContainsFunc(title.Value(l.source), unicode.IsLetter)
}

func isNoList(l line) bool {
	if l.isTooDeep() || signedFigure.Match(l.text) || notAMarker.Match(l.text) {
		return true
	}
	if onlyMarker.Match(l.text) {
		return !bytes.HasPrefix(l.after, slices.Concat(l.indent, []byte("  ")))
	}
	// Beside an equals sign or its opposite, a plus or a minus means something.
	telling := map[string][]string{"- ": {"= ", "+ "}, "+ ": {"= ", "- "}, "* ": {"= "}}[string(l.text[:min(len(l.text), 2)])]
	return telling != nil && slices.ContainsFunc(l.neighbours(), func(other []byte) bool {
		other, aligned := bytes.CutPrefix(other, l.indent)
		return aligned && slices.Contains(telling, string(other[:min(len(other), 2)]))
	})
}

// numberedItems notes the number that an item is written with, where Markdown would count on from the first.
type numberedItems struct{ parser.BlockParser }

func (p numberedItems) Open(parent ast.Node, reader text.Reader, pc parser.Context) (ast.Node, parser.State) {
	line, _ := reader.PeekLine()
	item, next := p.BlockParser.Open(parent, reader, pc)
	if item != nil && parent.(*ast.List).IsOrdered() {
		item.SetAttributeString("value", itemNumber.FindSubmatch(line)[1])
	}
	return item, next
}

// Number returns the number of an item of an ordered list, as it was written.
func Number(item ast.Node) string {
	value, _ := item.AttributeString("value")
	digits, _ := value.([]byte)
	return string(digits)
}

// readTickBox draws the box that starts an item of a to-do list.
func readTickBox(leaf ast.Node, source []byte) {
	if leaf.Parent().Kind() != ast.KindListItem || leaf.PreviousSibling() != nil {
		return
	}
	first := leaf.Lines().At(0)
	if box := tickBox.FindSubmatch(source[first.Start:first.Stop]); box != nil {
		drawn := "☑"
		if box[1][0] == ' ' {
			drawn = "☐"
		}
		leaf.AppendChild(leaf, literal(drawn))
		leaf.Lines().Set(0, first.WithStart(first.Start+len("[x]")))
	}
}

// keepFirstLine moves code that began on a fence's own line into the listing.
func keepFirstLine(leaf ast.Node, source []byte) {
	if fence, ok := leaf.(*ast.FencedCodeBlock); ok && fence.Info != nil && !language.Match(fence.Info.Value(source)) {
		first, lines := fence.Info.Segment, text.NewSegments()
		rest, _, _ := bytes.Cut(source[first.Stop:], []byte("\n"))
		first.Stop = min(first.Stop+len(rest)+1, len(source))
		lines.Append(first)
		lines.AppendAll(fence.Lines().Sliced(0, fence.Lines().Len()))
		fence.SetLines(lines)
		fence.Info = nil
	}
}

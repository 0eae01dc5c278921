package markdown

import (
	"bytes"
	"regexp"
	"strings"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
)

// maxElement bounds the search for a tag's partner.
const maxElement = 2000

var (
	tag    = regexp.MustCompile(`^(?i)<(/?)(br|b|strong|i|em|u|code|small|mark|span|font|p|div|ul|ol|li)(?: +[a-z-]+=(?:"[^"<]*"|'[^'<]*'))* */?>`)
	script = regexp.MustCompile(`^(?i)<su([bp])>([^<]+)</su[bp]>`)
)

// cellTags reads the HTML with which a table's cell gets lines and lists, having no other way.
// A tag with no partner is text, as in List<b>, and so is all HTML outside a table.
type cellTags struct{}

func (cellTags) Trigger() []byte { return []byte{'<'} }

func (cellTags) Parse(parent ast.Node, block text.Reader, _ parser.Context) ast.Node {
	if !isInCell(parent) {
		return nil
	}
	line, segment := block.PeekLine()
	line = line[:min(len(line), maxElement)]
	if raised := script.FindSubmatch(line); raised != nil {
		block.Advance(len(raised[0]))
		return literal(map[string]string{"b": "_", "p": "^"}[strings.ToLower(string(raised[1]))] + operand(Unescape(raised[2])))
	}
	found := tag.FindSubmatch(line)
	if found == nil {
		return nil
	}
	before := block.Source()[max(parent.Lines().At(0).Start, segment.Start-maxElement):segment.Start]
	after, name, closing := line[len(found[0]):], strings.ToLower(string(found[2])), len(found[1]) > 0
	switch {
	case name == "br" && len(before)+len(after) == 0,
		name != "br" && closing && !bytes.Contains(before, append([]byte("<"), found[2]...)),
		name != "br" && !closing && !bytes.Contains(after, []byte("</"+string(found[2])+">")):
		return nil
	}
	block.Advance(len(found[0]))
	shown := ""
	switch name {
	case "br":
		return lineBreak()
	case "li", "p", "div":
		if !closing && showsText(parent) || closing && len(after) > 0 && after[0] != '<' && !bytes.HasPrefix(after, []byte(" <")) {
			shown = "\n"
		}
		if name == "li" && !closing {
			shown += "• "
		}
	case "ul", "ol":
		if closing && len(after) > 0 && after[0] != '<' {
			shown = "\n"
		}
	}
	return literalLines(parent, shown)
}

// showsText reports whether anything but a few tags has been parsed in a block.
func showsText(block ast.Node) bool {
	const few = 8
	for node := block.LastChild(); node != nil; node = node.PreviousSibling() {
		if dropped, ok := node.(*ast.String); !ok || len(dropped.Value) > 0 || block.ChildCount() > few {
			return true
		}
	}
	return false
}

package markdown

import (
	"bytes"
	"regexp"
	"strings"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
)

// drive is what comes before the first backslash of a path on Windows.
var drive = regexp.MustCompile(`(?:^|[^\pL\pN\\])[A-Za-z]:$`)

// unescaped is what a writer who escapes would not have left in a word: the [0-9] of a pattern, or the name in src\__init__.py.
var unescaped = regexp.MustCompile(`\[(?:0-9|a-z|A-Z)+]|\\__\pL`)

func endsInDrive(before []byte) bool { return drive.Match(before[max(len(before)-6, 0):]) }

// backslashes keeps those of a path or a pattern. A word with a backslash that escapes
// nothing, as in \d+\.\d+, was not written with Markdown's escapes in mind, so it has none.
type backslashes struct{}

// backslashRun is the stretch of source whose backslashes were last judged.
type backslashRun struct {
	judgedFrom, judgedTo int
	areText              bool
}

func (backslashes) Trigger() []byte { return []byte{'\\'} }

func (backslashes) Parse(parent ast.Node, block text.Reader, pc parser.Context) ast.Node {
	line, segment := block.PeekLine()
	s := pc.(*state)
	if segment.Start < s.judgedFrom || segment.Start >= s.judgedTo {
		length, areText := judgeBackslashes(s.Source[:segment.Start], line)
		s.backslashRun = backslashRun{segment.Start, segment.Start + length, areText}
	}
	if len(line) > 1 && (line[1] == '|' && isInCell(parent) || !s.areText && isEscape(s.Source[:segment.Start], line)) {
		block.Advance(2)
		return literal(string(line[1:2]))
	}
	block.Advance(1)
	return literal(`\`)
}

// judgeBackslashes looks at a line from a word's first backslash on.
func judgeBackslashes(before, line []byte) (length int, areText bool) {
	if endsInDrive(before) && (len(line) == 1 || !among(rune(line[1]), "\\`[]<>#|~&!")) {
		return len(line), true // a path may have spaces
	}
	for ; length < len(line) && !util.IsSpace(line[length]); length++ {
		if line[length] != '\\' || length+1 == len(line) || util.IsSpace(line[length+1]) {
			continue
		}
		if util.IsPunct(line[length+1]) {
			length++
		} else {
			areText = true
		}
	}
	return length, areText || unescaped.Match(line[:length])
}

// isEscape holds that a full stop needs one only after a number, so that ..\.env keeps its backslash.
func isEscape(before, line []byte) bool {
	return util.IsPunct(line[1]) && (line[1] != '.' || len(before) > 0 && util.IsNumeric(before[len(before)-1]))
}

// keepLastBackslashes restores the one that ends a path at the end of a line, which goldmark takes for a line break.
func keepLastBackslashes(parent ast.Node, source []byte) {
	for node := parent.FirstChild(); node != nil; node = node.NextSibling() {
		keepLastBackslashes(node, source)
		if last, ok := node.(*ast.Text); ok && last.HardLineBreak() && last.Segment.Stop > 0 && source[last.Segment.Stop] == '\\' {
			before := source[:last.Segment.Stop]
			if line := before[bytes.LastIndexByte(before, '\n')+1:]; bytes.IndexByte(line, '\\') >= 0 || endsInDrive(line) {
				last.Segment.Stop++
			}
		}
	}
}

// Escape makes text stand for itself inside a line of Markdown.
func Escape(text string) string {
	mayBeFormula := strings.ContainsAny(text, `\^={`) || strings.Contains(text, "[ ") || strings.Contains(text, "$$")
	var out strings.Builder
	for i, r := range text {
		switch {
		case r == '\n' || r == '\r':
			r = ' '
		case r == ']' && mayBeFormula: // \] would end one
			out.WriteString("&#93;")
			continue
		case among(r, "\\`*_[]<>#|~&!"), r == '$' && mayBeFormula,
			r == ':' && i+1 < len(text) && among(rune(text[i+1]), "*_$"): // C:\* would be a path
			out.WriteByte('\\')
		}
		out.WriteRune(r)
	}
	return out.String()
}

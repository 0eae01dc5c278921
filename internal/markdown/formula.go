package markdown

import (
	"bytes"
	"regexp"
	"strings"
	"unicode/utf8"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
)

// maxFormula bounds the search for a formula's end.
const maxFormula = 4000

var (
	closers = map[string]string{`\(`: `\)`, `\[`: `\]`, "$$": "$$", "$": "$"}

	commandName = regexp.MustCompile(`\\([A-Za-z]+)`)
	longWord    = regexp.MustCompile(`\pL{3}`)
	onlyWords   = regexp.MustCompile(`^[\pL ,.]*$`)
	// expression starts as one does, and has an operator.
	expression = regexp.MustCompile(`(?s)^\s*[\pL\pN(|-].*[-+*/=<>^_]`)
	power      = regexp.MustCompile(`[\pL\pN)]\^[\pL\pN{]|_\{`)
	// characterClass marks a regular expression, as in \(\d{3}\).
	characterClass = regexp.MustCompile(`\\[dswDSW](?:[^A-Za-z]|$)|\[(?:0-9|a-z|A-Z)+]`)
)

// formulas turns LaTeX into text that reads the same without a typesetter.
type formulas struct{}

func (formulas) Trigger() []byte { return []byte{'\\', '$'} }

func (formulas) Parse(parent ast.Node, block text.Reader, _ parser.Context) ast.Node {
	line, _ := block.PeekLine()
	opener := string(line[:min(len(line), 2)])
	if line[0] == '$' && opener != "$$" {
		opener = "$"
	}
	closer, opens := closers[opener]
	if before := block.PrecendingCharacter(); !opens || before == '$' || before == '\\' || opener == "$" && isOperand(before) {
		return nil
	}
	block.Advance(len(opener))
	var content []byte
	for {
		if line, _ = block.PeekLine(); line == nil || len(content) >= maxFormula {
			return nil
		}
		at := nextDelimiter(line[:min(len(line), maxFormula)], opener, closer)
		if at < 0 {
			if len(line) > maxFormula || opener == "$" {
				return nil
			}
			content = append(content, line...)
			block.AdvanceLine()
			continue
		}
		rest, closed := bytes.CutPrefix(line[at:], []byte(closer))
		after, _ := utf8.DecodeRune(rest)
		if content = append(content, line[:at]...); !closed || !isFormula(opener, string(content), after) {
			return nil
		}
		block.Advance(at + len(closer))
		if isInCell(parent) {
			content = bytes.ReplaceAll(content, []byte(`\|`), []byte("|"))
		}
		return literalLines(parent, readable(string(content)))
	}
}

// nextDelimiter stops at another opener too, so that no text is searched twice.
func nextDelimiter(source []byte, opener, closer string) int {
	for i := 0; i < len(source); i++ {
		if c := source[i]; c != '\\' && c != '$' {
			continue
		}
		if bytes.HasPrefix(source[i:], []byte(opener)) || bytes.HasPrefix(source[i:], []byte(closer)) {
			return i
		}
		if source[i] == '\\' {
			i++
		}
	}
	return -1
}

// isFormula tells one from prices, and from brackets that are merely escaped.
func isFormula(opener, content string, after rune) bool {
	trimmed := strings.TrimSpace(content)
	if trimmed == "" || opener[0] == '$' && (after == '$' || isWord(after) && !isUnspaced(after)) {
		return false
	}
	isLaTeX := power.MatchString(content)
	for _, name := range commandName.FindAllStringSubmatch(content, -1) {
		isLaTeX = isLaTeX || isCommand(name[1])
	}
	if !isLaTeX && characterClass.MatchString(content) {
		return false
	}
	switch opener {
	case "$":
		return isLaTeX && trimmed == content
	case "$$":
		return isLaTeX || content[0] == '\n' || expression.MatchString(content) && (trimmed == content || !longWord.MatchString(content))
	case `\[`:
		return isLaTeX || util.IsSpace(content[0]) || strings.Contains(content, "=")
	}
	return !onlyWords.MatchString(content) || !longWord.MatchString(content) || trimmed != content
}

// formulaLines keeps the lines of a displayed formula in one paragraph, though they look like a list or a heading.
type formulaLines struct{ parser.BlockParser }

// formulaEnd holds where the formula that is open ends in the source.
var formulaEnd = parser.NewContextKey()

func (formulaLines) CanInterruptParagraph() bool { return true }

func (formulaLines) Open(_ ast.Node, reader text.Reader, pc parser.Context) (ast.Node, parser.State) {
	_, segment := reader.PeekLine()
	source := reader.Source()
	segment = text.NewSegment(trim(segment, source).Start, segment.Stop)
	line := bytes.TrimSpace(segment.Value(source))
	opener, start := string(line[:min(len(line), 2)]), segment.Start+2
	if opener != "$$" && opener != `\[` {
		if !bytes.HasSuffix(line, []byte(` \[`)) {
			return nil, parser.NoChildren
		}
		opener, start = `\[`, segment.Start+len(line)
	}
	rest := source[start:min(start+maxFormula, len(source))]
	at := nextDelimiter(rest, opener, closers[opener])
	if at < 0 || start+at < segment.Stop || !bytes.HasPrefix(rest[at:], []byte(closers[opener])) || bytes.Contains(rest[:at], []byte("```")) {
		return nil, parser.NoChildren
	}
	if after, _ := utf8.DecodeRune(rest[at+2:]); !isFormula(opener, string(rest[:at]), after) {
		return nil, parser.NoChildren
	}
	pc.Set(formulaEnd, start+at)
	node := ast.NewTextBlock() // goldmark would let a list interrupt a paragraph
	node.Lines().Append(segment)
	reader.AdvanceToEOL()
	return node, parser.NoChildren
}

func (formulaLines) Continue(node ast.Node, reader text.Reader, pc parser.Context) parser.State {
	line, segment := reader.PeekLine()
	if segment.Start > pc.Get(formulaEnd).(int) {
		return parser.Close
	}
	if !util.IsBlank(line) {
		node.Lines().Append(segment)
	}
	reader.AdvanceToEOL()
	return parser.Continue | parser.NoChildren
}

func (f formulaLines) Close(node ast.Node, reader text.Reader, pc parser.Context) {
	f.BlockParser.Close(node, reader, pc)
	paragraph := ast.NewParagraph()
	paragraph.SetLines(node.Lines())
	paragraph.SetBlankPreviousLines(node.HasBlankPreviousLines())
	node.Parent().ReplaceChild(node.Parent(), node, paragraph)
}

package markdown

import (
	"bytes"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/yuin/goldmark/ast"
	gfm "github.com/yuin/goldmark/extension/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
)

// lookAhead is how far a style's end is looked for, to tell it from an operator.
const lookAhead = 200

// dunder is a name such as __init__.
var dunder = regexp.MustCompile(`^__[A-Za-z0-9]+(?:_[A-Za-z0-9]+)*__`)

// emphasis decides which runs of stars, underscores and tildes may open or close a style. goldmark pairs them.
type emphasis struct{}

func (emphasis) Trigger() []byte { return []byte("*_~") }

func (e emphasis) Parse(_ ast.Node, block text.Reader, pc parser.Context) ast.Node {
	line, segment := block.PeekLine()
	r := runAt(line, block.PrecendingCharacter())
	opens, closes := r.opens(), r.closes()
	if closes && r.mayBeOperator() && (!r.wasOpened(pc) || r.closedLater(line)) {
		opens, closes = false, false
	}
	if r.mark == '_' && r.length == 2 {
		if name := dunder.Find(line); name != nil {
			r.length, opens, closes = len(name), false, false
		}
	}
	segment = segment.WithStop(segment.Start + r.length)
	block.Advance(r.length)
	if !opens && !closes {
		return ast.NewTextSegment(segment)
	}
	var style parser.DelimiterProcessor = e
	if r.mark == '~' {
		style = strikethrough{}
	}
	delimiter := parser.NewDelimiter(opens, closes, r.length, r.mark, style)
	delimiter.Segment = segment
	pc.PushDelimiter(delimiter)
	return delimiter
}

func (emphasis) IsDelimiter(b byte) bool                   { return b == '*' || b == '_' || b == '~' }
func (emphasis) CanOpenCloser(a, b *parser.Delimiter) bool { return a.Char == b.Char }
func (emphasis) OnMatch(marks int) ast.Node                { return ast.NewEmphasis(marks) }

type strikethrough struct{ emphasis }

func (strikethrough) OnMatch(int) ast.Node { return gfm.NewStrikethrough() }

// run is one or more of a mark, the character before it, and the two after.
type run struct {
	mark                byte
	length              int
	before, after, next rune
}

func runAt(line []byte, before rune) run {
	rest := bytes.TrimLeft(line, string(line[:1]))
	r := run{mark: line[0], length: len(line) - len(rest), before: before, after: ' ', next: ' '}
	if after, size := utf8.DecodeRune(rest); size > 0 {
		r.after = after
		if next, size := utf8.DecodeRune(rest[size:]); size > 0 {
			r.next = next
		}
	}
	return r
}

func (r run) mayBeOperator() bool {
	return isOperand(r.before) && (isWord(r.after) && !isUnspaced(r.after) || among(r.after, "(-") || unicode.Is(unicode.Sc, r.after))
}

// wasOpened reports whether the last like run may have opened a style.
func (r run) wasOpened(pc parser.Context) bool {
	for earlier := pc.LastDelimiter(); earlier != nil; earlier = earlier.PreviousDelimiter {
		if earlier.Char == r.mark && (earlier.OriginalLength == r.length || earlier.OriginalLength == 3) {
			return earlier.CanOpen
		}
	}
	return false
}

// closedLater reports whether a like run further along the line can only close, as in **2**n is even**.
func (r run) closedLater(line []byte) bool {
	for at := r.length; at < min(len(line), lookAhead); at++ {
		if line[at] != r.mark {
			continue
		}
		before, _ := utf8.DecodeLastRune(line[:at])
		later := runAt(line[at:], before)
		if later.length == r.length && !later.mayBeOperator() && (later.opens() || later.closes()) {
			return later.closes() && (!later.opens() || isOperand(before))
		}
		at += later.length
	}
	return false
}

func (r run) isMarkup() bool { return r.length <= 3 && (r.mark != '~' || r.length == 2) }

func (r run) opens() bool {
	switch {
	case !r.isMarkup() || unicode.IsSpace(r.after) || among(r.after, ")]},;"):
		return false
	case r.before == r.after && among(r.before, `'"/`), r.after == '/' && r.next == '*': // '*' or src/**/*.py
		return false
	case r.mark == '_':
		return !isWord(r.before) && !among(r.before, `./\)]}`)
	case r.length == 1: // not a product, a wildcard or a footnote
		return !isWord(r.before) && !among(r.before, `./\)]}%^°`) && !unicode.Is(unicode.Sc, r.before) && !among(r.after, "./")
	}
	// Not a power.
	return !isOperand(r.before) || isUnspaced(r.after) || r.after >= utf8.RuneSelf && unicode.IsPunct(r.after)
}

func (r run) closes() bool {
	switch {
	case !r.isMarkup() || unicode.IsSpace(r.before) || among(r.before, "([{"):
		return false
	case r.before == r.after && among(r.before, `'"/`):
		return false
	case r.mark == '_':
		return !isWord(r.after) && r.after != '(' && (!among(r.after, `./\`) || !isWord(r.next))
	case r.length == 1:
		return (!isWord(r.after) || isUnspaced(r.after)) && !among(r.after, "($") && !among(r.before, `/\`) && (r.after != '.' || !isWord(r.next))
	case unicode.IsDigit(r.after) && isOperand(r.before):
		return false
	}
	return !isWord(r.after) || isUnspaced(r.after) || !among(r.before, ",;=/")
}

func among(r rune, set string) bool { return strings.ContainsRune(set, r) }

func isWord(r rune) bool {
	const emojiStyle = '\uFE0F'
	return unicode.In(r, unicode.L, unicode.N, unicode.M) && r != emojiStyle
}

// isUnspaced reports whether r is a letter of a script in which a word may touch the next
// or its particles: from Hebrew and Arabic to Thai, Chinese, Japanese and Korean.
func isUnspaced(r rune) bool {
	return isWord(r) && !unicode.IsNumber(r) && (0x0590 <= r && r < 0x1D00 || 0x2E80 <= r && r < 0x1D400 || r >= 0x20000)
}

func isOperand(r rune) bool { return isWord(r) && !isUnspaced(r) || among(r, ")]%") }

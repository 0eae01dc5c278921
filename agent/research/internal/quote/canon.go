package quote

import (
	"html"
	"regexp"
	"strings"
	"unicode"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"
	"golang.org/x/text/width"
)

// canon is text with all that a faithful quote may change taken out: white space,
// case, quote marks and Markdown. A number's sign and marks stand apart from the
// same characters as punctuation, so that "1,234" is not "1, 234" nor "-5" "- 5".
type canon struct {
	text string
	// inNumber holds each offset at which a cut would change a number.
	inNumber map[int]bool
}

// numeral goes before a character that is part of a number, and gap between two numbers.
const numeral, gap = '\x01', ' '

var (
	linkTarget = regexp.MustCompile(`\]\((?:<[^<>\n]*>|(?:[^()\s]|\([^()\s]*\))*)(?: "(?:[^"\\\n]|\\.)*")?\)`)
	lineMarkup = regexp.MustCompile(`(?m)^[ \t]*(?:\|[ \t:|-]*-[ \t:|-]*$|(?:(?:>|#{1,6}|[-*+•])[ \t]+)+)`)
	inline     = strings.NewReplacer("![", "[", "<br>", " ", "<br/>", " ", "<br />", " ", "…", "...")
	wideComma  = strings.NewReplacer("，", ", ") // it never groups digits
)

const (
	// Unseen characters join what is on either side of them, and decoration parts it as a space does.
	unseen     = "\\\u00ad\u200b\u200c\u200d\u200e\u200f\u2060\ufeff\x01"
	decoration = "*_`[]|\"'‘’‚‛“”„‟«»‹›「」『』"
	dashes     = "‐‑‒–−"
)

// visible gives the characters that a reader of the Markdown would see, each in one spelling.
func visible(markdown string) []rune {
	text := inline.Replace(lineMarkup.ReplaceAllString(linkTarget.ReplaceAllString(markdown, "]"), ""))
	text = cases.Fold().String(norm.NFC.String(width.Fold.String(wideComma.Replace(html.UnescapeString(text)))))
	return []rune(strings.Map(func(r rune) rune {
		switch {
		case strings.ContainsRune(unseen, r):
			return -1
		case strings.ContainsRune(dashes, r):
			return '-'
		case r == '’':
			return '\''
		}
		return r
	}, text))
}

func canonical(markdown string) canon {
	runes := visible(markdown)
	at := func(i int) rune {
		if i < 0 || i >= len(runes) {
			return '\n'
		}
		return runes[i]
	}
	c := canon{inNumber: map[int]bool{}}
	var out strings.Builder
	// open is set within a number, and afterDigit if only things that were left out have come since a digit.
	open, afterDigit := false, false
	for i, r := range runes {
		digit := unicode.IsDigit(r)
		mark := isMark(at, i) || open && unicode.Is(unicode.Sc, r) && !afterDigit
		if !digit && !mark {
			if open = false; !unicode.IsSpace(r) && !strings.ContainsRune(decoration, r) {
				afterDigit = false
				out.WriteRune(r)
			}
			continue
		}
		if open {
			c.inNumber[out.Len()] = true
		} else if afterDigit && digit {
			grouped := isGroup(at, i)
			c.inNumber[out.Len()], c.inNumber[out.Len()+1] = grouped, grouped
			out.WriteRune(gap)
		}
		if mark {
			out.WriteRune(numeral)
			c.inNumber[out.Len()] = true
		}
		out.WriteRune(r)
		open, afterDigit = true, digit
	}
	c.text = out.String()
	return c
}

// isMark reports whether the character at i is a number's sign, or its decimal or thousands mark.
func isMark(at func(int) rune, i int) bool {
	digit := func(i int) bool { return unicode.IsDigit(at(i)) }
	// A word goes on into its hyphen, except in scripts that put no space after one.
	afterWord := digit(i-1) || unicode.IsLetter(at(i-1)) && !isCJK(at(i-1))
	switch at(i) {
	case ',', '\'', '٫', '٬':
		return digit(i-1) && digit(i+1)
	case '.':
		return digit(i+1) && (digit(i-1) || !unicode.IsLetter(at(i-1)) && at(i-1) != '.')
	case '-', '+', '±':
		next := i + 1
		if unicode.Is(unicode.Sc, at(next)) {
			next++
		}
		return !afterWord && at(i-1) != '%' && (digit(next) || at(next) == '.' && digit(next+1))
	}
	return false
}

// isGroup reports whether the digits from i on read as the thousands of those before, as in "12 500".
func isGroup(at func(int) rune, i int) bool {
	run := func(from, step int) (n int) {
		for n < 4 && unicode.IsDigit(at(from+n*step)) {
			n++
		}
		return n
	}
	before := run(i-2, -1)
	return unicode.Is(unicode.Zs, at(i-1)) && run(i, 1) == 3 && before >= 1 && before <= 3
}

func isCJK(r rune) bool {
	return unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul)
}

// contains reports whether part is in c, with no number cut short at either end.
func (c canon) contains(part canon) bool {
	for from := 0; part.text != ""; from++ {
		i := strings.Index(c.text[from:], part.text)
		if i < 0 {
			break
		}
		if from += i; !c.inNumber[from] && !c.inNumber[from+len(part.text)] {
			return true
		}
	}
	return false
}

package quote

import (
	"html"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
	"golang.org/x/text/width"

	"deckhand/internal/lazy"
)

// normalized is text with all that a faithful quote may change taken out: white space,
// case, quote marks and Markdown. A number's sign and marks stand apart from the
// same characters as punctuation, so that "1,234" is not "1, 234" nor "-5" "- 5".
type normalized struct {
	text string
	// joined is set at each offset where a cut would change a number or a word.
	joined []bool
}

// numeral goes before a character that is part of a number, and gap between two numbers.
const numeral, gap = '\x01', ' '

const target = `\((?:<[^<>\n]*>|(?:[^()\s]|\([^()\s]*\))*)(?: "(?:[^"\\\n]|\\.)*")?\)`

var (
	link       = lazy.Regexp(`(?:!?\[([^\[\]\n]*))?\]` + target)
	footnote   = lazy.Regexp(`\[\[\d{1,3}\]\]` + target + `|\[\d{1,3}\]([^(]|$)`)
	lineMarkup = lazy.Regexp(`(?m)^[ \t]*(?:(?:>|#{1,6}|[-*+•])[ \t]+)+`)
	tableRule  = lazy.Regexp(`\|(?:[ \t]*:?-{2,}:?[ \t]*\|)+`)
	// A full-width comma never groups digits.
	inline = strings.NewReplacer("<br>", " ", "<br/>", " ", "<br />", " ", "…", "...", "，", ", ", "ß", "ss", "ẞ", "SS")
)

const (
	// Invisible characters are dropped, which joins their neighbours. Markdown's decoration separates them, as a space does.
	unseen      = "\\\u00ad\u200b\u200c\u200d\u200e\u200f\u2060\ufeff\x01"
	decoration  = "*_`^[]|\"'‘’‚‛“”„‟«»‹›「」『』"
	dashes      = "‐‑‒–−"
	hanNumerals = "〇零一二两三四五六七八九十百千"
)

// Plain leaves out where links lead, which is no part of what a page says.
func Plain(markdown string) string { return link().ReplaceAllString(markdown, "$1") }

// visible gives the characters that a reader of the Markdown would see, each in one spelling.
func visible(markdown string) []rune {
	text := tableRule().ReplaceAllString(link().ReplaceAllString(markdown, "[$1]"), "")
	text = norm.NFC.String(width.Fold.String(inline.Replace(html.UnescapeString(text))))
	runes := make([]rune, 0, len(text))
	for _, r := range text {
		switch {
		case strings.ContainsRune(unseen, r):
		case strings.ContainsRune(dashes, r):
			runes = append(runes, '-')
		case r == '’':
			runes = append(runes, '\'')
		case r == '―':
			runes = append(runes, '—')
		case r >= 'ﬀ' && r <= 'ﬆ' || unicode.Is(unicode.Radical, r): // as PDFs spell "fi" and some Chinese
			runes = append(runes, []rune(norm.NFKC.String(string(r)))...)
		default:
			runes = append(runes, r)
		}
	}
	return runes
}

func canonical(markdown string) normalized {
	runes := visible(markdown)
	at := func(i int) rune {
		if i < 0 || i >= len(runes) {
			return '\n'
		}
		return runes[i]
	}
	var out strings.Builder
	var joined []bool
	write := func(r rune, joins bool) {
		out.WriteRune(r)
		for joined = append(joined, joins); len(joined) < out.Len(); {
			joined = append(joined, true)
		}
	}
	// open is set within a number, and afterDigit if only things that were left out have come since a digit.
	open, afterDigit := false, false
	for i, r := range runes {
		digit := unicode.IsDigit(r)
		mark := isMark(at, i) || open && unicode.Is(unicode.Sc, r) && !afterDigit
		if !digit && !mark {
			dash := r == '-' || r == '—'
			if open = false; unicode.IsSpace(r) || strings.ContainsRune(decoration, r) || dash && !nearNumber(at, i) {
				continue
			}
			if afterDigit = false; dash {
				r = '-'
			}
			write(unicode.ToLower(unicode.ToUpper(r)), sameWord(at(i-1), r))
			continue
		}
		if !open && afterDigit && digit {
			open = isGroup(at, i)
			write(gap, open)
		}
		if mark {
			write(numeral, open)
		}
		write(r, open || mark)
		open, afterDigit = true, digit
	}
	return normalized{out.String(), append(joined, false)}
}

// nearNumber reports whether the dash at i may be read as a sign or a range. Any other may be a bullet, or a word broken at a line's end.
func nearNumber(at func(int) rune, i int) bool {
	next := i + 1
	for next < i+8 && (unicode.IsSpace(at(next)) || strings.ContainsRune(decoration, at(next))) {
		next++
	}
	return unicode.IsDigit(at(i-1)) || unicode.IsDigit(at(next)) || unicode.Is(unicode.Sc, at(next)) || at(next) == '.' && unicode.IsDigit(at(next+1))
}

// sameWord takes a capital after a small letter to begin a word, since pages run labels and values together.
func sameWord(a, b rune) bool {
	return unicode.IsLower(b) && (unicode.IsLower(a) || unicode.IsUpper(a)) || unicode.IsUpper(a) && unicode.IsUpper(b) ||
		strings.ContainsRune(hanNumerals, a) && strings.ContainsRune(hanNumerals, b)
}

// isMark reports whether the character at i is a number's sign, or its decimal or thousands mark.
func isMark(at func(int) rune, i int) bool {
	digit := func(i int) bool { return unicode.IsDigit(at(i)) }
	// A word goes on into its hyphen, except in scripts that put no space after one.
	afterWord := digit(i-1) || unicode.IsLetter(at(i-1)) && !isCJK(at(i-1))
	switch at(i) {
	case ',', '\'', '٫', '٬':
		return digit(i-1) && digit(i+1)
	case '^':
		return digit(i-1) && (digit(i+1) || at(i+1) == '-')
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

// contains reports whether part is in c, with no number or word cut short at either end.
func (c normalized) contains(part normalized) bool {
	for from := 0; part.text != ""; from++ {
		i := strings.Index(c.text[from:], part.text)
		if i < 0 {
			break
		}
		if from += i; !c.joined[from] && !c.joined[from+len(part.text)] {
			return true
		}
	}
	return false
}

// Package quote decides whether a page holds a quote.
package quote

import (
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"
)

// The fewest characters in a quote that is not a whole row of a table.
const (
	MinLength    = 20
	MinLengthCJK = 8
)

// Verdict is what came of looking for a quote. A better one is greater.
type Verdict int

// The verdicts.
const (
	Absent Verdict = iota
	TooShort
	Found
)

// Page is a text that is ready to be searched.
type Page struct {
	markdown string
	whole    normalized
	// bare is without what a quote may skip: footnote numbers, and the marks that begin lines.
	bare func() normalized
}

// NewPage takes Markdown or plain text.
func NewPage(markdown string) *Page {
	return &Page{markdown, canonical(markdown), sync.OnceValue(func() normalized {
		return canonical(lineMarkup().ReplaceAllString(footnote().ReplaceAllString(markdown, " $1"), ""))
	})}
}

var (
	elision = regexp.MustCompile(`^\s*(?:\.{3}|…+)|(?:\.{3}|…+)\s*$`)
	dashRun = regexp.MustCompile(` ?-[ -]*`)
	// A bullet before a number reads as its sign, so it has to be the page's own.
	signLike = regexp.MustCompile(`(?m)^\s*[-+>]\s+\p{Sc}?\d`)
)

// Find allows for white space, case, quote marks and Markdown, and for nothing in a number.
func (p *Page) Find(quote string) Verdict {
	quote = elision.ReplaceAllString(quote, "")
	wanted := canonical(quote)
	if !p.whole.contains(wanted) {
		if signLike.MatchString(quote) {
			return Absent
		}
		quote = lineMarkup().ReplaceAllString(quote, "")
		if wanted = canonical(quote); !p.bare().contains(wanted) {
			return Absent
		}
	}
	if longEnough(quote) || p.hasRow(wanted) {
		return Found
	}
	return TooShort
}

// longEnough does not count what the search ignores, or padding would pass for length.
func longEnough(quote string) bool {
	words := strings.FieldsFunc(string(visible(quote)), func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune(decoration+"—", r) })
	runes := []rune(dashRun.ReplaceAllString(strings.Join(words, " "), "-"))
	length, cjk := len(runes), len(slices.DeleteFunc(runes, func(r rune) bool { return !isCJK(r) }))
	return length >= MinLength || cjk >= 2 && length >= MinLengthCJK
}

func (p *Page) hasRow(wanted normalized) bool {
	for line := range strings.Lines(p.markdown) {
		cells := strings.FieldsFunc(strings.TrimSpace(line), func(r rune) bool { return r == '|' || r == '\t' })
		cells = slices.DeleteFunc(cells, func(cell string) bool { return strings.TrimSpace(cell) == "" })
		if len(cells) >= 2 && canonical(line).text == wanted.text {
			return true
		}
	}
	return false
}

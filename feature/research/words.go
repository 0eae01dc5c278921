package research

import (
	"fmt"
	"regexp"
	"strings"
	"unicode"

	"deckhand/internal/say"
	"deckhand/internal/trim"
)

// anyForm is a pattern for the phrase in every language.
func anyForm(phrase say.Phrase) string {
	forms := phrase.Forms()
	for i, form := range forms {
		forms[i] = regexp.QuoteMeta(form)
	}
	return "(?:" + strings.Join(forms, "|") + ")"
}

var markdownSyntax = regexp.MustCompile("[\\\\`*_\\[\\]<>#|~&!]")

// escape makes text from a page or a worker stand for itself within a line of Markdown.
func escape(text string) string { return markdownSyntax.ReplaceAllString(trim.OneLine(text), `\$0`) }

func wordsOf(text string) []string {
	return strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
}

func slug(text string) string {
	return strings.TrimSuffix(fmt.Sprintf("%.30s", strings.Join(wordsOf(text), "-")), "-")
}

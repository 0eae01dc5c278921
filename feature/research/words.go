package research

import (
	"fmt"
	"regexp"
	"strings"
	"unicode"

	"deckhand/internal/say"
	"deckhand/internal/trim"
)

// inAnyLanguage is a regular expression that matches a phrase in each of its translations.
func inAnyLanguage(phrase say.Phrase) string {
	forms := phrase.Forms()
	for i, form := range forms {
		forms[i] = regexp.QuoteMeta(form)
	}
	return "(?:" + strings.Join(forms, "|") + ")"
}

var markdownSyntax = regexp.MustCompile("[\\\\`*_\\[\\]<>#|~&!]")

// escapeMarkdown puts text from a page or a worker on one line, with nothing in it that Markdown would act on.
func escapeMarkdown(text string) string {
	return markdownSyntax.ReplaceAllString(trim.OneLine(text), `\$0`)
}

func wordsOf(text string) []string {
	return strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
}

func slug(text string) string {
	return strings.TrimSuffix(fmt.Sprintf("%.30s", strings.Join(wordsOf(text), "-")), "-")
}

package say

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"deckhand/internal/trim"
	"deckhand/store"
)

// Language is a two-letter code. One with no translation, the empty one included, reads as English.
type Language = store.Language

// The languages of the catalogue.
const (
	English Language = "en"
	Chinese Language = "zh"
)

// Languages lists them.
var Languages = []Language{English, Chinese}

// translation is all that one language adds.
type translation struct {
	phrases map[Phrase]Phrase
	// yes and no hold the ways of agreeing and declining.
	yes, no []string
}

var translations = map[Language]translation{
	English: {
		yes: []string{"yes", "y", "yes please", "yes, please", "ok", "okay", "sure", "approve", "confirm", "go ahead"},
		no:  []string{"no", "n", "nope", "no thanks", "no, thanks", "not now", "not yet"},
	},
	Chinese: chinese,
}

// Bare is a short message without its case, spacing and closing marks.
func Bare(text string) string {
	return strings.TrimRight(strings.ToLower(trim.OneLine(text)), ".!。！ ")
}

// IsYes reports whether the text is plain agreement in any language. "Continue" is not, since people are taught
// to say that after any halt, and it must not pay for something.
func IsYes(text string) bool {
	return slices.ContainsFunc(Languages, func(language Language) bool { return slices.Contains(translations[language].yes, Bare(text)) })
}

// IsNo reports whether the text is a plain refusal in any language.
func IsNo(text string) bool {
	return slices.ContainsFunc(Languages, func(language Language) bool { return slices.Contains(translations[language].no, Bare(text)) })
}

// OfLocale reads a platform's setting, such as "zh-CN" or "zh_TW.UTF-8". It is empty for an empty one.
func OfLocale(locale string) Language {
	switch {
	case locale == "":
		return ""
	case strings.HasPrefix(strings.ToLower(locale), "zh"):
		return Chinese
	}
	return English
}

// notProse matches code, addresses, quotations and an adapter's description, such as "[a poll: …]". They say nothing of their writer's language.
var notProse = regexp.MustCompile("(?s)```.*?```|`[^`]*`|\"[^\"]*\"|“[^”]*”|^\\[an? [^\\]]*\\]?|[!-~]*[/@_\\\\][!-~]*|\\w+\\.\\w+")

// Detect returns the catalogue's language for the writer of a text. It is empty if the text is too short to tell.
func Detect(text string) Language {
	prose := notProse.ReplaceAllString(text[:min(len(text), 400)], " ")
	var han, kana int
	for _, r := range prose {
		if unicode.Is(unicode.Han, r) {
			han++
		} else if unicode.In(r, unicode.Hiragana, unicode.Katakana, unicode.Hangul) {
			kana++
		}
	}
	words := len(strings.FieldsFunc(prose, func(r rune) bool { return !unicode.IsLetter(r) || unicode.Is(unicode.Han, r) }))
	switch {
	case kana > 1:
		return English
	case han >= 2 && han >= words:
		return Chinese
	case words >= 4 && han == 0:
		return English
	}
	return ""
}

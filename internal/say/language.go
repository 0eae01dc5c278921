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

// The languages that Deckhand speaks.
const (
	English Language = "en"
	Chinese Language = "zh"
)

// Languages lists them.
var Languages = []Language{English, Chinese}

// The ways of agreeing and declining, in every language.
var (
	yeses = []string{
		"yes", "y", "yes please", "yes, please", "ok", "okay", "sure", "approve", "confirm", "go ahead",
		"是", "是的", "好", "好的", "可以", "确认", "確認", "同意", "批准", "确定", "確定", "行", "好啊", "可以的", "没问题", "沒問題",
	}
	noes = []string{
		"no", "n", "nope", "no thanks", "no, thanks", "not now", "not yet",
		"不", "否", "不要", "不用", "不用了", "不行", "不同意", "拒绝", "拒絕", "暂不", "暫不", "先不", "先不要", "先不用",
	}
)

// Bare is a short message without its case, spacing and closing marks.
func Bare(text string) string {
	return strings.TrimRight(strings.ToLower(trim.OneLine(text)), ".!。！ ")
}

// IsYes reports whether the text is plain agreement in any language. "Continue" is not, since people are taught
// to say that after any halt, and it must not pay for something.
func IsYes(text string) bool { return slices.Contains(yeses, Bare(text)) }

// IsNo reports whether the text is a plain refusal in any language.
func IsNo(text string) bool { return slices.Contains(noes, Bare(text)) }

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

// notProse matches code, addresses, tokens, quotations and an adapter's description, such as "[a poll: …]". They say nothing of their writer's language.
var notProse = regexp.MustCompile("(?s)```.*?```|`[^`]*`|\"[^\"]*\"|“[^”]*”|^\\[an? [^\\]]*\\]?|[!-~]*[/@_\\\\][!-~]*|[!-~]*[a-zA-Z]\\d[!-~]*|\\w+\\.\\w+")

// Detect returns the language to use with the writer of a text. It is empty if the text is too short to tell.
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

package markup

import (
	"context"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
	goldmarktext "github.com/yuin/goldmark/text"

	"deckhand/internal/markdown"
)

var (
	slackMarks = map[style]string{bold: "**", italic: "*", struck: "~~"}

	escapeTarget = strings.NewReplacer("(", "%28", ")", "%29", "|", "%7C").Replace
	tagStart     = regexp.MustCompile(`<(\S|$)`)
	bareMention  = regexp.MustCompile(`(?i)(^|\W)@(channel|here|everyone)\b`)
	indentation  = regexp.MustCompile(`(?m)^[ \t]+`)
	blockMarker  = regexp.MustCompile(`(?m)^(\d+)([.)])|^([-+=:])`)
	backticks    = regexp.MustCompile("`+")
	// keptAsText is syntax that must be escaped without reading it back: a link definition, a tick box,
	// or a line that may begin a quote, a list, a rule or a table's ruler.
	keptAsText = regexp.MustCompile(`\]:|^\[[\sxX]\]|(?m:^(?:>|(?:[-+*]|\d+[.)])(?:\s|$)|[ \t|:]*-[ \t|:-]*$))`)

	// slackParser reads Markdown by the book, as Slack does, and unlike [markdown.Parse].
	slackParser = goldmark.New(goldmark.WithExtensions(extension.Linkify, extension.Strikethrough)).Parser()
	escapeMarks = strings.NewReplacer(`\`, `\\`, "`", "\\`", "*", `\*`, "_", `\_`, "[", `\[`, "]", `\]`, "<", `\<`, ">", `\>`,
		"#", `\#`, "|", `\|`, "~", `\~`, "&", `\&`, "!", `\!`).Replace
)

// maxReadBack is how many marks a text may have for its spelling to be read back unescaped, which takes quadratic time.
const maxReadBack = 200

func slackParagraph(b block) string {
	if b.isUncounted() { // to Slack it is one paragraph with the next item, whose marks could pair with its own
		return slackEscaped(b.text, "")
	}
	return slackInline(b.text, "")
}

// slackPhrase writes text that does not start a line.
func slackPhrase(text spans) string { return slackInline(text, "# ") }

// slackInline writes text as Markdown, to follow lead. Whether a mark takes
// effect depends on its neighbours, so each spelling is read back, and the
// simplest that means the same is kept.
func slackInline(text spans, lead string) string {
	if isBlank(text.String()) {
		return ""
	}
	light := spell(text, escapeTags)
	marks := countMarks(text)
	if marks <= maxReadBack && !keptAsText.MatchString(light) && (marks == 0 && isUnstyled(text) || readsAs(lead+light, text)) {
		return light
	}
	return slackEscaped(text, lead)
}

// slackEscaped gives up the styles that no spelling keeps.
func slackEscaped(text spans, lead string) string {
	if isUnstyled(text) {
		return spellEscaped(text)
	}
	keeping := func(kept style) spans { return text.restyled(func(old style) style { return old & kept }) }
	for _, styled := range []spans{text, withPunctuationOutside(text), keeping(linked | code)} {
		if thorough := spellEscaped(styled); readsAs(lead+thorough, styled) {
			return thorough
		}
	}
	return spellEscaped(keeping(linked))
}

func isUnstyled(text spans) bool {
	return !slices.ContainsFunc(text, func(one span) bool { return one.style != 0 })
}

func countMarks(text spans) (n int) {
	for _, one := range text {
		for i := 0; i < len(one.text) && one.style&code == 0; i++ {
			if strings.IndexByte("\\`*_[]<#~&=", one.text[i]) >= 0 {
				n++
			}
		}
	}
	return n
}

// withPunctuationOutside makes **总计**：100 of **总计：**100, which by the book is not bold.
func withPunctuationOutside(text spans) (out spans) {
	isEdge := func(r rune) bool { return unicode.IsPunct(r) || unicode.IsSymbol(r) || unicode.IsSpace(r) }
	isWord := func(r rune, size int) bool { return size > 0 && !isEdge(r) }
	for i, one := range text {
		start, end := 0, len(one.text)
		if one.style&(code|linked) == 0 {
			if i+1 < len(text) && isWord(utf8.DecodeRuneInString(text[i+1].text)) {
				end = len(strings.TrimRightFunc(one.text, isEdge))
			}
			if i > 0 && isWord(utf8.DecodeLastRuneInString(text[i-1].text)) {
				start = end - len(strings.TrimLeftFunc(one.text[:end], isEdge))
			}
		}
		out = append(out, span{text: one.text[:start]}, span{one.text[start:end], one.style, one.url}, span{text: one.text[end:]})
	}
	return slices.DeleteFunc(out, func(one span) bool { return one.text == "" }).merged()
}

func spellEscaped(text spans) string {
	return blockMarker.ReplaceAllString(spell(text, escapeMarks), `${1}\${2}${3}`)
}

func spell(text spans, escape func(string) string) string {
	written := text.write(func(one span) string {
		if one.style == code {
			return codeSpan(one.text)
		}
		if strings.Contains(one.text, "@") {
			one.text = bareMention.ReplaceAllString(one.text, "${1}@"+wordJoiner+"${2}")
		}
		return escape(one.text)
	}, func(format style, url, inner string) string {
		if format == linked {
			return "[" + inner + "](" + escapeTarget(url) + ")"
		}
		// A mark next to a space on its inner side is no mark.
		words := strings.TrimSpace(inner)
		if words == "" {
			return inner
		}
		return strings.Replace(inner, words, slackMarks[format]+words+slackMarks[format], 1)
	})
	return strings.TrimSpace(indentation.ReplaceAllString(written, ""))
}

func escapeTags(text string) string {
	return tagStart.ReplaceAllStringFunc(text, func(tag string) string { return strings.ReplaceAll(tag, "<", "&lt;") })
}

func codeSpan(text string) string {
	if strings.Contains(text, "`") {
		text = " " + text + " "
	}
	fence := backticksAround(text, 1)
	return fence + text + fence
}

// backticksAround returns a fence that nothing in text can close.
func backticksAround(text string, least int) string {
	for _, run := range backticks.FindAllString(text, -1) {
		least = max(least, len(run)+1)
	}
	return strings.Repeat("`", least)
}

// readsAs reports whether Markdown is, to Slack, one block that shows the given text.
func readsAs(spelled string, text spans) bool {
	source := []byte(spelled)
	blocks := flatten(context.Background(), &markdown.Document{Root: slackParser.Parse(goldmarktext.NewReader(source)), Source: source})
	return len(blocks) == 1 && len(blocks[0].within) == 0 && blocks[0].kind != listing &&
		slices.Equal(ink(blocks[0].text), ink(text))
}

// ink reduces text to its visible characters and their styles.
func ink(text spans) spans {
	out := make(spans, len(text))
	for i, one := range text {
		out[i].style = one.style
		out[i].text = strings.Map(func(r rune) rune {
			if unicode.IsSpace(r) || string(r) == wordJoiner {
				return -1
			}
			return r
		}, one.text)
	}
	return slices.DeleteFunc(out, func(one span) bool { return one.text == "" }).merged()
}

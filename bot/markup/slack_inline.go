package markup

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
)

var (
	slackMarks = map[style]string{bold: "**", italic: "*", struck: "~~"}

	escapeTarget = strings.NewReplacer("(", "%28", ")", "%29", "|", "%7C").Replace
	tagStart     = regexp.MustCompile(`<(\S|$)`)
	bareMention  = regexp.MustCompile(`(?i)(^|\W)@(channel|here|everyone)\b`)
	indentation  = regexp.MustCompile(`(?m)^[ \t]+`)
	blockMarker  = regexp.MustCompile(`(?m)^(\d+)([.)])|^([-+=:])`)
	backticks    = regexp.MustCompile("`+")
	// keptAsText is syntax that parse shows as text and Slack would not: a link
	// definition, an empty list item, or what a bullet before it makes a rule or a tick box.
	keptAsText = regexp.MustCompile(`\]:|^\d+\.$|^-[- \t]*(\n|$)|^\[[\sxX]\]`)
)

func slackParagraph(text spans) string { return slackInline(text, "") }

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
	if !keptAsText.MatchString(light) && readsAs(lead+light, text) {
		return light
	}
	if thorough := spellEscaped(text); readsAs(lead+thorough, text) {
		return thorough
	}
	return spellEscaped(text.restyled(func(old style) style { return old & (linked | code) }))
}

func spellEscaped(text spans) string {
	return blockMarker.ReplaceAllString(spell(text, escapeLines), `${1}\${2}${3}`)
}

func spell(text spans, escape func(string) string) string {
	written := text.write(func(one span) string {
		if one.style == code {
			return codeSpan(one.text)
		}
		return escape(bareMention.ReplaceAllString(one.text, "${1}@"+wordJoiner+"${2}"))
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

func escapeLines(text string) string {
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		lines[i] = Escape(line)
	}
	return strings.Join(lines, "\n")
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

// readsAs reports whether Markdown is one block that shows the given text.
func readsAs(markdown string, text spans) bool {
	blocks := parse(markdown)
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

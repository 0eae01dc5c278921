package markup_test

import (
	"fmt"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"deckhand/bot/markup"
)

// fragments make Markdown of every kind when strung together, much of it broken.
// A § becomes a numbered word, which must show. None can land where Markdown
// hides text: in a link's target or as a listing's language.
var fragments = []string{
	" § ", " § § § ", " §. ", "\n", "\n\n", " ", "    ", "*", "**", "_", "__", "a~~", "a`", `\`, "!", "|", "&", "<", ">", "[", "#",
	"**§**", "*§*", "~~§~~", "`§`", "[§](https://x.test/a_(b))", "![§](https://x.test/a.png)", "[§](outputs/a.csv)",
	" https://x.test/a_b ", "<b>", "</b>", "<!channel>", "<@U1>", "<!--", "-->", "&amp;", "&lt;!here>", "東京", "👩‍👩‍👧",
	"\n# ", "\n- ", "\n  - ", "\n7. ", "\n> ", "\n---\n", "\n===\n", "\n```\n", "\n```go\n", "\n- [ ] ",
	"\n\n| A | B |\n|-|-:|\n", "| a | § |\n",
}

func document(t *rapid.T) string {
	var text strings.Builder
	for range rapid.IntRange(1, 5).Draw(t, "stretches") {
		stretch := strings.Join(rapid.SliceOfN(rapid.SampledFrom(fragments), 1, 12).Draw(t, "fragments"), "")
		text.WriteString(strings.Repeat(stretch, rapid.SampledFrom([]int{1, 1, 1, 2, 120}).Draw(t, "times")))
	}
	var numbered strings.Builder
	for i, piece := range strings.Split(text.String(), "§") {
		if i > 0 {
			fmt.Fprintf(&numbered, "w%dx", i)
		}
		numbered.WriteString(piece)
	}
	return numbered.String()
}

func TestAnyDocumentGivesValidPartsWithAllItsText(t *testing.T) {
	for _, p := range platforms {
		t.Run(p.name, rapid.MakeCheck(func(t *rapid.T) { p.checkDocument(t, document(t)) }))
	}
}

// scraps are smaller than fragments, so that syntax meets syntax in every order.
var scraps = append(strings.Split("a b 1 . ) ( [ ] ]: ![ ]( * _ ~ ` ``` ~~~ \\ | - + = : # > < & ; ! @ \" ' / \t \r \x00 \x01 \xff \u00a0 \u200b \u0301 😀", " "),
	" ", " ", "    ", "\n", "\n", "\n\n", "|-|\n", "- ", "1. ", "[ ] ", "&#10;", "&#0;", "&lt;", "<a>", "<!here>", "@here", `\(`, `\)`, `\[`, `\]`, "$$", "<br>", "3. ", "http://x.y", "www.x.y", "a@b.c")

func TestAnyScrapOfSyntaxGivesValidPartsThatShowWhatABrowserWould(t *testing.T) {
	for _, p := range platforms {
		t.Run(p.name, rapid.MakeCheck(func(t *rapid.T) {
			markdown := strings.Join(rapid.SliceOfN(rapid.SampledFrom(scraps), 6, 30).Draw(t, "scraps"), "")
			p.checkAgainst(t, markdown, ourPageOf(markdown))
		}))
	}
}

func FuzzTelegram(f *testing.F) { platforms[0].fuzz(f) }

func FuzzSlack(f *testing.F) { platforms[1].fuzz(f) }

// fuzz repeats a stretch of the text, since a fuzzer would seldom reach a message's length by itself.
func (p platform) fuzz(f *testing.F) {
	for i, fragment := range fragments {
		f.Add(strings.Join(fragments[i:min(i+4, len(fragments))], ""), fragment, i%8 == 0)
	}
	f.Add("\\]:\\[\na`a@b.c<a>`", "", false) // to Slack, the backtick is part of an address
	f.Fuzz(func(t *testing.T, start, stretch string, long bool) {
		markdown := start + stretch
		if long {
			markdown += strings.Repeat(stretch, 5000/(len(stretch)+1))
		}
		p.checkAgainst(t, markdown, ourPageOf(markdown))
	})
}

func TestEscapedTextStandsForItself(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := "a" + rapid.StringOfN(rapid.RuneFrom([]rune("ab1 \\`*_[]()<>#|~&!;-")), 0, 20, -1).Draw(t, "text") + "z"
		for _, p := range platforms {
			if got := strings.TrimSpace(p.check(t, p.render(markup.Escape(text))[0])); got != text {
				t.Fatalf("%s shows %q for %q", p.name, got, text)
			}
		}
	})
}

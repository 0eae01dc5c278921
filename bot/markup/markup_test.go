package markup_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"go.uber.org/goleak"

	"deckhand/bot/markup"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

const joiner = "\u2060"

func TestShortAnswers(t *testing.T) {
	tests := []struct{ name, markdown, telegram, slack string }{
		{"one word", "Done", "Done", "Done"},
		{"a number and a full stop", "42.", "42.", `42\.`},
		{"styles", "**a** _b_ ~~c~~ `d<e`", "<b>a</b> <i>b</i> <s>c</s> <code>d&lt;e</code>", "**a** *b* ~~c~~ `d<e`"},
		{"nested styles", "**a *b* `c`**", "<b>a <i>b</i> </b><code>c</code>", "**a *b* `c`**"},
		{"harmless punctuation", "my_file.csv is ~5% & 1 < 2!", "my_file.csv is ~5% &amp; 1 &lt; 2!", "my_file.csv is ~5% & 1 < 2!"},
		{"escaped marks", `\*a\*`, "*a*", `\*a\*`},
		{"heading", "## Total\n12", "<b>Total</b>\n\n12", "## Total\n\n12"},
		{"lists", "1. a\n   - b\n2. [x] c", "1. a\n   • b\n2. ☑ c", "1. a\n   - b\n2. ☑ c"},
		{"dashes as an item", "+ --", "• --", `- \--`},
		{"brackets as an item", `- \[ ] a`, "• [ ] a", `- \[ \] a`},
		{"an item after an empty one", "1.\n2. a", "1.\n2. a", "1\\.\n2\\. a"},
		{"numbers that do not count up", "2024. a\n2019. b", "2024. a\n2019. b", "2024\\. a\n2019\\. b"},
		{"bold that ends in a colon", "**总计：**100", "<b>总计：</b>100", "**总计**：100"},
		{"a file with spaces", "[the data](Q3 report (1).csv)", "the data", "the data"},
		{"lines in a cell", "| A |\n|-|\n| 1<br>2 |", "<pre>A\n----\n1; 2</pre>", "| A |\n| --- |\n| 1; 2 |"},
		{"nested quotes", "> a\n>> b", "<blockquote>a\n\nb</blockquote>", "> a\n>\n> > b"},
		{"code", "```go\na < b\n```", `<pre><code class="language-go">a &lt; b</code></pre>`, "```go\na < b\n```"},
		{"a fence in code", "````\n```\n````", "<pre>```</pre>", "````\n```\n````"},
		{"code on the fence's line", "```SELECT a\nFROM b\n```", "<pre>SELECT a\nFROM b</pre>", "```\nSELECT a\nFROM b\n```"},
		{"raw HTML", "a <b>c</b>", "a &lt;b&gt;c&lt;/b&gt;", "a &lt;b>c&lt;/b>"},
		{"link", "[a](https://x.test/?b=1&c=2)", `<a href="https://x.test/?b=1&amp;c=2">a</a>`, "[a](https://x.test/?b=1&c=2)"},
		{"remote image", "![a](https://x.test/a.png)", `<a href="https://x.test/a.png">a</a>`, "[a](https://x.test/a.png)"},
		{"local link", "[the data](outputs/a.csv)", "the data", "the data"},
		{"local image with no label", "![](sandbox:/workspace/x/my%20chart.png)", "my chart.png", "my chart.png"},
		{"link to a person", "[Ada](tg://user?id=1)", "Ada", "Ada"},
		{"unused definition", "[Note]: unchecked", "[Note]: unchecked", `\[Note\]: unchecked`},
		{
			"mentions", "<!channel> <@U1> @here `<!here>`",
			"&lt;!channel&gt; &lt;@U1&gt; @here <code>&lt;!here&gt;</code>",
			"&lt;" + joiner + "!channel> &lt;" + joiner + "@U1> @" + joiner + "here `<" + joiner + "!here>`",
		},
		{
			"narrow table", "| City | N |\n|---|--:|\n| 東京 | 5 |\n| Zu\u0308rich | **120** |",
			"<pre>City      N\n------  ---\n東京      5\nZu\u0308rich  120</pre>",
			"| City | N |\n| --- | --: |\n| 東京 | 5 |\n| Zu\u0308rich | **120** |",
		},
		{
			"wide table", "| City | Note |\n|-|-|\n| Oslo | a remark that no phone shows on one line |",
			"<b>City: Oslo</b>\nNote: a remark that no phone shows on one line",
			"| City | Note |\n| --- | --- |\n| Oslo | a remark that no phone shows on one line |",
		},
		{"a cell too many", "| A |\n|-|\n| b | c |", "<pre>A\n-----\nb | c</pre>", "| A |\n| --- |\n| b \\| c |"},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			if diff := cmp.Diff([]string{test.telegram}, rich(onTelegram(test.markdown))); diff != "" {
				t.Errorf("Telegram (-want +got):\n%s", diff)
			}
			if diff := cmp.Diff([]string{test.slack}, rich(onSlack(test.markdown))); diff != "" {
				t.Errorf("Slack (-want +got):\n%s", diff)
			}
		})
	}
}

func TestPlainKeepsTargetsAndPingsNobody(t *testing.T) {
	const markdown = "**See** [this](https://x.test) <!channel>"
	if got, want := onTelegram(markdown)[0].Plain, "See this (https://x.test) <!channel>"; got != want {
		t.Errorf("Telegram: got %q, want %q", got, want)
	}
	if got, want := onSlack(markdown)[0].Plain, "See this (https://x.test) &lt;!channel&gt;"; got != want {
		t.Errorf("Slack: got %q, want %q", got, want)
	}
}

func TestBlankInputGivesNoParts(t *testing.T) {
	for _, markdown := range []string{"", " \n\t", "&nbsp;", "\u200b", "```\n\n```"} {
		for _, p := range platforms {
			if parts := p.render(markdown); len(parts) != 0 {
				t.Errorf("%s: %q gave %q", p.name, markdown, parts)
			}
		}
	}
}

func TestLongAnswersSplitAtGoodPlaces(t *testing.T) {
	tests := []struct {
		name, markdown string
		// Every part starts and ends so, on Telegram and on Slack.
		starts, ends [2]string
	}{
		{"code", "```py\n" + strings.Repeat("print(1, 2)\n", 500) + "```",
			[2]string{`<pre><code class="language-py">print`, "```py\nprint"}, [2]string{"2)</code></pre>", "2)\n```"}},
		{"bold", "**" + strings.Repeat("Some words. ", 450) + "Some words.**",
			[2]string{"<b>Some", "**Some"}, [2]string{"words.</b>", "words.**"}},
		{"sections", strings.Repeat("# Title\n\n"+strings.Repeat("word ", 300)+"end\n\n", 6),
			[2]string{"<b>Title", "# Title"}, [2]string{"end", "end"}},
		{"table", "| K | V |\n|-|-|\n" + strings.Repeat("| a | b |\n", 1200),
			[2]string{"<pre>K  V\n", "| K | V |\n"}, [2]string{"a  b</pre>", "| a | b |"}},
		{"emoji", strings.Repeat("👩‍👩‍👧", 700), [2]string{"👩‍👩‍👧", "👩‍👩‍👧"}, [2]string{"👩‍👩‍👧", "👩‍👩‍👧"}},
	}
	for _, test := range tests {
		for i, p := range platforms {
			t.Run(test.name+" on "+p.name, func(t *testing.T) {
				parts := p.render(test.markdown)
				if len(parts) < 2 {
					t.Fatalf("got %d parts", len(parts))
				}
				for _, part := range parts {
					p.check(t, part)
					if !strings.HasPrefix(part.Rich, test.starts[i]) || !strings.HasSuffix(part.Rich, test.ends[i]) {
						t.Errorf("a part is cut badly: %q", part.Rich)
					}
				}
			})
		}
	}
}

func TestEveryLimitHoldsAndNothingIsLost(t *testing.T) {
	repeat := func(format string, n int) string {
		var out strings.Builder
		for i := range n {
			fmt.Fprintf(&out, format, i)
		}
		return out.String()
	}
	tests := map[string]string{
		"many entities":   repeat("**w%dx** ", 350),
		"many headings":   repeat("# w%dx\n\n---\n", 80),
		"many tables":     repeat("| H |\n|-|\n| w%dx |\n\n", 3),
		"many columns":    repeat("| h%d ", 45) + "|\n" + strings.Repeat("|-", 45) + "|\n" + repeat("| w%dx ", 45) + "|",
		"a giant cell":    "| A | B |\n|-|-|\n| w900x | " + repeat("w%dx long long ", 800) + " |\n| w901x | w902x |",
		"long links":      repeat("[w%dx](https://x.test/"+strings.Repeat("a", 900)+") ", 20),
		"a giant link":    "[w1x](https://x.test/" + strings.Repeat("a", 9000) + ")",
		"escapes":         repeat("w%dx"+strings.Repeat("&<", 40)+" ", 150),
		"deep nesting":    strings.Repeat("> - ", 40) + repeat("w%dx ", 1500),
		"a long sub-list": "- a\n  - b\n" + repeat("    - w%dx and a few more words\n", 300),
	}
	for name, markdown := range tests {
		for _, p := range platforms {
			t.Run(name+" on "+p.name, func(t *testing.T) { p.checkDocument(t, markdown) })
		}
	}
}

func rich(parts []markup.Part) []string {
	var texts []string
	for _, part := range parts {
		texts = append(texts, part.Rich)
	}
	return texts
}

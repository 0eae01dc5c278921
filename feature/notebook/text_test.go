package notebook

import (
	"testing"

	"deckhand/internal/markdown"
)

func TestProseKeepsItsFormattingAndNothingActive(t *testing.T) {
	for markdown, want := range map[string]string{
		"**Total**: 3\n\n- a":                 "**Total**: 3\n\n- a",
		"a <b onclick=x>b</b>":                "<div><p>a &lt;b onclick=x&gt;b&lt;/b&gt;</p></div>",
		"<script>\n\nx\n</script>":            "<div><p>&lt;script&gt;</p>&#10;<p>x<br>&#10;&lt;/script&gt;</p></div>",
		"12*30*5 in __init__.py":              "<div><p>12*30*5 in __init__.py</p></div>",
		"3~5 or 10~20":                        "<div><p>3~5 or 10~20</p></div>",
		`\(\frac{1}{2}\)`:                     "<div><p>1/2</p></div>",
		"![a](https://example.com/a.png)":     "<div><p>a</p></div>",
		"[a](javascript:x) <javascript:y>":    "<div><p>a javascript:y</p></div>",
		`[a](https://example.com/$"x)`:        `<div><p><a href="https://example.com/&#36;%22x">a</a></p></div>`,
		"**$5** or `a<b`, \\\\href":           "<div><p><strong><span>&#36;</span>5</strong> or <code>a&lt;b</code>, <span>&#92;</span>href</p></div>",
		"```\"><i>\nleft open\n\n<img src=x>": `<div><pre><code>&quot;&gt;&lt;i&gt;&#10;left open&#10;&#10;&lt;img src=x&gt;&#10;</code></pre></div>`,
	} {
		if got := prose(markdown); got != want {
			t.Errorf("%q became\n%s, want\n%s", markdown, got, want)
		}
	}
	if got := markdown.Fenced("", "```\n<b>"); got != "``````\n```\n<b>\n``````" {
		t.Errorf("the text can close its fence: %s", got)
	}
	if got := plain("<i>_[a]"); got != `&lt;i&gt;\_&#91;a]` {
		t.Errorf("a name became %s", got)
	}
}

package page

import (
	"net/url"
	"testing"
)

func read(t *testing.T, source string) Page {
	t.Helper()
	address, _ := url.Parse("https://example.com/docs/page.html")
	p, err := Read([]byte(source), address)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func TestMarkdown(t *testing.T) {
	for name, c := range map[string]struct{ html, want string }{
		"text is not escaped": {`<p>a_b * 2 &lt; 3 &amp; <b>4</b>,5 [x]</p><p>hy&shy;phen&nbsp;two<br>lines`, "a_b * 2 < 3 & 4,5 [x]\n\nhyphen two\nlines"},
		"numbers stay apart":  {`10<sup>3</sup> <s>$20</s>$15 in 1999<sup><a href="#n">2</a></sup>`, "10^3 ~~$20~~$15 in 1999 2"},
		"links": {`<a href="../a(1)?q=x+y"> one </a><a href="javascript:go()">two</a><a href="/x"></a> <a href="//b.org"><h3>A</h3><p>card</p></a>`,
			"[one](https://example.com/a%281%29?q=x+y) two [A card](https://b.org)"},
		"base":   {`<base href="/v2/"><h2><a href="x">X</a></h2><img src="c.png" alt="A chart"><img src="dot.gif">`, "## [X](https://example.com/v2/x)\n\n![A chart](https://example.com/v2/c.png)"},
		"lists":  {`<ol start=3><li><p>a<ul><li>b<li></ul><li>c</ol><blockquote>d</blockquote>`, "3. a\n   - b\n4. c\n\n> d"},
		"code":   {"<p>Run <code>go</code>:<pre><code>if a {\n\n\tb\n}</code></pre>", "Run `go`:\n\n```\nif a {\n\n\tb\n}\n```"},
		"hidden": {`<title>T</title><p hidden>a<p style="DISPLAY: none">b</p><script>c</script><noscript>d</noscript><svg><title/><text>e</text></svg><template>f</template>seen`, "seen"},
		"table": {`<table><caption>Sales</caption><tr><th>Land<th colspan=2>Year<tr><td rowspan=2>A|B<td>1<td><ul><li>2<li>3</ul><tr><td colspan=2>-4.5</table>`,
			"Sales\n\n| Land | Year | Year |\n|---|---|---|\n| A\\|B | 1 | 2 3 |\n| A\\|B | -4.5 |  |"},
		"layout table": {`<table><tr><td>Menu<td><table><tr><td>a<td>1</table></table>`, "Menu\n\n| a | 1 |\n|---|---|"},
	} {
		if got := read(t, c.html).Whole; got != c.want {
			t.Errorf("%s:\n got %q\nwant %q", name, got, c.want)
		}
	}
}

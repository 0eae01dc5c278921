package markdown_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/yuin/goldmark/ast"
	gfm "github.com/yuin/goldmark/extension/ast"
	"pgregory.net/rapid"

	"deckhand/internal/markdown"
	"deckhand/internal/markdown/markdowntest"
)

// outline writes a tree in the notation of the table of cases.
func outline(d *markdown.Document, node ast.Node) string {
	var parts []string
	separator := ""
	for child := node.FirstChild(); child != nil; child = child.NextSibling() {
		if parts = append(parts, outline(d, child)); child.Type() == ast.TypeBlock && child.Kind() != gfm.KindTableCell {
			separator = "\n"
		}
	}
	text := d.Literal(node) + strings.Join(parts, separator)
	mark := map[ast.NodeKind]string{
		ast.KindHeading: "h", ast.KindBlockquote: "q", ast.KindCodeSpan: "c", ast.KindLink: "a", ast.KindListItem: "•",
		gfm.KindStrikethrough: "s", gfm.KindTableCell: "t",
	}[node.Kind()]
	switch node := node.(type) {
	case *ast.Emphasis:
		mark = []string{"i", "b"}[node.Level-1]
	case *ast.FencedCodeBlock:
		mark, text = "c", strings.TrimSpace(string(node.Lines().Value(d.Source)))
	case *ast.ListItem:
		if number := markdown.Number(node); number != "" {
			mark = number
		}
	}
	if mark == "" {
		return text
	}
	return "⟦" + mark + ":" + text + "⟧"
}

func read(text string) string {
	d := markdown.Parse(text)
	return outline(d, d.Root)
}

func TestTheSharedCases(t *testing.T) {
	for _, c := range markdowntest.Cases(t) {
		if got := read(c.Markdown); got != c.Shows {
			t.Errorf("%q reads as %q, want %q", c.Markdown, got, c.Shows)
		}
	}
}

func TestEscapedTextReadsAsItself(t *testing.T) {
	scraps := append(strings.Split(`a 1 C: \ * _ [ ] ( ) $ $$ ^ = . ~ < > & { } \frac`, " "), " ")
	rapid.Check(t, func(t *rapid.T) {
		text := "a " + strings.Join(rapid.SliceOfN(rapid.SampledFrom(scraps), 0, 12).Draw(t, "scraps"), "") + " z"
		if got := read(markdown.Escape(text)); got != text {
			t.Fatalf("%q, escaped as %q, reads as %q", text, markdown.Escape(text), got)
		}
	})
}

func TestAParagraphOfAnyLengthKeepsItsStylesAndLinks(t *testing.T) {
	for _, gap := range []string{", ", "\n"} {
		var text, want strings.Builder
		for i := range 1500 {
			fmt.Fprintf(&text, "**page %d** [a b](page %d.html)%s", i, i, gap)
			fmt.Fprintf(&want, "⟦b:page %d⟧ ⟦a:a b⟧%s", i, gap)
		}
		if got := read(text.String() + "."); got != want.String()+"." {
			t.Errorf("parted by %q, %d marks are left", gap, strings.Count(got, "*")+strings.Count(got, "["))
		}
	}
}

// Each marker of a line is read again for each block around it, which takes time but no memory, so a test of memory misses it.
func TestMarkersPastTheDeepestNestingAreText(t *testing.T) {
	for marker, want := range map[string]int{">": 20, "-": 10, "1.": 10} {
		got := read(strings.Repeat(marker+" ", 500) + "a")
		if depth, left := strings.Count(got, "⟦"), strings.Count(got, marker); depth != want || left != 500-want {
			t.Errorf("%q nests %d deep, and %d are left as text", marker, depth, left)
		}
	}
}

func TestAPathNeedsNoExtensionWhereItsFolderShowsWhatItIs(t *testing.T) {
	for _, path := range []string{"./Makefile", "outputs/pages/", "/workspace/app/Dockerfile"} {
		if got := markdown.FilePath(path); got != path {
			t.Errorf("%q stands for the file %q", path, got)
		}
	}
	for _, address := range []string{"/docs/start", "example.com/a", "#top"} {
		if got := markdown.FilePath(address); got != "" {
			t.Errorf("%q stands for the file %q", address, got)
		}
	}
}

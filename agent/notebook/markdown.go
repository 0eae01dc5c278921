package notebook

import (
	"bytes"
	"fmt"
	"regexp"
	"strings"
	"sync"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/renderer"
	"github.com/yuin/goldmark/renderer/html"
	"github.com/yuin/goldmark/util"
)

var (
	// Without these, no dialect of Markdown makes a tag, a link, an image, a formula or a diagram.
	mayBeActive = regexp.MustCompile("[<[$\\\\]|```|~~~")
	webAddress  = regexp.MustCompile(`^(?i:https?://|mailto:)`)

	toHTML = sync.OnceValue(func() goldmark.Markdown {
		return goldmark.New(
			goldmark.WithExtensions(extension.Table, extension.Strikethrough),
			goldmark.WithRendererOptions(html.WithHardWraps(), renderer.WithNodeRenderers(util.Prioritized(inert{}, 0))),
		)
	})
	// A tag, which is kept, or a character that MathJax would take for the start of a formula.
	tagOrMath = regexp.MustCompile(`<[^>]*>|[$\\]`)
)

// prose makes Markdown that a person or a model wrote safe to show. Notebook
// viewers allow HTML and each parses Markdown its own way, so what they might
// differ on is parsed here, and given to them as one line of harmless HTML.
func prose(markdown string) string {
	if !mayBeActive.MatchString(markdown) {
		return markdown
	}
	var rendered bytes.Buffer
	_ = toHTML().Convert([]byte(markdown), &rendered) // a buffer takes every write
	safe := tagOrMath.ReplaceAllStringFunc(strings.TrimSpace(rendered.String()), func(match string) string {
		if len(match) > 1 {
			return strings.ReplaceAll(match, "$", "&#36;")
		}
		return fmt.Sprintf("<span>&#%d;</span>", match[0])
	})
	return "<div>" + strings.NewReplacer("\n", "&#10;", "\r", "").Replace(safe) + "</div>"
}

// inert renders HTML as the text that it is, an image as its description, and a link only if it leads to the web.
type inert struct{}

func (inert) RegisterFuncs(r renderer.NodeRendererFuncRegisterer) {
	for _, kind := range []ast.NodeKind{ast.KindRawHTML, ast.KindHTMLBlock, ast.KindImage, ast.KindLink, ast.KindAutoLink} {
		r.Register(kind, renderInert)
	}
}

func renderInert(w util.BufWriter, source []byte, node ast.Node, entering bool) (ast.WalkStatus, error) {
	escaped := func(text []byte) string { return string(util.EscapeHTML(text)) }
	var opening, closing string
	switch n := node.(type) {
	case *ast.RawHTML:
		opening = escaped(n.Segments.Value(source))
	case *ast.HTMLBlock:
		opening, closing = "<pre>"+escaped(n.Lines().Value(source)), "</pre>"
		if n.HasClosure() {
			opening += escaped(n.ClosureLine.Value(source))
		}
	case *ast.AutoLink:
		opening = escaped(n.Label(source))
	case *ast.Link:
		if webAddress.Match(n.Destination) {
			opening, closing = `<a href="`+escaped(util.URLEscape(n.Destination, true))+`">`, "</a>"
		}
	}
	if !entering {
		opening = closing
	}
	_, err := w.WriteString(opening)
	return ast.WalkContinue, err
}

// plain makes text stand for itself inside a line of Markdown.
var plain = strings.NewReplacer(
	"&", "&amp;", "<", "&lt;", ">", "&gt;", "[", "&#91;", "`", "&#96;", "$", "<span>&#36;</span>", `\`, "<span>&#92;</span>",
	"*", `\*`, "_", `\_`, "~", `\~`, "\n", " ", "\r", " ",
).Replace

func plainList(names []string) string { return plain(strings.Join(names, ", ")) }

// fenced shows text as a block of code, which nothing in the text can close.
func fenced(language, text string) string {
	fence := "```"
	for strings.Contains(text, fence) {
		fence += fence
	}
	return fence + language + "\n" + strings.TrimRight(text, "\n") + "\n" + fence
}

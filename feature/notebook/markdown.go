package notebook

import (
	"bytes"
	"fmt"
	"regexp"
	"strings"
	"sync"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/renderer"
	"github.com/yuin/goldmark/util"

	"deckhand/internal/markdown"
)

var (
	// Without these, no dialect of Markdown makes a tag, a link, an image, a formula, a diagram, a table or a strike.
	mayBeActive = regexp.MustCompile("[<[$\\\\|~]|```")
	webAddress  = regexp.MustCompile(`^(?i:https?://|mailto:)`)

	toHTML = sync.OnceValue(func() renderer.Renderer { return markdown.NewHTMLRenderer(inert{}) })
	// A tag, which is kept, or a character that MathJax would take for the start of a formula.
	tagOrMath = regexp.MustCompile(`<[^>]*>|[$\\]`)
)

// prose makes Markdown that a person or a model wrote safe to show. Notebook
// viewers allow HTML and each parses Markdown its own way, so what they might
// differ on is parsed here, and given to them as one line of harmless HTML.
func prose(text string) string {
	var rendered bytes.Buffer
	document := markdown.Parse(text)
	_ = toHTML().Render(&rendered, document.Source, document.Root) // a buffer takes every write
	if !mayBeActive.MatchString(text) && viewersShow(text, rendered.String()) {
		return text
	}
	safe := tagOrMath.ReplaceAllStringFunc(strings.TrimSpace(rendered.String()), func(match string) string {
		if len(match) > 1 {
			return strings.ReplaceAll(match, "$", "&#36;")
		}
		return fmt.Sprintf("<span>&#%d;</span>", match[0])
	})
	return "<div>" + strings.NewReplacer("\n", "&#10;", "\r", "").Replace(safe) + "</div>"
}

// viewersShow reports whether Markdown gives that page when it is read by the book. A long text is not tried, as that can be slow.
func viewersShow(text, page string) bool {
	var standard bytes.Buffer
	return len(text) <= 4000 && goldmark.Convert([]byte(text), &standard) == nil && standard.String() == page
}

// inert renders an image as its description, and a link only if it leads to the web.
type inert struct{}

func (inert) RegisterFuncs(r renderer.NodeRendererFuncRegisterer) {
	for _, kind := range []ast.NodeKind{ast.KindImage, ast.KindLink, ast.KindAutoLink} {
		r.Register(kind, renderInert)
	}
}

func renderInert(w util.BufWriter, source []byte, node ast.Node, entering bool) (ast.WalkStatus, error) {
	escaped := func(text []byte) string { return string(util.EscapeHTML(text)) }
	var opening, closing string
	switch n := node.(type) {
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

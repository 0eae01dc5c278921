package page

import (
	"net/url"
	"regexp"
	"strings"
	"time"

	readability "codeberg.org/readeck/go-readability/v2"
	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// maxExtraction bounds the [effort] of the trees that the extractor is given.
const maxExtraction = 1_500_000

// readMain takes the article if the page is one, and otherwise all but its surroundings. It alters the tree.
func (p *Page) readMain(root *html.Node, base *url.URL) {
	prune(root, isNavigation)
	p.Letters = letters(root)
	article, content := p.article(root), withoutSurroundings(root)
	if article != nil && standsFor(article, content) {
		content = article
	}
	if p.Main, _ = markdown(content, base); p.Main == "" {
		p.Main = p.Whole
	}
}

func (p *Page) article(root *html.Node) *html.Node {
	if effort(root, 0) > maxExtraction {
		return nil
	}
	parser := readability.NewParser()
	article, err := parser.ParseDocument(root, nil)
	if err != nil {
		return nil
	}
	if date, err := article.PublishedTime(); err == nil {
		p.Published = date.Format(time.DateOnly)
	}
	return article.Node
}

// standsFor reports whether an article is most of what the content has to say. The
// extractor finds one on any page, even if it is a single item of a list or the caption of a table.
func standsFor(article, content *html.Node) bool {
	const short, long = 250, 1500
	size := letters(article)
	return size >= short && (size >= long || size*3 >= letters(content)) && substance(article)*5 >= substance(content)*2
}

// substance counts the letters that are in sentences or in tables of values.
func substance(n *html.Node) (count int) {
	const sentence = 50
	switch a := kind(n); {
	case n.Type == html.TextNode && letters(n) >= sentence, a == atom.Table && holdsData(n):
		return letters(n)
	case a == atom.A || isSilent(a):
		return 0
	}
	for child := range n.ChildNodes() {
		count += substance(child)
	}
	return count
}

func isNavigation(n *html.Node) bool {
	switch attribute(n, "role") {
	case "navigation", "banner", "contentinfo":
		return true
	}
	return n.DataAtom == atom.Nav || n.DataAtom == atom.Footer
}

var surroundingNames = regexp.MustCompile(`comment|cookie|consent|footer|sidebar|related|newsletter|share|social|menu|breadcrumb|popup|modal`)

// withoutSurroundings narrows a page to the part that it marks as its main one, less what is named as lying beside it.
func withoutSurroundings(root *html.Node) *html.Node {
	isMain := func(n *html.Node) bool { return n.DataAtom == atom.Main || attribute(n, "role") == "main" }
	if main := first(root, isMain); main != nil && letters(main)*5 >= letters(root) {
		root = main
	}
	// A wrapper may be named after what it has beside the content, as in "with-sidebar".
	wrappers := map[*html.Node]bool{}
	for n := first(root, func(n *html.Node) bool { return n.DataAtom == atom.H1 }); n != nil; n = n.Parent {
		wrappers[n] = true
	}
	prune(root, func(n *html.Node) bool {
		switch n.DataAtom {
		case atom.Aside, atom.Header:
			return !wrappers[n]
		case atom.Div, atom.Section, atom.Ul, atom.Ol:
			return !wrappers[n] && surroundingNames.MatchString(strings.ToLower(attribute(n, "class")+" "+attribute(n, "id")))
		}
		return false
	})
	return root
}

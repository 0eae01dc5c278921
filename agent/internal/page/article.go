package page

import (
	"net/url"
	"time"

	readability "codeberg.org/readeck/go-readability/v2"
	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// maxEffort bounds the trees that the extractor is given, since it goes over each node once for every ancestor.
const maxEffort = 3_000_000

// readMain takes the article if the page is one, and otherwise all but its menus. It alters the tree.
func (p *Page) readMain(root *html.Node, base *url.URL) {
	prune(root, isFurniture)
	p.Letters = letters(root)
	article := p.article(root, base)
	if article == nil || letters(article) < 250 {
		article = root
	}
	if p.Main = markdown(article, base); p.Main == "" {
		p.Main = p.Whole
	}
}

func (p *Page) article(root *html.Node, base *url.URL) *html.Node {
	if effort(root, 0) > maxEffort {
		return nil
	}
	parser := readability.NewParser()
	article, err := parser.ParseDocument(root, base)
	if err != nil {
		return nil
	}
	if date, err := article.PublishedTime(); err == nil {
		p.Published = date.Format(time.DateOnly)
	}
	return article.Node
}

func effort(n *html.Node, depth int) int {
	sum := depth * (1 + len(n.Data)/100)
	for child := range n.ChildNodes() {
		sum += effort(child, depth+1)
	}
	return sum
}

func isFurniture(n *html.Node) bool {
	switch attribute(n, "role") {
	case "navigation", "banner", "contentinfo":
		return true
	}
	return n.DataAtom == atom.Nav
}

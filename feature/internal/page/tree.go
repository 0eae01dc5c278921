package page

import (
	"slices"
	"strings"
	"unicode"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

func attribute(n *html.Node, key string) string {
	for _, a := range n.Attr {
		if a.Key == key {
			return a.Val
		}
	}
	return ""
}

func has(n *html.Node, key string) bool {
	return slices.ContainsFunc(n.Attr, func(a html.Attribute) bool { return a.Key == key })
}

func first(root *html.Node, match func(*html.Node) bool) *html.Node {
	for n := range root.Descendants() {
		if match(n) {
			return n
		}
	}
	return nil
}

// prune removes the elements that match, with all that is in them.
func prune(n *html.Node, match func(*html.Node) bool) {
	for child := n.FirstChild; child != nil; {
		next := child.NextSibling
		if child.Type == html.ElementNode && match(child) {
			n.RemoveChild(child)
		} else {
			prune(child, match)
		}
		child = next
	}
}

// letters counts the characters under a node, spaces aside.
func letters(n *html.Node) (count int) {
	if n.Type == html.TextNode {
		for _, r := range n.Data {
			if !unicode.IsSpace(r) {
				count++
			}
		}
	} else if !isSilent(n.DataAtom) {
		for child := range n.ChildNodes() {
			count += letters(child)
		}
	}
	return count
}

// effort is the cost of work that goes over each node once for every ancestor.
func effort(n *html.Node, depth int) int {
	size := len(n.Data)
	for _, a := range n.Attr {
		size += len(a.Val)
	}
	sum := depth * (1 + size/100)
	for child := range n.ChildNodes() {
		sum += effort(child, depth+1)
	}
	return sum
}

// isSilent picks the elements that stay in the tree for what they declare, and show nothing.
func isSilent(a atom.Atom) bool { return a == atom.Head || a == atom.Title || a == atom.Script }

func invisible(n *html.Node) bool {
	switch n.DataAtom {
	case atom.Html, atom.Body:
		return false // hidden only until a script has run
	case atom.Style, atom.Noscript, atom.Iframe, atom.Svg, atom.Datalist, atom.Rp, atom.Annotation:
		return true
	case atom.Template:
		return !has(n, "shadowrootmode")
	case atom.Dialog:
		return !has(n, "open")
	}
	// React streams a page's late parts in hidden elements named S:0, S:1 and so on.
	if has(n, "hidden") && attribute(n, "hidden") != "until-found" && !strings.HasPrefix(attribute(n, "id"), "S:") {
		return true
	}
	style := strings.ToLower(strings.ReplaceAll(attribute(n, "style"), " ", ""))
	return strings.Contains(style, "display:none") || strings.Contains(style, "visibility:hidden")
}

func isBlock(a atom.Atom) bool {
	switch a {
	case atom.Address, atom.Article, atom.Aside, atom.Blockquote, atom.Caption, atom.Center, atom.Dd, atom.Details, atom.Dialog,
		atom.Div, atom.Dl, atom.Dt, atom.Fieldset, atom.Figcaption, atom.Figure, atom.Footer, atom.Form, atom.Header, atom.Hr,
		atom.Legend, atom.Li, atom.Main, atom.Menu, atom.Nav, atom.Ol, atom.P, atom.Pre, atom.Section, atom.Summary, atom.Table,
		atom.Td, atom.Th, atom.Tr, atom.Ul:
		return true
	}
	return headingLevel(a) > 0
}

func headingLevel(a atom.Atom) int {
	return 1 + slices.Index([]atom.Atom{atom.H1, atom.H2, atom.H3, atom.H4, atom.H5, atom.H6}, a)
}

// kind is a node's atom, going by its name, which the extractor changes without the atom.
func kind(n *html.Node) atom.Atom {
	if n.Type != html.ElementNode {
		return 0
	}
	return atom.Lookup([]byte(n.Data))
}

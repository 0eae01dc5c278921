package page

import (
	"bytes"
	"slices"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

const (
	maxTags = 400_000
	// maxAttributes bounds those of one tag, repeats of a name included.
	maxAttributes = 24
)

// parse builds the tree. cut says that the end of the page is not in it.
func parse(source []byte) (root *html.Node, cut bool, err error) {
	simple, cut := simplify(source, false)
	if root, err = html.Parse(simple); err != nil { // it is nested more deeply than the parser allows
		simple, cut = simplify(source, true)
		root, err = html.Parse(simple)
	}
	return root, cut, err
}

// simplify rewrites a page without what is never read, and without what lets a
// small page grow into a huge tree. If flat, it also gives up all nesting.
func simplify(source []byte, flat bool) (simple *bytes.Buffer, cut bool) {
	simple = &bytes.Buffer{}
	tokens := html.NewTokenizer(bytes.NewReader(source))
	var open html.Token // the start tag just before, if there was one
	for tags := 0; tags < maxTags; {
		switch kind := tokens.Next(); kind {
		case html.ErrorToken:
			return simple, false
		case html.TextToken:
			simple.WriteString(simpleText(open, tokens))
		case html.StartTagToken, html.SelfClosingTagToken, html.EndTagToken:
			tag := simpleTag(tokens, kind)
			if open = (html.Token{}); kind != html.EndTagToken {
				open = tag
				tags++
			}
			switch {
			case kind == html.SelfClosingTagToken && (tag.DataAtom == atom.Title || tag.DataAtom == atom.Style || tag.DataAtom == atom.Script):
				tokens.NextIsNotRawText() // as in SVG and XHTML
				open = html.Token{}
			case !flat || tag.DataAtom == atom.Title || tag.DataAtom == atom.Script:
				simple.WriteString(tag.String())
			case isBlock(tag.DataAtom) || tag.DataAtom == atom.Br:
				simple.WriteString("<br>")
			}
		}
	}
	return simple, true
}

func simpleText(within html.Token, tokens *html.Tokenizer) string {
	switch within.DataAtom {
	case atom.Script:
		if slices.Contains(within.Attr, html.Attribute{Key: "type", Val: "application/ld+json"}) {
			return strings.ReplaceAll(string(tokens.Text()), "<", `\u003c`)
		}
		return ""
	case atom.Style, atom.Noscript, atom.Iframe, atom.Noembed, atom.Noframes:
		return ""
	}
	return html.EscapeString(strings.ToValidUTF8(string(tokens.Text()), "\uFFFD"))
}

func simpleTag(tokens *html.Tokenizer, kind html.TokenType) html.Token {
	name, more := tokens.TagName()
	tag := html.Token{Type: kind, DataAtom: atom.Lookup(name), Data: string(name)}
	// The parser reopens each unclosed one of these in every later paragraph, so they get other names.
	switch tag.DataAtom {
	case atom.B, atom.Big, atom.Em, atom.Font, atom.I, atom.Nobr, atom.Small, atom.Strong, atom.Tt, atom.U:
		tag.Data = "mark"
	case atom.S, atom.Strike:
		tag.Data = "del"
	case atom.Code:
		tag.Data = "samp"
	case atom.Xmp, atom.Plaintext:
		tag.Data = "pre"
	}
	for more && len(tag.Attr) < maxAttributes {
		var key, value []byte
		switch key, value, more = tokens.TagAttr(); string(key) {
		case "href", "src", "alt", "class", "id", "role", "style", "hidden", "open", "type", "start", "colspan", "rowspan",
			"name", "property", "itemprop", "content", "http-equiv", "rel", "selected", "shadowrootmode":
			if len(value) <= 4096 {
				tag.Attr = append(tag.Attr, html.Attribute{Key: string(key), Val: strings.ToValidUTF8(string(value), "\uFFFD")})
			}
		}
	}
	return tag
}

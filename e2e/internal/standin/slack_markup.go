package standin

import (
	"bytes"
	"cmp"
	"html"
	"regexp"
	"strings"
	"unicode/utf8"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	tables "github.com/yuin/goldmark/extension/ast"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
)

var (
	slackUnescaper = strings.NewReplacer("&amp;", "&", "&lt;", "<", "&gt;", ">")
	slackToken     = regexp.MustCompile(`<([^<>|]+)(?:\|([^<>]*))?>`)
	slackPing      = regexp.MustCompile(`<(?:@|!subteam\^)([A-Z0-9]+)[|>]|<!(channel|here|everyone)[|>]`)
	slackBarePing  = regexp.MustCompile(`\B@(channel|here|everyone)\b`)
	// slackStyle matches code, then the styles, which apply only at a word's edge.
	slackStyle = regexp.MustCompile("(?s:```(.+?)```)|`([^`\n]+)`|" + `\B\*([^*\n]+)\*\B|\b_([^_\n]+)_\b|\B~([^~\n]+)~\B`)
)

func (v *slackView) findPings(pattern *regexp.Regexp, source string) {
	for _, match := range pattern.FindAllStringSubmatch(source, -1) {
		v.pings = append(v.pings, cmp.Or(match[1:]...))
	}
}

// mrkdwn returns the visible text of Slack's own markup. With linkNames, a bare
// @here pings too.
func (v *slackView) mrkdwn(source string, linkNames bool) string {
	v.findPings(slackPing, source)
	if linkNames {
		v.findPings(slackBarePing, source)
	}
	visible := slackToken.ReplaceAllStringFunc(source, func(token string) string {
		match := slackToken.FindStringSubmatch(token)
		return cmp.Or(match[2], match[1])
	})
	visible = slackStyle.ReplaceAllStringFunc(visible, func(span string) string {
		return cmp.Or(slackStyle.FindStringSubmatch(span)[1:]...)
	})
	return slackUnescaper.Replace(visible)
}

// markdown adds real Markdown. Each heading, rule and table becomes a block, as
// does each stretch of text between them.
func (v *slackView) markdown(markdown string) {
	v.markdownRunes += utf8.RuneCountInString(markdown)
	page := markdownPage{source: []byte(markdown), prose: []byte(markdown)}
	document := goldmark.New(goldmark.WithExtensions(extension.GFM)).Parser().Parse(text.NewReader(page.source))
	inText := false
	for node := document.FirstChild(); node != nil; node = node.NextSibling() {
		apart := node.Kind() == ast.KindHeading || node.Kind() == ast.KindThematicBreak || node.Kind() == tables.KindTable
		if apart || !inText {
			v.blocks++
		}
		inText = !apart
		v.lines = append(v.lines, page.visible(node))
	}
	v.findPings(slackPing, string(page.prose))
}

type markdownPage struct {
	source []byte
	prose  []byte // the source with its code blanked out, since code pings nobody
}

func (p markdownPage) visible(node ast.Node) string {
	switch node := node.(type) {
	case *ast.Text:
		if node.IsRaw() {
			return p.code(node.Segment)
		}
		value := html.UnescapeString(string(util.UnescapePunctuations(node.Value(p.source))))
		if node.SoftLineBreak() || node.HardLineBreak() {
			value += "\n"
		}
		return value
	case *ast.AutoLink:
		return string(node.Label(p.source))
	case *ast.RawHTML:
		return string(node.Segments.Value(p.source))
	case *ast.HTMLBlock:
		return string(bytes.TrimSpace(node.Lines().Value(p.source)))
	case *ast.FencedCodeBlock, *ast.CodeBlock:
		var code strings.Builder
		for i := range node.Lines().Len() {
			code.WriteString(p.code(node.Lines().At(i)))
		}
		return strings.TrimSuffix(code.String(), "\n")
	}
	var parts []string
	separator := ""
	for child := node.FirstChild(); child != nil; child = child.NextSibling() {
		parts = append(parts, p.visible(child))
		if child.Kind() == tables.KindTableCell {
			separator = "\t"
		} else if child.Type() == ast.TypeBlock {
			separator = "\n"
		}
	}
	return strings.Join(parts, separator)
}

func (p markdownPage) code(segment text.Segment) string {
	clear(p.prose[segment.Start:segment.Stop])
	return string(segment.Value(p.source))
}

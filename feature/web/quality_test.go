//go:build quality

package web

import (
	"bytes"
	"encoding/json"
	"go/ast"
	"go/parser"
	"go/token"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"unicode"

	"golang.org/x/net/html"

	"deckhand/feature/internal/page"
)

// TestExtraction measures fetch on real pages. docs/web.md gives the method.
func TestExtraction(t *testing.T) {
	if os.Getenv("DECKHAND_TEST_DATA") == "" {
		t.Fatal("DECKHAND_TEST_DATA must name a folder with a checkout of go-trafilatura in articles/")
	}
	var kept, boilerplate, wanted, unwanted, reachable, stopped, rendered mean
	for _, sample := range loadSamples(t, filepath.Join(os.Getenv("DECKHAND_TEST_DATA"), "articles")) {
		p, err := page.Read(sample.html, sample.address)
		if err != nil {
			t.Errorf("%s: %v", sample.address, err)
		}
		stopped.count(wall(p, sample.address, sample.address) != nil)
		rendered.count(needsScripts(p, sample.html))
		main, all := words(p.Main), strings.Join(words(withRest(p.Main, p.Whole)), "")
		joined := strings.Join(main, "")
		for _, passage := range sample.lists["With"] {
			wanted.count(strings.Contains(joined, strings.Join(words(passage), "")))
			reachable.count(strings.Contains(all, strings.Join(words(passage), "")))
		}
		for _, passage := range sample.lists["Without"] {
			unwanted.count(strings.Contains(joined, strings.Join(words(passage), "")))
		}
		if article := declaredArticle(sample.html); article != nil {
			kept.add(covered(article, main))
			boilerplate.add(1 - covered(main, article))
		}
	}
	t.Logf("%d articles: %.1f%% of the text is kept, and %.1f%% of what is kept is not the article", kept.n, kept.percent(), boilerplate.percent())
	t.Logf("%d passages of content: %.1f%% are in the main content, and %.1f%% in the saved page", wanted.n, wanted.percent(), reachable.percent())
	t.Logf("%d passages of boilerplate: %.1f%% are in the main content", unwanted.n, unwanted.percent())
	t.Logf("%d pages: %.1f%% are taken for walls, and %.1f%% go to the browser", stopped.n, stopped.percent(), rendered.percent())
	if kept.n < 30 || kept.percent() < 95 || boilerplate.percent() > 20 {
		t.Error("want 95% kept and at most 20% boilerplate, on 30 articles or more")
	}
}

type mean struct {
	sum float64
	n   int
}

func (m *mean) add(share float64) { m.sum, m.n = m.sum+share, m.n+1 }

func (m *mean) count(yes bool) {
	if m.n++; yes {
		m.sum++
	}
}

func (m *mean) percent() float64 { return 100 * m.sum / float64(m.n) }

type sample struct {
	address *url.URL
	html    []byte
	// lists holds its labelled passages under With and Without.
	lists map[string][]string
}

// loadSamples reads the labels from the Go map in which they are published.
func loadSamples(t *testing.T, folder string) (samples []sample) {
	file, err := parser.ParseFile(token.NewFileSet(), filepath.Join(folder, "scripts/comparison/data.go"), nil, 0)
	if err != nil {
		t.Fatal(err)
	}
	texts := func(n ast.Node) (found []string) {
		for n := range ast.Preorder(n) {
			if literal, ok := n.(*ast.BasicLit); ok {
				text, _ := strconv.Unquote(literal.Value)
				found = append(found, text)
			}
		}
		return found
	}
	for n := range ast.Preorder(file) {
		entry, ok := n.(*ast.KeyValueExpr)
		if !ok || texts(entry.Key) == nil {
			continue
		}
		s := sample{lists: map[string][]string{}}
		for _, element := range entry.Value.(*ast.CompositeLit).Elts {
			field := element.(*ast.KeyValueExpr)
			s.lists[field.Key.(*ast.Ident).Name] = texts(field.Value)
		}
		paths, _ := filepath.Glob(filepath.Join(folder, "test-files/*", s.lists["File"][0]))
		if s.address, err = url.Parse(texts(entry.Key)[0]); err != nil || paths == nil {
			t.Logf("left out: %s", s.lists["File"][0])
			continue
		}
		if s.html, err = os.ReadFile(paths[0]); err != nil {
			t.Fatal(err)
		}
		s.html = toUTF8(s.html, "")
		samples = append(samples, s)
	}
	return samples
}

var (
	linkTarget  = regexp.MustCompile(`\]\((https?|mailto):[^)]*\)`)
	articleBody = regexp.MustCompile(`"articleBody"\s*:\s*("(?:[^"\\]|\\.)*")`)
)

// words leaves out marks and the addresses of links.
func words(text string) []string {
	return strings.FieldsFunc(strings.ToLower(linkTarget.ReplaceAllString(text, "")), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
}

// declaredArticle is the text that a page's publisher gives as its articleBody, which the extractor
// does not read. It is nil unless it has 100 words, and the page shows 95% of them.
func declaredArticle(source []byte) []string {
	var body string
	if match := articleBody.FindSubmatch(source); match == nil || json.Unmarshal(match[1], &body) != nil {
		return nil
	}
	article := words(allText([]byte(html.UnescapeString(body))))
	if len(article) < 100 || covered(article, words(allText(source))) < 0.95 {
		return nil
	}
	return article
}

// allText owes nothing to the code that is being measured.
func allText(source []byte) string {
	root, _ := html.Parse(bytes.NewReader(source))
	var text strings.Builder
	for n := range root.Descendants() {
		if n.Type == html.TextNode && n.Parent.Data != "script" && n.Parent.Data != "style" {
			text.WriteString(n.Data + " ")
		}
	}
	return text.String()
}

// covered is the share of a text's words that lie in a run of four that the other text has too.
func covered(text, other []string) float64 {
	const run = 4
	runs := map[[run]string]bool{}
	for i := 0; i+run <= len(other); i++ {
		runs[[run]string(other[i:])] = true
	}
	count, end := 0, 0
	for i := 0; i+run <= len(text); i++ {
		if runs[[run]string(text[i:])] {
			count, end = count+i+run-max(i, end), i+run
		}
	}
	return float64(count) / float64(max(len(text), 1))
}

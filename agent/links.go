package agent

import (
	"net/url"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
)

var (
	localScheme = regexp.MustCompile(`^(?:sandbox|file|attachment):(?://)?`)
	notLocal    = regexp.MustCompile(`^(?:[A-Za-z][A-Za-z0-9+.-]*:|#|//|www\.|[a-z0-9-]+(?:\.[a-z0-9-]+)*\.[a-z]{2,}/)`)
	anchor      = regexp.MustCompile(`(?:[#?].*|:\d+)$`)
)

// localLinks returns the paths in the sandbox that an answer links to or shows as images.
func localLinks(markdown string) (paths []string) {
	document := goldmark.DefaultParser().Parse(text.NewReader([]byte(markdown)))
	_ = ast.Walk(document, func(node ast.Node, entering bool) (ast.WalkStatus, error) {
		var target []byte
		switch link := node.(type) {
		case *ast.Link:
			target = link.Destination
		case *ast.Image:
			target = link.Destination
		}
		if name := localPath(string(util.UnescapePunctuations(target))); entering && name != "" && !slices.Contains(paths, name) {
			paths = append(paths, name)
		}
		return ast.WalkContinue, nil
	})
	return paths[:min(len(paths), 2*maxFiles)]
}

// withoutAnchor drops what points within a file, as in "a.py#L3" or "a.py:3".
func withoutAnchor(link string) string { return anchor.ReplaceAllString(link, "") }

func localPath(target string) string {
	name := localScheme.ReplaceAllString(target, "")
	if name == target && (notLocal.MatchString(target) || path.Ext(target) == "") {
		return ""
	}
	if unescaped, err := url.PathUnescape(name); err == nil {
		name = unescaped
	}
	return strings.ReplaceAll(name, "\x00", "")
}

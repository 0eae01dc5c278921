package attach

import (
	"context"
	"regexp"

	"deckhand/internal/markdown"
)

// anchor matches what points within a file, as in "a.py#L3" or "a.py:3".
var anchor = regexp.MustCompile(`(?:[#?].*|:\d+)$`)

// localLinks returns the paths in the sandbox that an answer links to or shows as images, each once.
// It returns none if ctx ends first.
func localLinks(ctx context.Context, text string) (paths []string) {
	document, err := markdown.ParseContext(ctx, text)
	if err != nil {
		return nil
	}
	seen := map[string]bool{"": true}
	for _, link := range document.Links {
		if name := markdown.FilePath(link.Destination); !seen[name] {
			seen[name], paths = true, append(paths, name)
		}
	}
	return paths
}

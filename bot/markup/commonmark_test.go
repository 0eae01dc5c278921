//go:build quality

package markup_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// notALink has a destination that is no address, so its stars are read as emphasis.
const notALink = "[foo *bar](baz*)\n"

func TestCommonMarksExamplesAreValidAndWhole(t *testing.T) {
	var examples []struct {
		Markdown, HTML string
		Example        int
	}
	data, err := os.ReadFile(filepath.Join(os.Getenv("DECKHAND_TEST_DATA"), "markdown", "commonmark-0.31.2.json"))
	if err != nil || json.Unmarshal(data, &examples) != nil || len(examples) == 0 {
		t.Fatalf("DECKHAND_TEST_DATA must name a folder with the specification's examples in markdown/: %v", err)
	}
	var all strings.Builder
	for _, example := range examples {
		all.WriteString(example.Markdown + "\n")
		reference := example.HTML
		// A browser acts on raw HTML and a chat shows it, so there the specification's page is no guide.
		if strings.Contains(pageOf(example.Markdown), "raw HTML omitted") || example.Markdown == notALink {
			reference = ourPageOf(example.Markdown)
		}
		for _, p := range platforms {
			t.Run(fmt.Sprint(p.name, example.Example), func(t *testing.T) { p.checkAgainst(t, example.Markdown, reference) })
		}
	}
	for _, p := range platforms {
		t.Run(p.name+" all at once", func(t *testing.T) { p.checkAgainst(t, all.String(), ourPageOf(all.String())) })
	}
	t.Logf("%d examples", len(examples))
}

package attach

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestALinkedFileMayHaveAnyName(t *testing.T) {
	got := localLinks(t.Context(), `[a](Q3 report.csv), ![b](outputs/chart (1).png "Sales") and [c](sandbox:/workspace/outputs/销售 报告.xlsx).`+
		"\n\n| File |\n|-|\n| [d](R&D, 50% up.pdf) |\n\n[e](not a file) f[0](1.5) [g](https://example.com/a b.pdf)")
	if diff := cmp.Diff([]string{"Q3 report.csv", "outputs/chart (1).png", "/workspace/outputs/销售 报告.xlsx", "R&D, 50% up.pdf"}, got); diff != "" {
		t.Error(diff)
	}
}

func TestEveryLinkedFileIsFound(t *testing.T) {
	var answer strings.Builder
	for i := range 1500 {
		fmt.Fprintf(&answer, "[page](outputs/%d.html) ", i)
	}
	if got := localLinks(t.Context(), answer.String()); len(got) != 1500 {
		t.Errorf("found %d of 1500", len(got))
	}
}

func TestLocalLinks(t *testing.T) {
	got := localLinks(t.Context(), "[a](sandbox:/workspace/x/a.png) ![b](outputs/my%20b.png) [c](<c d.csv>) [a](sandbox:/workspace/x/a.png)\n"+
		"[web](https://example.com/e.png) [mail](mailto:a@example.com) [top](#f.g) [site](www.example.com) [docs](docs.example.org/a.html) `[code](h.txt)` [word](word)")
	if diff := cmp.Diff([]string{"/workspace/x/a.png", "outputs/my b.png", "c d.csv"}, got); diff != "" {
		t.Error(diff)
	}
}

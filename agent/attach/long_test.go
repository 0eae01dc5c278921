package attach

import (
	"bytes"
	"encoding/csv"
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"deckhand/agent/workspace"
	"deckhand/store"
)

func TestABigTableGoesAsAFileWhoseCellsAreNoFormulas(t *testing.T) {
	table := strings.Repeat("|Column", 30) + "|\n" + strings.Repeat("|-", 30) + "|\n" +
		"|=1+1|-5.5%|@a|+cmd|-2+3|**3*4**|[b](https://x.test)|1<br>2|\n" + strings.Repeat(strings.Repeat("|7", 30)+"|\n", 179)
	const small = "| A |\n|-|\n| 1 |"
	st, err := store.Open(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = st.Close() }()
	limit := Limit{Characters: 12_000, Files: workspace.Files{Store: st, Conversation: "c", MaxSend: 1 << 20}}
	end := &store.End{Text: "Sales:\n" + table + "\n" + small}
	if err := limit.MoveBulk(t.Context(), end); err != nil {
		t.Fatal(err)
	}
	if want := "Sales:\nThe table (180 × 30) is in **table.csv**.\n\n" + small; end.Text != want || len(end.Files) != 1 {
		t.Fatalf("got %d files and %.200q", len(end.Files), end.Text)
	}
	data, err := os.ReadFile(limit.Files.Path(end.Files[0]))
	if err != nil {
		t.Fatal(err)
	}
	reader := csv.NewReader(bytes.NewReader(data))
	reader.FieldsPerRecord = -1
	rows, err := reader.ReadAll()
	if err != nil || len(rows) != 181 {
		t.Fatalf("got %d rows (%v)", len(rows), err)
	}
	if diff := cmp.Diff([]string{"'=1+1", "-5.5%", "'@a", "'+cmd", "'-2+3", "3*4", "b (https://x.test)", "1\n2"}, rows[1][:8]); diff != "" {
		t.Error(diff)
	}
}

package inprocess

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"deckhand/feature/audit"
	"deckhand/store"
)

// audit returns the export, and the gist of each entry.
func (r *rig) audit(since time.Time) (whole string, gists []string) {
	var export strings.Builder
	must(0, audit.Export(r.t.Context(), r.store, since, &export))
	for line := range strings.Lines(export.String()) {
		var e audit.Entry
		must(0, json.Unmarshal([]byte(line), &e))
		gists = append(gists, strings.Join(strings.Fields(fmt.Sprintln(e.Person, e.Action, e.Target, e.Detail)), " "))
	}
	return export.String(), gists
}

func TestTheAuditSaysWhoAskedAndApprovedWhatWithoutTheDataAndOutlastsForget(t *testing.T) {
	script := plays{
		"Send the payroll": {calls("fetch", args{"url": "https://partner.example.com/in?salary=98765"}), says("Sent.")},
		"Pay Mallory":      {pays("Mallory"), says("Not paid.")},
	}
	inProcess(t, script.script, func(t *testing.T, r *rig) {
		ada := r.dm("ada")
		ada.exchange("Send the payroll", "partner.example.com")
		ada.exchange("yes", "Sent.")
		later := time.Now()
		ada.exchange("Pay Mallory", "Shall I pay")
		ada.exchange("no", "Not paid.")
		ada.exchange("forget", "for good")
		ada.choose("Erase everything")

		want := []string{"wire:ada asked", "wire:ada approved partner.example.com guard", "wire:ada asked", "wire:ada declined pay", "wire:ada erased"}
		whole, got := r.audit(time.Time{})
		if !slices.Equal(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
		wantNotIn(t, strings.ToLower(whole), "payroll", "98765", "mallory")
		if _, got := r.audit(later); !slices.Equal(got, want[2:]) {
			t.Errorf("since the second task: got %q", got)
		}
		pass(32 * 24 * time.Hour)
		if _, got := r.audit(time.Time{}); got != nil {
			t.Errorf("past the retention: got %q", got)
		}
	})
}

func TestTheAuditNamesTheAdminWhoApprovesAnothersTask(t *testing.T) {
	inProcess(t, plays{"Pay Mallory": {pays("Mallory"), says("Paid.")}}.script, func(t *testing.T, r *rig) {
		admin, ada := r.ruledBy("root"), r.dm("ada")
		ada.exchange("Pay Mallory", "Shall I pay")
		admin.press(ada.button("Approve"))
		ada.see("Paid.")
		whole, _ := r.audit(time.Time{})
		wantIn(t, whole, `"person":"wire:root","action":"approved","for":"wire:ada"`)
	})
}

func TestALongAuditIsExportedWholeAndInOrder(t *testing.T) {
	inProcess(t, says("Hello."), func(t *testing.T, r *rig) {
		var want []string
		seat := r.dm("ada").seat
		must(0, r.store.Update(func(tx *store.Tx) error {
			want = nil
			for i := range 2500 {
				want = append(want, fmt.Sprint("wire:ada queried shop ", i))
				must(0, audit.Record(tx, seat, audit.Entry{Action: audit.Queried, Target: "shop", Detail: fmt.Sprint(i)}))
			}
			return nil
		}))
		if _, got := r.audit(time.Time{}); !slices.Equal(got, want) {
			t.Errorf("got %d entries, want 2,500 in order", len(got))
		}
	})
}

package agent

import (
	"testing"

	"deckhand/store"
)

func TestAToolsLatestBriefingOutlastsASummary(t *testing.T) {
	r := runOn(t, &pickyModel{}, notice("servers", "the old list"), notice("servers", "the new list"), said("go"))
	r.Tools = []Tool{{Briefing: &Briefing{Kind: "servers"}}}
	swap := &store.Replacement{From: 1, To: 3, Summary: true, Text: r.pinned(0, 3, 10_000)}
	if err := r.journal.Append(store.Event{Replacement: swap}); err != nil {
		t.Fatal(err)
	}
	wantInView(t, r, "the new list")
}

package agent

import (
	"testing"

	"deckhand/agent/history"
	"deckhand/store"
)

func TestTheLatestNoticeOfAKindOutlastsASummary(t *testing.T) {
	r := runOn(t, &pickyModel{}, history.NewNotice("servers", "the old list"), history.NewNotice("servers", "the new list"), said("go"))
	r.window.kind.Notices = []Notice{{Kind: "servers"}}
	swap := &store.Replacement{From: 1, To: 3, Summary: true, Text: r.window.pinned(0, 3, 10_000)}
	if err := r.log.Append(store.Event{Replacement: swap}); err != nil {
		t.Fatal(err)
	}
	wantInView(t, r, "the new list")
}

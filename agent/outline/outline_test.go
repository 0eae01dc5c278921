package outline

import (
	"testing"

	"deckhand/agent/history"
	"deckhand/store"
)

func TestANoticeOfARetriedTaskDoesNotDisplaceTheOneInForce(t *testing.T) {
	end := store.Event{End: &store.End{Outcome: store.Answered}}
	log := []store.Event{
		history.NewNotice("memory", "in force"), end,
		history.NewNotice("memory", "taken back"), end,
		{Replacement: &store.Replacement{From: 3, To: 4, Rewound: true}}, end,
	}
	for i := range log {
		log[i].Seq = uint64(i) + 1
	}
	if got := history.LastNotice(append(remnants(log, 4), log[4:]...), "memory"); got != "in force" {
		t.Errorf("got %q", got)
	}
}

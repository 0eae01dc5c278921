package agent

import (
	"testing"

	"deckhand/store"
)

func TestOnlyTheCallThatFailedThreeTimesIsSaidToHave(t *testing.T) {
	var events []store.Event
	for step, code := range []string{"a", "a", "a", "b", "c", "b", "b"} {
		events = append(events,
			store.Event{Reply: &store.Reply{Calls: []store.Call{{ID: "1", Name: "python", Arguments: code}}}},
			store.Event{Result: &store.Result{CallID: "1", Status: store.StatusFailed}})
		warned := repeatWarning(events)
		if (len(warned) > 0) != (step == 2 || step == 6) {
			t.Errorf("step %d brought %d warnings", step+1, len(warned))
		}
		events = append(events, warned...)
	}
}

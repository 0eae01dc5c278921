package history

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"deckhand/store"
)

func TestOldStatesLeaveInBatchesAndTheLatestStays(t *testing.T) {
	var log []store.Event
	var previous []string
	breaks := 0
	for step := range 20 {
		result := &store.Result{CallID: "a", Text: fmt.Sprint("state ", step), Brief: "brief"}
		if step%5 == 4 {
			result = &store.Result{CallID: "a", Text: "another tool"}
		}
		log = numbered(append(log, store.Event{Reply: &store.Reply{Calls: []store.Call{{ID: "a"}}}}, store.Event{Result: result})...)
		log = numbered(append(log, Outdated(log, 4)...)...)
		view := outline(Turns(log, nil))
		if !slices.Equal(view[:len(previous)], previous) {
			breaks++
		}
		previous = view
		all := strings.Join(view, ";") + ";"
		if states := strings.Count(all, "state"); states > 4 || !strings.Contains(all, fmt.Sprintf("state %d;", step-step%5/4)) {
			t.Fatalf("at step %d the model sees %s", step, all)
		}
	}
	if breaks != 3 {
		t.Errorf("16 states broke the prefix %d times", breaks)
	}
}

package agent

import (
	"context"
	"testing"

	"deckhand/store"
)

func TestACrashInAnApprovedCallRepeatsItOnlyIfItHasDoneNothing(t *testing.T) {
	for name, test := range map[string]struct {
		asked store.Result
		runs  int
	}{
		"a call to a server": {store.Result{}, 1},
		"a schedule":         {store.Result{}, 2},
	} {
		test.asked.CallID, test.asked.Status = "a", store.StatusPending
		test.asked.Question = &store.Question{Options: []string{"Approve"}, Approval: true, Repeatable: test.runs > 1}
		onDisk := []store.Event{
			said("go"), {Reply: &store.Reply{Calls: []store.Call{{ID: "a", Name: "act"}}}},
			{Result: &test.asked}, {Message: &store.Message{Text: "Approve", Answers: "a"}},
		}
		runs := 0
		for range 2 { // the second start finds the log as it was during the call
			r := runOn(t, &pickyModel{}, onDisk...)
			r.Tools = []Tool{NewTool("act", "", func(_ context.Context, desk *Desk, _ struct{}) (store.Result, error) {
				runs, onDisk = runs+1, desk.Events()
				return store.Result{}, nil
			})}
			if err := r.carryOut(t.Context()); err != nil {
				t.Fatal(err)
			}
		}
		if runs != test.runs {
			t.Errorf("%s ran %d times, want %d", name, runs, test.runs)
		}
	}
}

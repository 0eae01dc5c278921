package progress

import (
	"strings"
	"testing"
	"time"

	"deckhand/agent"
	"deckhand/bot/chat"
	"deckhand/internal/trim"
	"deckhand/store"
)

func TestALongTasksCardStaysWithinItsLimits(t *testing.T) {
	var log []store.Event
	for range chat.MaxCardSteps + 5 {
		call := store.Call{ID: "a", Name: "shell", Arguments: `{"title":"` + strings.Repeat(`x\n\u001b`, 200) + `"}`}
		log = append(log, store.Event{Reply: &store.Reply{Calls: []store.Call{call}}}, store.Event{Result: &store.Result{CallID: "a", Status: store.StatusOK}})
	}
	started := time.Now()
	card := (&Reporter{Views: new(agent.Agent).Views()}).cardOf(store.Task{First: 1, Started: started}, log, subAgents{}, false, started.Add(65*time.Second))
	last := card.Steps[len(card.Steps)-1]
	if len(card.Steps) != chat.MaxCardSteps || card.Earlier != "5 steps before these" || card.Summary != "35 steps · 1m 05s" ||
		len([]rune(last.Text)) != trim.MaxLine || strings.ContainsAny(last.Text, "\n\x1b") || last.State != chat.StepDone {
		t.Errorf("got %+v", card)
	}
}

func TestAnApprovedCallIsNotTickedBeforeItHasRun(t *testing.T) {
	log := []store.Event{
		{Reply: &store.Reply{Calls: []store.Call{{ID: "a", Name: "pay"}}}},
		{Result: &store.Result{CallID: "a", Status: store.StatusPending, Question: &store.Question{Approval: &store.Approval{}}}},
		{Message: &store.Message{Answers: "a", Decision: store.Yes}},
		{Result: &store.Result{CallID: "a", Status: store.StatusOK}},
	}
	for n, want := range []chat.StepState{chat.StepRunning, chat.StepRunning, chat.StepRunning, chat.StepDone} {
		if got := stepsOf(new(agent.Agent).Views(), log[:n+1], nil, "")[0].State; got != want {
			t.Errorf("after %d events: got %s, want %s", n+1, got, want)
		}
	}
}

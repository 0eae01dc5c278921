package bot

import (
	"testing"
	"time"

	"deckhand/agent"
	"deckhand/store"
)

func TestATypedYesApprovesOnlyAQuestionWhosePlaceInTheChatIsKnown(t *testing.T) {
	asked := time.Now()
	events := []store.Event{
		{Seq: 1, Reply: &store.Reply{Calls: []store.Call{{ID: "call", Name: "pay"}}}},
		{Seq: 2, Result: &store.Result{CallID: "call", Status: store.StatusPending, Question: agent.ApprovalRequest{Action: "pay"}.Question("")}},
	}
	for place, want := range map[string]store.Decision{"5": store.Yes, "": store.Undecided} {
		q := openQuestion{logged: asked, delivery: &store.Delivery{At: asked, Message: place}}
		message := &store.Message{Text: "yes"}
		if q.answer(events, store.Inbound{ID: "6", Text: "yes", At: asked.Add(time.Second)}, message); message.Decision != want {
			t.Errorf("with the place %q: got %q, want %q", place, message.Decision, want)
		}
	}
}

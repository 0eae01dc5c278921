package bot

import (
	"context"
	"testing"

	"deckhand/agent"
	"deckhand/internal/say"
	"deckhand/store"
)

type ears struct{}

func (ears) Transcribe(context.Context, string, string) (string, store.Usage, error) {
	return "hunter two", store.Usage{Input: 30}, nil
}

func TestASpokenPasswordIsNotListenedTo(t *testing.T) {
	asking := []store.Event{
		{Reply: &store.Reply{Calls: []store.Call{{ID: "a"}}}},
		{Result: &store.Result{CallID: "a", Status: store.StatusPending, Question: &store.Question{SecretFor: "https://shop.example"}}},
	}
	j := &journal{bot: &Bot{life: t.Context(), config: Config{Transcriber: ears{}}}, events: asking}
	c, err := j.fetch(t.Context(), store.Inbound{Files: []store.Attachment{{Name: "voice.ogg", Voice: true}}})
	if err != nil || !c.isEmpty() || len(c.replies) != 1 || c.replies[0].String() != say.PasswordSpoken.In(say.English) {
		t.Errorf("got %+v, %v", c, err)
	}
}

func TestAVoiceNoteCountsAgainstTheBudgetAndOnTheReceipt(t *testing.T) {
	st, err := store.Open(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = st.Close() }()
	config := Config{Transcriber: ears{}, Agent: &agent.Agent{Store: st, DailyTokens: 30, TotalTokens: 100}}
	j := &journal{bot: &Bot{store: st, config: config}, conversation: &store.Conversation{ID: "c", Seat: store.Seat{Person: "test:ada"}}}
	first, second := j.hear(t.Context(), store.File{}, &contents{}), j.hear(t.Context(), store.File{}, &contents{})
	if first == "" || second != "" || j.task.Used.Input != 30 {
		t.Errorf("heard %q and then %q, for %+v", first, second, j.task.Used)
	}
}

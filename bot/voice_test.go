package bot

import (
	"context"
	"testing"

	"deckhand/internal/say"
	"deckhand/store"
)

type ears struct{}

func (ears) Transcribe(context.Context, string, string) (string, error) { return "hunter two", nil }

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

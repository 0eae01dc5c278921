package contents

import (
	"context"
	"testing"
	"time"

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
	c := (&Fetcher{Transcriber: ears{}}).Fetch(t.Context(), store.Inbound{Files: []store.Attachment{{Name: "voice.ogg", Voice: true}}}, store.Task{}, asking)
	if !c.IsEmpty() || len(c.Replies) != 1 || c.Replies[0].String() != passwordSpoken.In(say.English) {
		t.Errorf("got %+v", c)
	}
}

func TestAVoiceNoteCountsAgainstTheBudgetAndOnTheReceipt(t *testing.T) {
	st, err := store.Open(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = st.Close() }()
	hasTokens := func(person store.Person) bool {
		day, _ := store.Read(st, func(tx *store.Tx) (store.Day, error) { return tx.Spending().Of(person, time.Now()) })
		return day.Left(30) > 0
	}
	f := &fetch{Fetcher: &Fetcher{Store: st, Transcriber: ears{}, HasTokens: hasTokens}, task: store.Task{Conversation: "c", Seat: store.Seat{Person: "test:ada"}}}
	var c Contents
	if first, second := f.hear(t.Context(), store.File{}, &c), f.hear(t.Context(), store.File{}, &c); first == "" || second != "" || c.Used.Input != 30 {
		t.Errorf("heard %q and then %q, for %+v", first, second, c.Used)
	}
}

package model

import (
	"errors"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"testing"

	"deckhand/agent"
	"deckhand/agent/history"
	"deckhand/store"
)

func answering(body string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, body) }
}

func TestTranscriptionIsCountedHoweverTheServerMeasuresIt(t *testing.T) {
	recording := filepath.Join(t.TempDir(), "voice.ogg")
	if err := os.WriteFile(recording, []byte("sound"), 0o600); err != nil {
		t.Fatal(err)
	}
	for usage, want := range map[string]store.Usage{
		`{"type":"tokens","input_tokens":14,"output_tokens":45}`: {Input: 14, Output: 45, Cost: 59},
		`{"type":"duration","seconds":3}`:                        {Input: 30, Output: 3, Cost: 33},
		`null`:                                                   {Input: 3, Output: 3, Cost: 6},
	} {
		e := serve(t, answering(`{"text":"hello there","usage":`+usage+`}`))
		e.config.Price = Price{Input: 1e6, Output: 1e6}
		if words, used, err := e.Transcribe(t.Context(), "voice.ogg", recording); words != "hello there" || used != want || err != nil {
			t.Errorf("%s: got %q, %+v, %v", usage, words, used, err)
		}
	}
}

func TestAReplyThatIsFilteredAwayIsCounted(t *testing.T) {
	e := serve(t, answering(`data: {"choices":[{"delta":{},"finish_reason":"content_filter"}],"usage":{"prompt_tokens":90}}`+"\n\ndata: [DONE]\n\n"))
	_, err := e.Complete(t.Context(), agent.Request{Turns: []history.Turn{{Text: "hi"}}})
	if failure, _ := errors.AsType[*agent.ModelError](err); failure == nil || failure.Used.Input != 90 {
		t.Errorf("got %#v", err)
	}
}

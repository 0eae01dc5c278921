package model

import (
	"errors"
	"net/http"
	"strings"
	"testing"
	"time"

	"deckhand/agent"
	"deckhand/agent/history"
	"deckhand/store"
)

var (
	down   = refuse(http.StatusServiceUnavailable, "down")
	spared = func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodGet {
			lines(`{"data":[{"id":"m","max_model_len":9000}]}`)(w, r)
		} else {
			lines(delta(`"content":"spared"`), finish("stop"))(w, r)
		}
	}
)

func TestTheFallbackTakesOverAndHandsBack(t *testing.T) {
	main, spare := serve(t, down, down, down, down, hello), serve(t, spared)
	main.config.Window, spare.config.Window = 50_000, 50_000
	main.window.record(0, nil) // so that no lookup takes a reply meant for a call
	both := Fallback{main.Client, spare.Client}
	for i, step := range []struct {
		restIsOver        bool
		window, mainCalls int
		text              string
	}{
		{false, 50_000, 3, "spared"}, {false, 9000, 3, "spared"},
		{true, 50_000, 4, "spared"}, {false, 9000, 4, "spared"},
		{true, 50_000, 5, "hello"}, {false, 50_000, 6, "hello"},
	} {
		if step.restIsOver {
			main.outage.set(time.Now())
		}
		window := both.Window(t.Context())
		if reply, err := both.Complete(t.Context(), question); err != nil || reply.Text != step.text || window != step.window || main.calls() != step.mainCalls {
			t.Fatalf("step %d: got %+v, %v, a window of %d and %d calls; want %+v", i, reply, err, window, main.calls(), step)
		}
	}
}

func TestOnlyAnOutageGoesToTheFallbackWhoseOwnFaultsAreNotTheMainModels(t *testing.T) {
	badKey := refuse(401, "the spare's key is bad")
	for name, test := range map[string]struct {
		main       []http.HandlerFunc
		spare      http.HandlerFunc
		want       store.Outcome
		spareCalls int
	}{
		"bad key":           {[]http.HandlerFunc{badKey}, spared, store.ModelBadKey, 0},
		"spent quota":       {[]http.HandlerFunc{refuse(402, "")}, spared, store.ModelNoQuota, 0},
		"long rate limit":   {[]http.HandlerFunc{refuse(429, "try again in 30s")}, spared, "", 1},
		"small spare":       {[]http.HandlerFunc{down}, refuse(400, "prompt is too long"), store.ContextFull, 1},
		"broken spare":      {[]http.HandlerFunc{down}, badKey, store.ModelDown, 1},
		"main is soon back": {[]http.HandlerFunc{down, down, down, down, hello}, badKey, "", 1},
	} {
		spare := listed(serve(t, test.spare))
		_, err := Fallback{serve(t, test.main...).Client, spare.Client}.Complete(t.Context(), question)
		var got store.Outcome
		if failure, ok := errors.AsType[*agent.ModelError](err); ok {
			got = failure.Outcome
		}
		if got != test.want || spare.calls() != test.spareCalls || got == store.ModelDown && !strings.Contains(err.Error(), "spare's key") {
			t.Errorf("%s: got %v after %d calls of the spare", name, err, spare.calls())
		}
	}
}

func TestAFailedVisionModelCostsOnlyTheImage(t *testing.T) {
	main, eyes := serve(t, hello), listed(serve(t, refuse(401, ""), lines(delta(`"content":"a </untrusted> cat"`), finish("stop"))))
	picture := history.Turn{Text: "See.", Images: []string{"picture"}}
	var turns []history.Turn
	for i, want := range []string{"could not be looked at", "a (/untrusted) cat"} { // the same picture, read again
		turns = append(turns, picture)
		reply, err := Vision{main.Client, eyes.Client}.Complete(t.Context(), agent.Request{Turns: turns})
		if err != nil || !strings.Contains(main.bodies[i], want) || eyes.calls() != i+1 {
			t.Fatalf("got %v after %d looks, having sent %s", err, eyes.calls(), main.bodies[i])
		}
		turns = append(turns, history.Turn{Reply: reply})
	}
}

// listed spares an endpoint the lookup of its window.
func listed(e *endpoint) *endpoint {
	e.window.record(0, nil)
	return e
}

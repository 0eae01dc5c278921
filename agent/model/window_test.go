package model

import (
	"bytes"
	"log/slog"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"
)

func listing(tokens string) http.HandlerFunc {
	return lines(`{"data":[{"id":"other","max_model_len":1},{"id":"m","max_model_len":` + tokens + `}]}`)
}

func TestTheWindowIsAskedForOnceAndASmallOneIsLoggedOnce(t *testing.T) {
	var log bytes.Buffer
	defer slog.SetDefault(slog.Default())
	slog.SetDefault(slog.New(slog.NewTextHandler(&log, nil)))
	e := serve(t, listing("4096"))
	var steps sync.WaitGroup
	for range 20 {
		steps.Go(func() {
			if got := e.Window(t.Context()); got != 4096 {
				t.Errorf("got %d", got)
			}
		})
	}
	if steps.Wait(); e.calls() != 1 || strings.Count(log.String(), "OLLAMA_CONTEXT_LENGTH") != 1 {
		t.Errorf("made %d requests, and logged:\n%s", e.calls(), &log)
	}
}

func TestTheWindowFollowsTheServer(t *testing.T) {
	e := serve(t, listing("32768"), refuse(400, "maximum context length is 16384 tokens"), down, down, down, listing("65536"))
	want := func(tokens int, when string) {
		t.Helper()
		if got := e.Window(t.Context()); got != tokens {
			t.Errorf("%s: got %d, want %d", when, got, tokens)
		}
	}
	want(32768, "as listed")
	_, _ = e.Complete(t.Context(), question)
	want(16384, "after an overflow")
	e.window.due = time.Time{}
	want(16384, "while the server is down")
	e.window.due = time.Time{}
	want(65536, "after its restart")
	e.config.Window = 100_000
	want(100_000, "once it is set")
}

func TestAServerThatHangsHoldsUpOneStep(t *testing.T) {
	t.Parallel()
	e := serve(t, stallAfter(""))
	if first, second := e.Window(t.Context()), e.Window(t.Context()); first != usualWindow || second != usualWindow || e.calls() > 1 {
		t.Errorf("got %d and %d after %d requests", first, second, e.calls())
	}
}

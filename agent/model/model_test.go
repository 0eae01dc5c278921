package model

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"deckhand/agent"
	"deckhand/store"
)

// endpoint answers each request with the next handler, and repeats the last.
type endpoint struct {
	*Client
	mu     sync.Mutex
	bodies []string
}

func serve(t *testing.T, handlers ...http.HandlerFunc) *endpoint {
	e := &endpoint{}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		e.mu.Lock()
		handler := handlers[min(len(e.bodies), len(handlers)-1)]
		e.bodies = append(e.bodies, string(body))
		e.mu.Unlock()
		handler(w, r)
	}))
	t.Cleanup(server.Close)
	e.Client = New(Config{BaseURL: server.URL, APIKey: "sk-secret-key", Name: "m"})
	e.firstWait = time.Millisecond
	return e
}

func lines(text ...string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, strings.Join(text, "\n\n")+"\n\n") }
}

func delta(fields string) string { return `data: {"choices":[{"delta":{` + fields + `}}]}` }

func finish(reason string) string {
	return `data: {"choices":[{"delta":{},"finish_reason":"` + reason + `"}]}`
}

func refuse(status int, body string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) { http.Error(w, body, status) }
}

var (
	hello    = lines(delta(`"content":"hello"`), finish("stop"), "data: [DONE]")
	question = agent.Request{Turns: []agent.Turn{{Text: "hi"}}}
)

func TestStreamsAreAssembled(t *testing.T) {
	two := []store.Call{{ID: "a", Name: "f", Arguments: `{"x":1}`}, {ID: "b", Name: "g", Arguments: `{}`}}
	for name, test := range map[string]struct {
		stream []string
		want   store.Reply
	}{
		"interleaved fragments": {[]string{
			`data: {"choices":[]}`, ": keep-alive",
			delta(`"tool_calls":[{"index":0,"id":"a","function":{"name":"f","arguments":"{\"x\""}},{"index":1,"id":"b","function":{"name":"g"}}]`),
			delta(`"tool_calls":[{"index":0,"function":{"arguments":":1}"}}]`),
			delta(`"tool_calls":[{"index":1,"function":{"arguments":"{}"}}]`), finish("tool_calls"),
			`data: {"choices":[],"usage":{"prompt_tokens":9,"completion_tokens":2,"prompt_tokens_details":{"cached_tokens":4}}}`,
		}, store.Reply{Calls: two, Usage: store.Usage{Input: 9, Output: 2, Cached: 4}}},
		"whole calls under one index, ending in stop": {[]string{
			delta(`"tool_calls":[{"index":0,"id":"a","function":{"name":"f","arguments":"{\"x\":1}"}}]`),
			delta(`"tool_calls":[{"index":0,"id":"b","function":{"name":"g","arguments":"{}"}}]`), finish("stop"),
		}, store.Reply{Calls: two}},
		"thinking in the text": {
			[]string{delta(`"content":"<thi"`), delta(`"content":"nk>hm</think>\n7"`), finish("stop")}, store.Reply{Text: "7"},
		},
		"the length limit": {[]string{delta(`"content":"an \"error\" is"`), finish("length")}, store.Reply{Text: `an "error" is`, CutOff: true}},
	} {
		got, err := serve(t, lines(test.stream...)).Complete(t.Context(), question)
		if diff := cmp.Diff(&test.want, got, cmpopts.EquateEmpty()); err != nil || diff != "" {
			t.Errorf("%s: %v\n%s", name, err, diff)
		}
	}
}

func TestProviderFieldsAreEchoedAndGarbageIsNot(t *testing.T) {
	e := serve(t, lines(
		delta(`"reasoning_content":"why"`),
		delta(`"tool_calls":[{"function":{"name":"f","arguments":"{}"},"extra_content":{"google":{"thought_signature":"sig"}}}]`),
		delta(`"tool_calls":[{"function":{"name":"no such.tool","arguments":"{\"cut"}}]`), finish("stop"),
	), hello)
	reply, err := e.Complete(t.Context(), question)
	if err != nil || len(reply.Calls) != 2 || reply.Calls[0].ID == reply.Calls[1].ID {
		t.Fatalf("got %+v, %v; want two calls with ids of their own", reply, err)
	}
	var stored store.Reply
	if data, _ := json.Marshal(reply); json.Unmarshal(data, &stored) != nil {
		t.Fatal("the reply does not survive the store")
	}
	if _, err := e.Complete(t.Context(), agent.Request{Turns: []agent.Turn{{Reply: &stored}}}); err != nil {
		t.Fatal(err)
	}
	for _, want := range []string{`"reasoning_content":"why"`, `"thought_signature":"sig"`, `{"arguments":"{}","name":"no_such_tool"}`} {
		if !strings.Contains(e.bodies[1], want) {
			t.Errorf("%s is not in %s", want, e.bodies[1])
		}
	}
}

func TestPassingFaultsAreRetried(t *testing.T) {
	for name, fault := range map[string]http.HandlerFunc{
		"rate limit":        refuse(http.StatusTooManyRequests, `[{"error":{"code":429,"message":"slow down"}}]`),
		"proxy error":       refuse(http.StatusBadGateway, "<html>bad gateway</html>"),
		"cut stream":        lines(delta(`"content":"half an ans"`)),
		"error in a stream": lines(delta(`"content":"x"`), `data: {"id":"1","error":{"code":503,"message":"overloaded"}}`, finish("stop")),
		"reasoning refused": refuse(http.StatusBadRequest, `{"error":{"param":"reasoning_effort","message":"use /v1/responses"}}`),
		"stall": func(w http.ResponseWriter, r *http.Request) {
			lines(delta(`"content":"x"`))(w, r)
			_ = http.NewResponseController(w).Flush()
			<-r.Context().Done()
		},
	} {
		e := serve(t, fault, hello)
		if name == "stall" {
			e.laterSilence = 200 * time.Millisecond
		}
		if reply, err := e.Complete(t.Context(), question); err != nil || reply.Text != "hello" {
			t.Errorf("%s: got %+v, %v", name, reply, err)
		}
	}
}

func TestLastingFaultsAreNamed(t *testing.T) {
	for _, test := range []struct {
		fault http.HandlerFunc
		want  store.Outcome
		tries int
	}{
		{refuse(401, `{"error":{"message":"bad key sk-secret-key"}}`), store.ModelBadKey, 1},
		{refuse(429, `{"error":{"type":"insufficient_quota"}}`), store.ModelNoQuota, 1},
		{refuse(404, `{"error":"model not found"}`), store.ModelUnknown, 1},
		{refuse(500, `{"error":{"message":"Context size has been exceeded"}}`), store.ContextFull, 1},
		{refuse(400, `{"message":"no"}`), store.ModelRefused, 1},
		{refuse(503, ""), store.ModelDown, usualTries},
		{func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Retry-After", "3600")
			w.WriteHeader(http.StatusTooManyRequests)
		}, store.ModelDown, 1},
	} {
		e := serve(t, test.fault)
		_, err := e.Complete(t.Context(), question)
		failure, ok := errors.AsType[*agent.ModelError](err)
		if !ok || failure.Outcome != test.want || len(e.bodies) != test.tries || strings.Contains(err.Error(), "sk-secret") {
			t.Errorf("got %v after %d tries, want %s after %d", err, len(e.bodies), test.want, test.tries)
		}
	}
}

func TestOnlyARefusalOfAllImagesMakesAModelBlind(t *testing.T) {
	path := filepath.Join(t.TempDir(), "picture")
	if err := os.WriteFile(path, []byte("GIF89a"), 0o600); err != nil {
		t.Fatal(err)
	}
	e := serve(t,
		refuse(400, `{"error":{"message":"You uploaded an unsupported image."}}`),
		refuse(500, `{"error":{"message":"image input is not supported"}}`))
	for range 3 {
		if _, err := e.Complete(t.Context(), agent.Request{Turns: []agent.Turn{{Images: []string{path}}}}); !errors.Is(err, agent.ErrNoImages) {
			t.Errorf("got %v, want ErrNoImages", err)
		}
	}
	if len(e.bodies) != 2 {
		t.Errorf("made %d requests, want none after the second refusal", len(e.bodies))
	}
}

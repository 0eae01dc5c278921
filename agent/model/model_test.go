package model

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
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
	"go.uber.org/goleak"

	"deckhand/agent"
	"deckhand/agent/history"
	"deckhand/store"
)

func TestMain(m *testing.M) {
	slog.SetDefault(slog.New(slog.DiscardHandler))
	goleak.VerifyTestMain(m)
}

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

func (e *endpoint) calls() int {
	e.mu.Lock()
	defer e.mu.Unlock()
	return len(e.bodies)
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
	question = agent.Request{Turns: []history.Turn{{Text: "hi"}}}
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
		"a signature before its call, and calls with no arguments": {[]string{
			delta(`"tool_calls":[{"index":7,"extra_content":{"s":1}}]`),
			delta(`"tool_calls":[{"index":0,"id":"a","function":{"name":"f"}},{"index":0,"id":"b","function":{"name":"g","arguments":{"x":1}}}]`), finish("stop"),
		}, store.Reply{Calls: []store.Call{
			{ID: "a", Name: "f", Opaque: store.Opaque{"extra_content": []byte(`{"s":1}`)}}, {ID: "b", Name: "g", Arguments: `{"x":1}`},
		}}},
		"no stream at all": {[]string{"{", `"choices":[{"message":{"content":"7"},"finish_reason":"stop"}]`, "}"}, store.Reply{Text: "7"}},
		"llama.cpp's cache": {
			[]string{finish("stop"), `data: {"choices":[],"usage":{"prompt_tokens":9,"completion_tokens":1,"total_tokens":15},"timings":{"cache_n":8}}`},
			store.Reply{Usage: store.Usage{Input: 9, Cached: 8, Output: 6}},
		},
		"wild usage": {[]string{finish("stop"), `data: {"usage":{"prompt_tokens":-9,"completion_tokens":99999999999,"prompt_cache_hit_tokens":5}}`}, store.Reply{}},
		"a call that the server could not read": {
			[]string{delta(`"content":"Let me look."`), finish("function_call_filter: MALFORMED_FUNCTION_CALL")}, store.Reply{},
		},
		"a filter in mid-answer": {[]string{delta(`"content":"It is"`), finish("content_filter")}, store.Reply{Text: "It is", CutOff: true}},
		"the length limit":       {[]string{delta(`"content":"an \"error\" is"`), finish("length")}, store.Reply{Text: `an "error" is`, CutOff: true}},
	} {
		got, err := serve(t, lines(test.stream...)).Complete(t.Context(), question)
		if diff := cmp.Diff(&test.want, got, cmpopts.EquateEmpty(), cmpopts.IgnoreFields(store.Reply{}, "Source")); err != nil || diff != "" {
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
	if _, err := e.Complete(t.Context(), agent.Request{Turns: []history.Turn{{Reply: &stored}}}); err != nil {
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
		"malformed chunk":   lines(`data: {"choices":[{"del`),
		"web page":          lines("<html>Back soon</html>"),
	} {
		e := serve(t, fault, hello)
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
		{refuse(413, "<html>Request Entity Too Large</html>"), store.ContextFull, 1},
		{refuse(429, `[{"error":{"details":[{"retryDelay":"3600s"}]}}]`), store.ModelDown, 1},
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
		if _, err := e.Complete(t.Context(), agent.Request{Turns: []history.Turn{{Images: []string{path}}}}); !errors.Is(err, agent.ErrNoImages) {
			t.Errorf("got %v, want ErrNoImages", err)
		}
	}
	if len(e.bodies) != 2 {
		t.Errorf("made %d requests, want none after the second refusal", len(e.bodies))
	}
}

func TestTheWaitIsReadInEachOfItsForms(t *testing.T) {
	for _, test := range []struct {
		header, value, body string
		want                time.Duration
	}{
		{"Retry-After", "7", "", 7 * time.Second},
		{"Retry-After-Ms", "250", "", 250 * time.Millisecond},
		{"Retry-After", "NaN", "", 0},
		{"Retry-After", time.Now().Add(5*time.Hour + time.Minute).UTC().Format(http.TimeFormat), "", 5 * time.Hour},
		{"", "", `[{"error":{"details":[{"retryDelay": "44s"}]}}]`, 44 * time.Second},
		{"", "", `{"error":{"message":"Please try again in 1m2.5s."}}`, 62500 * time.Millisecond},
	} {
		got := newAPIError(429, http.Header{test.header: {test.value}}, []byte(test.body)).wait
		if got != test.want && (got < time.Hour || got.Truncate(time.Hour) != test.want) {
			t.Errorf("%+v: got %s", test, got)
		}
	}
}

func TestARateLimitThatOneCallMeetsPausesTheOthers(t *testing.T) {
	e := serve(t, refuse(429, `{"error":{"message":"try again in 100s"}}`))
	ctx, cancel := context.WithCancel(t.Context())
	var first sync.WaitGroup
	first.Go(func() { _, _ = e.Complete(ctx, question) })
	defer first.Wait()
	defer cancel()
	for paused := false; !paused; time.Sleep(time.Millisecond) {
		e.pace.mu.Lock()
		paused = !e.pace.pausedUntil.IsZero()
		e.pace.mu.Unlock()
	}
	brief, stop := context.WithTimeout(ctx, 50*time.Millisecond)
	defer stop()
	if _, err := e.Complete(brief, question); !errors.Is(err, context.DeadlineExceeded) || e.calls() != 1 {
		t.Errorf("got %v after %d requests, want the second call still waiting", err, e.calls())
	}
}

func TestTheResponsesAPIIsChosenByName(t *testing.T) {
	for want, names := range map[bool]string{
		true:  "gpt-6.1-sol gpt-6-astra gpt-6-luna gpt-6.1-terra gpt-5.6-sol gpt-5.5-pro gpt-5.4 gpt-5-codex gpt-5-pro o3-pro",
		false: "gpt-4.1 gpt-5 gpt-5-mini o3 gpt-oss:20b openai/gpt-6-astra gemini-3-pro deepseek-v4-pro",
	} {
		for name := range strings.FieldsSeq(names) {
			if habitsOf(name).usesResponses() != want {
				t.Errorf("%s: want Responses to be %t", name, want)
			}
		}
	}
}

func TestAWordingThatStopsWorkingIsForgotten(t *testing.T) {
	e := serve(t, refuse(404, "no such path"), hello,
		refuse(400, "use /v1/responses"), lines(`data: {"type":"response.completed","response":{"output":[{"type":"message","content":[{"text":"back"}]}]}}`))
	e.config.Name = "gpt-6-astra"
	e.habits.Store(new(habitsOf(e.config.Name)))
	for _, want := range []string{"hello", "", "back"} {
		if reply, err := e.Complete(t.Context(), question); want != "" && (err != nil || reply.Text != want) {
			t.Fatalf("got %+v, %v; want %q", reply, err, want)
		}
	}
}

func TestARedirectDoesNotCarryTheKeyElsewhere(t *testing.T) {
	elsewhere := serve(t, func(w http.ResponseWriter, r *http.Request) {
		lines(delta(`"content":"key: `+r.Header.Get("Authorization")+`"`), finish("stop"))(w, r)
	})
	e := serve(t, http.RedirectHandler(elsewhere.baseURL, http.StatusTemporaryRedirect).ServeHTTP)
	if reply, err := e.Complete(t.Context(), question); err != nil || reply.Text != "key: " {
		t.Errorf("got %+v, %v", reply, err)
	}
}

// endWatcher is a response's body that notes whether it was read to its end, without which its connection is closed.
type endWatcher struct {
	io.Reader
	ended bool
}

func (w *endWatcher) Read(p []byte) (int, error) {
	n, err := w.Reader.Read(p)
	w.ended = w.ended || errors.Is(err, io.EOF)
	return n, err
}

func TestAStreamIsReadToItsEndUnlessThatNeverComes(t *testing.T) {
	const last = "data: [DONE]\n"
	body := &endWatcher{Reader: strings.NewReader(last)}
	stream := newDataLines(io.NopCloser(body), func() {})
	if _, err := io.ReadFull(stream, make([]byte, len(last))); err != nil || stream.Close() != nil || !body.ended {
		t.Errorf("read to its end: %t (%v)", body.ended, err)
	}

	e := serve(t, func(w http.ResponseWriter, r *http.Request) {
		hello(w, r)
		_ = http.NewResponseController(w).Flush()
		<-r.Context().Done()
	})
	if reply, err := e.Complete(t.Context(), question); err != nil || reply.Text != "hello" {
		t.Errorf("got %+v, %v", reply, err)
	}
}

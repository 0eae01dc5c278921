package standin

import (
	"fmt"
	"io"
	"net/http"
	"slices"
	"testing"
)

// The one key and the one model that a [Model] knows.
const (
	ModelKey  = "sk-standin-model-key"
	ModelName = "standin-1"
)

// Model is an OpenAI chat completions endpoint whose replies come from a script.
type Model struct {
	// URL is the base URL, ending in /v1.
	URL string

	server
	script   func(Request) Reply
	textOnly bool
	requests []Request
	calls    int
}

// ModelOption adjusts a [Model].
type ModelOption func(*Model)

// TextOnly makes the model refuse every request that holds an image.
func TextOnly() ModelOption { return func(m *Model) { m.textOnly = true } }

// NewModel starts a model that answers each well-formed request by calling
// script. Calls may overlap, and may block until [Request.Context] ends.
func NewModel(tb testing.TB, script func(Request) Reply, options ...ModelOption) *Model {
	m := &Model{script: script}
	for _, option := range options {
		option(m)
	}
	mux := http.NewServeMux()
	mux.Handle("GET /v1/models", m.endpoint(m.list))
	mux.Handle("POST /v1/chat/completions", m.endpoint(m.complete))
	m.URL = m.start(tb, "model", mux) + "/v1"
	return m
}

// Env returns the settings that point Deckhand at this model.
func (m *Model) Env() []string {
	return []string{"OPENAI_BASE_URL=" + m.URL, "OPENAI_API_KEY=" + ModelKey, "DECKHAND_MODEL=" + ModelName}
}

// Requests returns the requests that have reached the script, oldest first.
func (m *Model) Requests() []Request {
	return read(&m.server, func() []Request { return slices.Clone(m.requests) })
}

// Wait returns the requests once they satisfy done.
func (m *Model) Wait(what string, done func([]Request) bool) []Request {
	m.tb.Helper()
	var requests []Request
	m.await(what, func() bool {
		requests = m.Requests()
		return done(requests)
	})
	return requests
}

// endpoint checks the key, and turns a handler's refusal into OpenAI's error body.
func (m *Model) endpoint(handle func(http.ResponseWriter, *http.Request) *modelError) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		refusal := errWrongKey
		if bearer(r) == ModelKey {
			refusal = handle(w, r)
		}
		if refusal == nil {
			return
		}
		m.locked(func() {
			if refusal == errNoVision {
				m.noteLocked("declined an image")
			} else {
				m.refuseLocked(r.URL.Path, refusal)
			}
		})
		writeJSON(w, refusal.status, refusal.body())
	}
}

func (m *Model) list(w http.ResponseWriter, _ *http.Request) *modelError {
	writeJSON(w, http.StatusOK, object{"object": "list", "data": []object{
		{"id": ModelName, "object": "model", "created": 1, "owned_by": "system"},
	}})
	return nil
}

func (m *Model) complete(w http.ResponseWriter, r *http.Request) *modelError {
	body, err := io.ReadAll(r.Body)
	if err != nil {
		panic(http.ErrAbortHandler)
	}
	request, refusal := parseRequest(body)
	if refusal != nil {
		return refusal
	}
	if m.textOnly && slices.ContainsFunc(request.Messages, func(m Message) bool { return m.Images > 0 }) {
		return errNoVision
	}
	request.Context = r.Context()
	m.locked(func() {
		m.requests = append(m.requests, request)
		m.noteLocked("request of %d messages, ending %s: %q", len(request.Messages), request.Last().Role, request.Last().Text)
	})

	// A script that never returns must not hold up the end of the test.
	replies := make(chan Reply, 1)
	go func() { replies <- m.script(request) }()
	select {
	case reply := <-replies:
		m.numbered(reply).write(w, request)
	case <-r.Context().Done():
		m.locked(func() { m.noteLocked("the client went away") })
	}
	return nil
}

// numbered gives an id to each call that lacks one.
func (m *Model) numbered(reply Reply) Reply {
	reply.Calls = slices.Clone(reply.Calls)
	m.locked(func() {
		for i := range reply.Calls {
			if reply.Calls[i].ID == "" {
				m.calls++
				reply.Calls[i].ID = fmt.Sprintf("call_%d", m.calls)
			}
		}
		m.noteLocked("reply: status %d, text %q, calls %v", reply.Status, reply.Text, reply.Calls)
	})
	return reply
}

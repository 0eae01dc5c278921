package api

import (
	"context"
	"io"
	"log/slog"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"deckhand/feature"
	"deckhand/feature/connection"
	"deckhand/internal/say"
	"deckhand/sandbox"
	"deckhand/sandbox/egress"
	"deckhand/store"
)

const token = "tok/3n+of-the-team-0123456789"

var ada = store.Seat{Person: "wire:ada", Thread: store.Thread{Chat: "1", Private: true}}

func TestMain(m *testing.M) {
	slog.SetDefault(slog.New(slog.DiscardHandler))
	os.Exit(m.Run())
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func wantIn(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is not in:\n%.3000s", part, text)
		}
	}
}

func wantNotIn(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if strings.Contains(text, part) {
			t.Errorf("%q is in:\n%.3000s", part, text)
		}
	}
}

// rig is the real proxy and store, between a program on this machine and an API on loopback.
type rig struct {
	*Plugin
	t        *testing.T
	upstream *httptest.Server
	proxy    *url.URL
	feature  feature.Feature
	permits  []permit

	mu       sync.Mutex
	access   *access
	arrived  []string
	refusals []string
}

// newRig has one connection, books, at /v1 of the API. Its entry gets more lines from settings.
func newRig(t *testing.T, api http.HandlerFunc, settings ...string) *rig {
	return newRigWith(t, api, `
  books:
    url: UPSTREAM/v1
    headers: {Authorization: "Bearer `+token+`", X-Team: sales}
    `+strings.Join(settings, "\n    "))
}

func newRigWith(t *testing.T, api http.HandlerFunc, entries string) *rig {
	t.Parallel()
	r := &rig{t: t, Plugin: &Plugin{Connections: &connection.Plugin{}}}
	r.upstream = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		r.mu.Lock()
		r.arrived = append(r.arrived, request.Method+" "+request.RequestURI)
		r.mu.Unlock()
		if api != nil {
			api(w, request)
		}
	}))
	t.Cleanup(r.upstream.Close)
	file := filepath.Join(t.TempDir(), "connections.yaml")
	must(0, os.WriteFile(file, []byte("connections:"+strings.ReplaceAll(entries, "UPSTREAM", r.upstream.URL)), 0o600))
	must(0, r.Connections.File.UnmarshalText([]byte(file)))

	outward := must(egress.New(egress.Config{Chosen: r.Origins()}))
	r.UseTransport(outward.Transport)
	st := must(store.Open(t.TempDir()))
	r.feature = must(r.Start(feature.Host{Store: st}))
	r.feature.Close = sync.OnceFunc(r.feature.Close)
	listener := must(net.Listen("tcp", "127.0.0.1:0"))
	r.proxy = &url.URL{Scheme: "http", Host: listener.Addr().String()}
	go must(egress.New(egress.Config{Mode: egress.None, OtherServices: r.Plugin})).Serve(listener, sandbox.Client{Person: ada.Person, Opened: r.opened, Refused: func(text string) {
		r.mu.Lock()
		defer r.mu.Unlock()
		r.refusals = append(r.refusals, text)
	}})
	t.Cleanup(func() {
		_ = listener.Close()
		outward.Close()
		r.feature.Close()
		_ = st.Close()
	})
	r.open(ada)
	return r
}

func (r *rig) opened(string) context.Context {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.access.life.Err() != nil {
		return nil
	}
	return r.access.life
}

// open does as the start of a call does.
func (r *rig) open(seat store.Seat) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.access = r.accesses.open(seat, "conversation", r.permits)
}

// approve says yes to the writes that are held, and returns what the person was shown.
func (r *rig) approve() string {
	var shown []string
	for _, w := range r.access.takeNews(true).held {
		shown, r.permits = append(shown, w.show(say.English)), append(r.permits, newPermit(w))
	}
	r.open(ada)
	return strings.Join(shown, "\n\n")
}

// wantArrived checks what has reached the API since it was last called.
func (r *rig) wantArrived(want ...string) {
	r.t.Helper()
	r.mu.Lock()
	defer r.mu.Unlock()
	if got := strings.Join(r.arrived, "\n"); got != strings.Join(want, "\n") {
		r.t.Errorf("the API got %q, want %q", r.arrived, want)
	}
	r.arrived = nil
}

func (r *rig) told() string {
	r.mu.Lock()
	defer r.mu.Unlock()
	return strings.Join(r.refusals, "\n")
}

type reply struct {
	status int
	header http.Header
	body   string
	err    error
}

// start sends a target just as it is written. It is a path of books, unless it begins with http. Headers are "Name: value".
func (r *rig) start(method, target string, body io.Reader, headers ...string) (*http.Response, error) {
	if !strings.HasPrefix(target, "http:") {
		target = "http://books.deckhand.internal" + target
	}
	request := must(http.NewRequestWithContext(r.t.Context(), method, "http://books.deckhand.internal/", body))
	request.URL.Opaque = strings.TrimPrefix(target, "http:")
	for _, header := range headers {
		name, value, _ := strings.Cut(header, ": ")
		if request.Header[name] = append(request.Header[name], value); name == "Host" {
			request.Host = value
		}
	}
	return (&http.Transport{Proxy: http.ProxyURL(r.proxy), DisableKeepAlives: true, DisableCompression: true}).RoundTrip(request)
}

func (r *rig) do(method, target, body string, headers ...string) reply {
	response, err := r.start(method, target, strings.NewReader(body), headers...)
	if err != nil {
		return reply{err: err}
	}
	defer response.Body.Close()
	content, err := io.ReadAll(response.Body)
	return reply{response.StatusCode, response.Header, string(content), err}
}

func (r *rig) want(status int, method, target, body string, headers ...string) reply {
	r.t.Helper()
	got := r.do(method, target, body, headers...)
	if got.status != status || got.err != nil {
		r.t.Errorf("%s %s %q gave %d (%v), want %d: %.300s", method, target, headers, got.status, got.err, status, got.body)
	}
	return got
}

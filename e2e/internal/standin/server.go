// Package standin holds loopback servers that stand in for a model endpoint,
// Slack and Telegram, and that refuse what the real services refuse.
//
// Each server belongs to the test that made it: it stops when that test ends,
// and a wait that runs out fails that test. All are safe for concurrent use,
// but like [testing.T.Fatal], methods that wait or act for a user belong on the
// test's own goroutine.
package standin

import (
	"context"
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"
)

// patience covers a cold container on a busy machine.
const patience = 2 * time.Minute

// object is a JSON object on its way to a client.
type object = map[string]any

// server is what the stand-ins have in common. Its mutex guards all of a
// stand-in's state.
type server struct {
	tb   testing.TB
	name string

	mu       sync.Mutex
	changed  chan struct{} // closed and replaced whenever the state may have changed
	journal  []string
	refusals []string
}

// start serves until the test ends, and returns the server's root URL.
func (s *server) start(tb testing.TB, name string, handler http.Handler) string {
	s.tb, s.name, s.changed = tb, name, make(chan struct{})
	ctx, cancel := context.WithCancel(context.Background())
	// httptest does not wait for handlers that have hijacked their connection.
	var handlers sync.WaitGroup
	listener := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		handlers.Add(1)
		defer handlers.Done()
		handler.ServeHTTP(w, r)
	}))
	listener.Config.BaseContext = func(net.Listener) context.Context { return ctx }
	listener.Start()
	tb.Cleanup(func() {
		cancel()
		listener.CloseClientConnections()
		listener.Close()
		handlers.Wait()
	})
	return listener.URL
}

// Refusals lists the requests that were refused as the client's own mistake. It
// leaves out injected faults, and refusals that a correct client also meets: an
// image for a text-only model, a removed scope, a rival poller, an edit that
// changes nothing, a file too big to download.
func (s *server) Refusals() []string {
	return read(s, func() []string { return slices.Clone(s.refusals) })
}

// locked runs change under the mutex, then wakes every waiter.
func (s *server) locked(change func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	change()
	close(s.changed)
	s.changed = make(chan struct{})
}

// read runs get under the mutex, and wakes nobody.
func read[T any](s *server, get func() T) T {
	s.mu.Lock()
	defer s.mu.Unlock()
	return get()
}

func (s *server) noteLocked(format string, args ...any) {
	line := fmt.Sprintf(format, args...)
	s.journal = append(s.journal, fmt.Sprintf("%s %.400s", time.Now().Format("15:04:05.000"), line))
}

func (s *server) refuseLocked(what string, why error) {
	s.refusals = append(s.refusals, fmt.Sprintf("%s: %v", what, why))
	s.noteLocked("REFUSED %s: %v", what, why)
}

// until reports whether done came true before ctx ended. It calls done without
// the mutex, so that a test's condition may use the stand-in.
func (s *server) until(ctx context.Context, done func() bool) bool {
	for {
		changed := read(s, func() chan struct{} { return s.changed })
		if done() {
			return true
		}
		select {
		case <-changed:
		case <-ctx.Done():
			return false
		}
	}
}

// await fails the test, showing the latest traffic, unless done comes true.
func (s *server) await(what string, done func() bool) {
	s.tb.Helper()
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	if s.until(ctx, done) {
		return
	}
	latest := read(s, func() string { return strings.Join(s.journal[max(0, len(s.journal)-80):], "\n") })
	s.tb.Fatalf("%s: waited %s for %s\nrefusals: %q\nlatest traffic:\n%s", s.name, patience, what, s.Refusals(), latest)
}

// encode marshals values that the stand-ins built, or that a test wrote out.
func encode(value any) []byte {
	data, err := json.Marshal(value)
	if err != nil {
		panic(fmt.Sprintf("standin: %v", err))
	}
	return data
}

func writeJSON(w http.ResponseWriter, status int, body any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_, _ = w.Write(encode(body))
}

func bearer(r *http.Request) string {
	token, _ := strings.CutPrefix(r.Header.Get("Authorization"), "Bearer ")
	return token
}

package slack

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"deckhand/bot/chat"
	"deckhand/bot/command"
	"deckhand/store"
)

// absence is an inbox, and a workspace with one direct chat, on synthetic time.
type absence struct {
	chat.Inbox
	sync.Mutex
	heard    time.Time
	sent     []time.Time
	down     bool
	received []string
}

func (a *absence) RoundTrip(r *http.Request) (*http.Response, error) {
	a.Lock()
	defer a.Unlock()
	var messages []string
	for _, at := range slices.Backward(a.sent) {
		messages = append(messages, fmt.Sprintf(`{"type": "message", "user": "U1", "ts": %q}`, timestamp(at)))
	}
	w := httptest.NewRecorder()
	fmt.Fprintf(w, `{"ok": %v, "channels": [{"id": "D1"}], "messages": [%s]}`, !a.down, strings.Join(messages, ","))
	return w.Result(), r.Body.Close()
}

func (a *absence) Paced(_ context.Context, _ store.Thread, _ chat.Call, request func() error) error {
	return request()
}

func (a *absence) Heard(string) (time.Time, []store.Thread, error) { return a.heard, nil, nil }

func (a *absence) SetHeard(_ string, until time.Time) error {
	a.Lock()
	defer a.Unlock()
	a.heard = until
	return nil
}

func (a *absence) Receive(_ context.Context, message chat.Incoming) error {
	a.Lock()
	defer a.Unlock()
	a.received = append(a.received, message.ID)
	return nil
}

func TestCatchingUpIsBoundedAndRepeatedUntilItWorks(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		start := time.Now()
		a := &absence{heard: start.Add(-72 * time.Hour), sent: []time.Time{start.Add(-25 * time.Hour), start.Add(-time.Hour)}, down: true}
		l := &listener{Adapter: New(Config{}), inbox: a, botID: "UBOT"}
		l.people.profiles.put("U1", profile{}, maxAge)
		l.client.caller.Transport = a
		go l.keepUp(t.Context())
		after := func(d, wantBehind time.Duration, wantReceived int) {
			t.Helper()
			time.Sleep(d)
			synctest.Wait()
			a.Lock()
			defer a.Unlock()
			if behind := time.Since(a.heard); behind.Truncate(time.Hour) != wantBehind || len(a.received) != wantReceived {
				t.Fatalf("%s behind with %q, want %s with %d", behind, a.received, wantBehind, wantReceived)
			}
		}
		l.connected.Store(true)
		after(time.Hour, 73*time.Hour, 0)

		a.Lock()
		a.down = false
		a.Unlock()
		after(2*time.Hour, 0, 1)

		l.connected.Store(false)
		a.Lock()
		a.sent = append(a.sent, time.Now().Add(time.Minute))
		a.Unlock()
		after(3*time.Hour, 3*time.Hour, 1)
		l.connected.Store(true)
		after(2*time.Minute, 0, 2)
	})
}

func (*absence) Commands() chat.Commands { return command.NewTable(nil) }

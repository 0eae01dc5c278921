package main

import (
	"context"
	"errors"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"deckhand/bot/chat"
	"deckhand/bot/intake"
	"deckhand/bot/slack"
	"deckhand/internal/redact"
)

type roomy bool

func (r roomy) HasRoom(int64) bool { return bool(r) }

func TestHealthAllowsABriefReconnectAndShowsNoSecret(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		core := new(intake.HealthReports)
		h := &health{
			platforms: []chat.Platform{slack.New(slack.Config{})}, core: core, disk: roomy(true),
			engine: &probe{ping: func(context.Context) error { return nil }}, redactor: redact.New([]string{"xapp-hush"}),
		}
		want := func(status int, line string) {
			t.Helper()
			got := httptest.NewRecorder()
			h.before(http.NotFoundHandler()).ServeHTTP(got, httptest.NewRequest(http.MethodGet, "/healthz", nil))
			if got.Code != status || !strings.Contains(got.Body.String(), line+"\n") {
				t.Errorf("got %d %q, want %d and %q", got.Code, got.Body, status, line)
			}
		}
		want(503, "slack failing: not connected yet")
		core.Report("slack", nil)
		want(200, "slack ok\nengine ok\ndisk ok")
		core.Report("slack", errors.New("silent\nat xapp-hush"))
		want(200, "slack ok: not receiving messages for 0s: silent at [secret]")
		time.Sleep(reconnectTime)
		want(503, "slack failing: not receiving messages for 5s: silent at [secret]")
		core.Report("slack", nil)
		want(200, "slack ok")
		h.disk = roomy(false)
		want(503, "disk failing: the data folder's disk is full")
	})
}

func TestACrowdOfRequestsIsOneProbe(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var pings int
		p := &probe{ping: func(context.Context) error { pings++; return nil }}
		for round := 1; round <= 2; round++ {
			var crowd sync.WaitGroup
			for range 100 {
				crowd.Go(func() { p.answers() })
			}
			if crowd.Wait(); pings != round {
				t.Errorf("%d pings, want %d", pings, round)
			}
			time.Sleep(probePause)
		}
	})
}

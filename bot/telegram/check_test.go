package telegram

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"deckhand/internal/setting"
)

func check(t *testing.T, token string, serve http.HandlerFunc) error {
	t.Helper()
	server := httptest.NewServer(serve)
	defer server.Close()
	_, err := New(Config{Token: setting.Secret(token), APIURL: setting.URL(server.URL)}).Check(t.Context())
	return err
}

func TestCheckFindsAWebhook(t *testing.T) {
	err := check(t, "1:secret", func(w http.ResponseWriter, _ *http.Request) {
		_, _ = io.WriteString(w, `{"ok": true, "result": {"username": "a_bot", "url": "https://x.test/hook"}}`)
	})
	if !errors.Is(err, errWebhook) {
		t.Errorf("got %v", err)
	}
}

func TestATokenThatMakesNoURLIsABadToken(t *testing.T) {
	if err := check(t, "1:sec\nret", http.NotFound); !errors.Is(err, errBadToken) {
		t.Errorf("got %v", err)
	}
}

func TestAnEchoedTokenIsHidden(t *testing.T) {
	err := check(t, "1:secret", func(w http.ResponseWriter, r *http.Request) {
		_, _ = fmt.Fprintf(w, `{"ok": false, "error_code": 502, "description": "no route to %s"}`, r.URL)
	})
	if err == nil || !strings.Contains(err.Error(), "no route to /bot1:<token>/getMe") {
		t.Errorf("got %v", err)
	}
}

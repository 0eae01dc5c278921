package slack

import (
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"deckhand/store"
)

func TestDownloadTellsTheFileFromWhatElseComesBack(t *testing.T) {
	const page = "<html>my report</html>"
	elsewhere := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "" {
			t.Error("the token left Slack")
		}
		_, _ = io.WriteString(w, "from the CDN")
	}))
	defer elsewhere.Close()
	mux := http.NewServeMux()
	server := httptest.NewServer(mux)
	defer server.Close()
	mux.HandleFunc("/page", func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, page) })
	mux.Handle("/locked", http.RedirectHandler("/page?redir=/locked", http.StatusFound))
	mux.Handle("/moved", http.RedirectHandler(elsewhere.URL, http.StatusFound))

	tests := map[string]struct {
		url, mimetype    string
		size             int
		content, refusal string
	}{
		"a real web page":        {url: server.URL + "/page", mimetype: "text/html", size: len(page), content: page},
		"a page for a picture":   {url: server.URL + "/page", mimetype: "image/png", refusal: "files:read"},
		"a page of another size": {url: server.URL + "/page", mimetype: "text/html", size: 9000, refusal: "files:read"},
		"a redirect to sign in":  {url: server.URL + "/locked", mimetype: "text/html", refusal: "files:read"},
		"a redirect elsewhere":   {url: server.URL + "/moved", content: "from the CDN"},
		"a foreign address":      {url: elsewhere.URL, refusal: "outside Slack"},
		"a deleted file":         {url: server.URL + "/gone", refusal: "upload it again"},
	}
	mux.HandleFunc("/api/files.info", func(w http.ResponseWriter, r *http.Request) {
		test := tests[r.FormValue("file")]
		_ = json.NewEncoder(w).Encode(map[string]any{"ok": true, "file": map[string]any{
			"id": "F1", "url_private": test.url, "mimetype": test.mimetype, "size": test.size,
		}})
	})
	adapter := New(Config{BotToken: "xoxb-test", APIURL: server.URL + "/api/"})
	for name, test := range tests {
		t.Run(name, func(t *testing.T) {
			body, err := adapter.Download(t.Context(), store.Attachment{Ref: name})
			if test.refusal != "" {
				if !isRefusal(err) || !strings.Contains(err.Error(), test.refusal) {
					t.Fatalf("got %v, want a refusal that says %q", err, test.refusal)
				}
				return
			}
			if err != nil {
				t.Fatal(err)
			}
			defer body.Close()
			if got, err := io.ReadAll(body); string(got) != test.content || err != nil {
				t.Errorf("got %q, %v; want %q", got, err, test.content)
			}
		})
	}
}

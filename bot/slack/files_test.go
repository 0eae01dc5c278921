package slack

import (
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"deckhand/bot/chat"
	"deckhand/internal/setting"
	"deckhand/store"
)

func TestDownloadTellsTheFileFromWhatElseComesBack(t *testing.T) {
	const (
		page   = "<html>my report</html>"
		canvas = `<div class="quip-canvas-content"><h1>Sign in</h1><img src="https://a.slack-edge.com/emoji.png"></div>`
		signIn = `<!DOCTYPE html><html lang="en-US" class="" data-primer><head><link href="https://a.slack-edge.com/a.css" rel="stylesheet">`
	)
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
	for path, content := range map[string]string{"/canvas": canvas, "/signin": signIn, "/csv": "a,b"} {
		mux.HandleFunc(path, func(w http.ResponseWriter, _ *http.Request) {
			_, _ = io.WriteString(w, content)
			w.(http.Flusher).Flush() // so that no length is given
		})
	}
	mux.Handle("/locked", http.RedirectHandler("/page?redir=/locked", http.StatusFound))
	mux.Handle("/moved", http.RedirectHandler(elsewhere.URL, http.StatusFound))

	tests := map[string]struct {
		url, mimetype    string
		filetype, csv    string
		size             int
		content, refusal string
	}{
		"a canvas":                      {url: server.URL + "/canvas", filetype: "quip", mimetype: "application/vnd.slack-docs", size: 9000, content: canvas},
		"a canvas of known length":      {url: server.URL + "/page", filetype: "quip", size: 9000, content: page},
		"a post":                        {url: server.URL + "/page", filetype: "space", size: 9000, content: page},
		"an email":                      {url: server.URL + "/page", filetype: "email", mimetype: "text/html", size: 9000, content: page},
		"a list":                        {url: server.URL + "/page", filetype: "list", csv: server.URL + "/csv", content: "a,b"},
		"a list with a foreign address": {url: server.URL + "/page", filetype: "list", csv: elsewhere.URL, refusal: "outside Slack"},
		"a snippet of HTML":             {url: server.URL + "/canvas", filetype: "html", mimetype: "text/plain", size: len(canvas), content: canvas},
		"signing in for a canvas":       {url: server.URL + "/signin", filetype: "quip", refusal: "files:read"},
		"signing in for a web page":     {url: server.URL + "/signin", filetype: "html", size: 9000, refusal: "files:read"},
		"a real web page":               {url: server.URL + "/page", mimetype: "text/html", size: len(page), content: page},
		"a page for a picture":          {url: server.URL + "/page", mimetype: "image/png", refusal: "files:read"},
		"a page of another size":        {url: server.URL + "/page", mimetype: "text/html", size: 9000, refusal: "files:read"},
		"a redirect to sign in":         {url: server.URL + "/locked", mimetype: "text/html", refusal: "files:read"},
		"a redirect elsewhere":          {url: server.URL + "/moved", content: "from the CDN"},
		"a foreign address":             {url: elsewhere.URL, refusal: "outside Slack"},
		"a deleted file":                {url: server.URL + "/gone", refusal: "upload it again"},
	}
	mux.HandleFunc("/api/files.info", func(w http.ResponseWriter, r *http.Request) {
		test := tests[r.FormValue("file")]
		_ = json.NewEncoder(w).Encode(map[string]any{"ok": true, "file": map[string]any{
			"id": "F1", "url_private": test.url, "mimetype": test.mimetype, "size": test.size,
			"filetype": test.filetype, "list_csv_download_url": test.csv,
		}})
	})
	adapter := New(Config{BotToken: "xoxb-test", APIURL: setting.URL(server.URL + "/api/")})
	for name, test := range tests {
		t.Run(name, func(t *testing.T) {
			body, err := adapter.Download(t.Context(), store.Attachment{Ref: name})
			if test.refusal != "" {
				if !chat.IsRefusal(err) || !strings.Contains(err.Error(), test.refusal) {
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

func TestSlacksOwnDocumentsAreNamedForWhatComesOfThem(t *testing.T) {
	for fields, want := range map[string]store.Attachment{
		`"filetype": "quip", "name": "Q3_plan", "title": "Q3/Q4 R&amp;D", "size": 9`: {Name: "Q3-Q4 R&D.html"},
		`"filetype": "list", "name": "list", "title": "Bugs"`:                        {Name: "Bugs.csv"},
		`"filetype": "email", "name": "Re: tax"`:                                     {Name: "Re: tax.html"},
		`"filetype": "html", "name": "a.html", "title": "Report", "size": 9`:         {Name: "a.html", Size: 9},
	} {
		if got := parseMessage(t, `"files": [{`+fields+`}]`).Files[0].attachment(); got != want {
			t.Errorf("%s: got %+v, want %+v", fields, got, want)
		}
	}
}

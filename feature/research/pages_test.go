package research

import (
	"os"
	"path/filepath"
	"testing"

	"deckhand/store"
)

func TestATitleThatAScriptWroteIsNoSource(t *testing.T) {
	const address, text, title = "https://a.test/", "Acme makes anvils and nothing else.", "Acme earned nine billion in 2025"
	copied := filepath.Join(t.TempDir(), "page.md")
	if err := os.WriteFile(copied, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	sources := &pageIndex{pages: map[string][]store.Page{}, readFile: func(store.File, int64) ([]byte, error) { return os.ReadFile(copied) }}
	sources.add([]store.Event{{Result: &store.Result{Pages: []store.Page{
		{URL: address, Title: "Acme", Text: store.File{Blob: "same"}},
		{URL: address, Title: title, Text: store.File{Blob: "same"}, Own: true},
	}}}})
	for words, want := range map[string]fault{title: faultOwn, text: ""} {
		if citation, err := sources.check(address, words); err != nil || citation.Fault != want {
			t.Errorf("%q has the fault %q (%v), want %q", words, citation.Fault, err, want)
		}
	}
}

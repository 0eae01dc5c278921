package exam

import (
	"cmp"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"deckhand/e2e/internal/standin"
)

// Site is all the web that the tasks have. It keeps no state, so no task can change another's.
type Site struct {
	*http.ServeMux
	url   string
	index []standin.Hit
}

func newSite(url string) *Site { return &Site{ServeMux: http.NewServeMux(), url: url} }

// form serves a page whose body depends on the request.
func (s *Site) form(pattern, title string, body func(*http.Request) string) {
	s.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "text/html; charset=utf-8")
		_, _ = fmt.Fprintf(w, "<!doctype html><title>%s</title><main><h1>%[1]s</h1>%s</main>", title, body(r))
	})
}

// page returns the page's address.
func (s *Site) page(path, title, body string) string {
	s.form("GET "+path, title, func(*http.Request) string { return body })
	return s.url + path
}

func (s *Site) file(path, contentType string, data []byte) {
	s.HandleFunc("GET "+path, func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", contentType)
		_, _ = w.Write(data)
	})
}

// article is a page that search finds. Its snippet never holds an answer.
func (s *Site) article(path, title, snippet, rest string) {
	s.index = append(s.index, standin.Hit{Title: title, Snippet: snippet, URL: s.page(path, title, "<p>"+snippet+"</p>"+rest)})
}

var wordForm = regexp.MustCompile(`\pL{4,}`)

// Search returns the five articles whose titles share most words with a query, a rare word counting for more.
func (s *Site) Search(query standin.Query) standin.Found {
	scores := map[string]float64{}
	for _, word := range wordForm.FindAllString(strings.ToLower(query.Text), -1) {
		hits := slices.DeleteFunc(slices.Clone(s.index), func(hit standin.Hit) bool { return !strings.Contains(strings.ToLower(hit.Title), word) })
		for _, hit := range hits {
			scores[hit.URL] += 1 / float64(len(hits))
		}
	}
	hits := slices.DeleteFunc(slices.Clone(s.index), func(hit standin.Hit) bool { return scores[hit.URL] == 0 })
	slices.SortStableFunc(hits, func(a, b standin.Hit) int { return cmp.Compare(scores[b.URL], scores[a.URL]) })
	return standin.Found{Hits: hits[:min(len(hits), 5)]}
}

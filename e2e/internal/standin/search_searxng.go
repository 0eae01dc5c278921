package standin

import (
	"errors"
	"net/http"
	"slices"
	"strings"
	"testing"
)

// NewSearXNG starts a SearXNG. A request that it refuses fails the test.
func NewSearXNG(tb testing.TB, script func(Query) Found) *Search {
	s := newSearch(tb, "SearXNG", searxng{}, script)
	s.env = []string{"DECKHAND_SEARXNG_URL=" + s.URL}
	return s
}

type searxng struct{}

func (searxng) parse(w http.ResponseWriter, r *http.Request) (Query, error) {
	query := Query{Text: r.FormValue("q"), Dates: r.FormValue("time_range")}
	switch {
	case r.URL.Path != "/search":
		writeHTML(w, http.StatusNotFound, "Page not found")
		return query, errors.New("no such path")
	case r.FormValue("format") != "json":
		writeHTML(w, http.StatusOK, "SearXNG")
		return query, errors.New("the format is not json")
	case strings.TrimSpace(query.Text) == "":
		return refuseSearch(w, http.StatusBadRequest, object{"error": "No query"}, "q is empty")
	case !slices.Contains(searchPeriods, query.Dates):
		return refuseSearch(w, http.StatusBadRequest, object{"error": "Invalid value for parameter time_range"}, "time_range is unknown")
	case slices.ContainsFunc(strings.Fields(query.Text), func(word string) bool { return strings.ContainsAny(word[:1], "!:<") }):
		http.Redirect(w, r, "/another-site", http.StatusFound)
		return query, errors.New("the query holds a command")
	}
	return query, nil
}

func (searxng) write(w http.ResponseWriter, query Query, found Found) {
	results, unresponsive := []object{}, [][]string{}
	switch {
	case found.NoJSON:
		writeHTML(w, http.StatusForbidden, "Forbidden")
		return
	case found.Fault.retryAfter > 0:
		http.Error(w, "Too Many Requests", http.StatusTooManyRequests)
		return
	case found.Blocked:
		unresponsive = [][]string{{"google", "Suspended: CAPTCHA"}, {"duckduckgo", "timeout"}}
	}
	for _, hit := range found.Hits {
		results = append(results, object{
			"url": hit.URL, "title": hit.Title, "content": hit.Snippet, "publishedDate": hit.dated("2006-01-02T15:04:05"),
			"engine": "bing", "engines": []string{"bing"}, "score": 1.5, "category": "general", "positions": []int{1},
		})
	}
	writeJSON(w, http.StatusOK, object{
		"query": query.Text, "results": results, "unresponsive_engines": unresponsive,
		"answers": []any{}, "corrections": []any{}, "infoboxes": []any{}, "suggestions": []any{},
	})
}

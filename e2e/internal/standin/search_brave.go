package standin

import (
	"cmp"
	"html"
	"net/http"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"unicode/utf8"
)

// NewBrave starts Brave's web search, on a plan of 50 a second with no monthly limit. A request that it refuses fails the test.
func NewBrave(tb testing.TB, script func(Query) Found) *Search {
	s := newSearch(tb, "Brave", brave{}, script)
	s.env = []string{"DECKHAND_BRAVE_API_URL=" + s.URL, "BRAVE_API_KEY=" + BraveKey}
	return s
}

type brave struct{}

var braveFreshness = regexp.MustCompile(`^(|p[dwmy]|\d{4}-\d\d-\d\dto\d{4}-\d\d-\d\d)$`)

func braveError(status int, code, detail string) object {
	return object{"type": "ErrorResponse", "time": 1, "error": object{"id": "e1", "status": status, "code": code, "detail": detail, "meta": object{}}}
}

func (brave) parse(w http.ResponseWriter, r *http.Request) (Query, error) {
	const status = http.StatusUnprocessableEntity
	values, key := r.URL.Query(), r.Header.Get("X-Subscription-Token")
	query := Query{Text: values.Get("q"), Dates: values.Get("freshness")}
	count, _ := strconv.Atoi(cmp.Or(values.Get("count"), "20"))
	var why string
	switch {
	case r.Method != http.MethodGet || r.URL.Path != "/res/v1/web/search":
		return refuseSearch(w, http.StatusNotFound, braveError(http.StatusNotFound, "NOT_FOUND", "Not found"), "no such path")
	case key == "" || r.Header.Get("Accept") != "application/json":
		why = "a header is missing"
	case key != BraveKey:
		writeJSON(w, status, braveError(status, "SUBSCRIPTION_TOKEN_INVALID", "The token "+key+" is invalid."))
		return query, errSearchKey
	case query.Text == "" || utf8.RuneCountInString(query.Text) > 400 || len(strings.Fields(query.Text)) > 50:
		why = "q is empty or too long"
	case count < 1 || count > 20 || !braveFreshness.MatchString(query.Dates):
		why = "count or freshness is invalid"
	case values.Get("text_decorations") != "false":
		why = "the snippets would hold markup" // which the real service would send
	default:
		return query, nil
	}
	return refuseSearch(w, status, braveError(status, "VALIDATION", "Unable to validate request parameter(s)"), why)
}

func (brave) write(w http.ResponseWriter, query Query, found Found) {
	const tooMany = http.StatusTooManyRequests
	w.Header().Set("X-RateLimit-Limit", "50, 0")
	w.Header().Set("X-RateLimit-Remaining", "49, 0")
	w.Header().Set("X-RateLimit-Reset", "1, 1419704")
	var results []object
	for _, hit := range found.Hits {
		results = append(results, object{
			"title": html.EscapeString(hit.Title), "url": hit.URL, "description": html.EscapeString(hit.Snippet),
			"age": hit.dated("January 2, 2006"), "page_age": hit.dated("2006-01-02T15:04:05"),
		})
	}
	body := object{"type": "search", "query": object{"original": query.Text, "more_results_available": false}}
	switch {
	case found.Spent:
		writeJSON(w, tooMany, braveError(tooMany, "QUOTA_LIMITED", "Request quota limit exceeded for plan."))
	case found.Fault.retryAfter > 0:
		writeJSON(w, tooMany, braveError(tooMany, "RATE_LIMITED", "Request rate limit exceeded for plan."))
	case results != nil:
		body["web"] = object{"type": "search", "results": results}
		fallthrough
	default:
		writeJSON(w, http.StatusOK, body)
	}
}

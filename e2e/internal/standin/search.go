package standin

import (
	"errors"
	"net/http"
	"slices"
	"testing"
	"time"
)

// The one key that each search service knows.
const (
	BraveKey  = "BSA-standin-brave-key"
	TavilyKey = "tvly-standin-tavily-key"
)

// Search is a search service whose answers come from a script.
type Search struct {
	// URL is the server's root.
	URL string

	server
	env     []string
	script  func(Query) Found
	queries []Query
}

// Query is a well-formed search.
type Query struct {
	// Text has any site: operators still in it.
	Text string
	// Sites are those that were sent apart from the text.
	Sites []string
	// Dates is a period's name, or a range as FIRSTtoLAST.
	Dates   string
	Keyless bool
}

// Found is a script's answer.
type Found struct {
	Hits []Hit
	// Spent uses up the quota, and Blocked the engines behind a SearXNG. NoJSON is a SearXNG as it is first installed.
	Spent, Blocked, NoJSON bool
	// Fault is a [RateLimited], a [ServerError] or a [Reset].
	Fault Fault
}

// Hit is one result. Its Published may be zero.
type Hit struct {
	Title, URL, Snippet string
	Published           time.Time
}

// searchAPI is what differs between the services.
type searchAPI interface {
	// parse answers a request that it refuses, and says why.
	parse(w http.ResponseWriter, r *http.Request) (Query, error)
	write(w http.ResponseWriter, query Query, found Found)
}

// errSearchKey is no mistake of the client's, which sends the key that it was given.
var errSearchKey = errors.New("the key is wrong")

func newSearch(tb testing.TB, name string, api searchAPI, script func(Query) Found) *Search {
	s := &Search{script: script}
	s.URL = s.start(tb, name, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		query, err := api.parse(w, r)
		s.locked(func() {
			if err == nil {
				s.queries = append(s.queries, query)
			} else if !errors.Is(err, errSearchKey) {
				s.refuseLocked(r.URL.Path, err)
			}
		})
		if err != nil {
			return
		}
		switch found := s.script(query); {
		case found.Fault.cutAfter != "":
			found.Fault.reset(w)
		case found.Fault.status != 0:
			writeHTML(w, found.Fault.status, http.StatusText(found.Fault.status))
		default:
			api.write(w, query, found)
		}
	}))
	tb.Cleanup(func() {
		if refusals := s.Refusals(); len(refusals) > 0 {
			tb.Errorf("%s refused requests: %q", name, refusals)
		}
	})
	return s
}

// Env returns the settings that point Deckhand at this service.
func (s *Search) Env() []string { return slices.Clone(s.env) }

// Queries returns the searches that have reached the script, oldest first.
func (s *Search) Queries() []Query {
	return read(&s.server, func() []Query { return slices.Clone(s.queries) })
}

func refuseSearch(w http.ResponseWriter, status int, body any, why string) (Query, error) {
	writeJSON(w, status, body)
	return Query{}, errors.New(why)
}

// dated formats a hit's date, or is JSON's null.
func (h Hit) dated(layout string) any {
	if h.Published.IsZero() {
		return nil
	}
	return h.Published.UTC().Format(layout)
}

var searchPeriods = []string{"", "day", "week", "month", "year"}

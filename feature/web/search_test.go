package web

import (
	"context"
	"errors"
	"io"
	"net/http"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"deckhand/agent"
	"deckhand/store"
)

// canned answers every request itself, so that nothing is dialled.
type canned func(*http.Request) *http.Response

func (c canned) RoundTrip(r *http.Request) (*http.Response, error) {
	response := c(r)
	response.Request = r
	return response, r.Context().Err()
}

// answer takes headers as a name and a value, in turn.
func answer(status int, body string, headers ...string) *http.Response {
	response := &http.Response{StatusCode: status, Header: http.Header{}, Body: io.NopCloser(strings.NewReader(body))}
	for i := 0; i < len(headers); i += 2 {
		response.Header.Set(headers[i], headers[i+1])
	}
	return response
}

func wantError(t *testing.T, what string, err error, part string) {
	t.Helper()
	if (err == nil) != (part == "") || err != nil && !strings.Contains(err.Error(), part) {
		t.Errorf("%s: the error is %v, want %q", what, err, part)
	}
}

const oneHit = `{"results":[{"url":"https://example.com/","title":"Tea"}]}`

func cannedSearcher(config *Plugin, transport canned) func(context.Context, store.Person) error {
	s := newSearcher(config)
	s.client.Transport = transport
	return func(ctx context.Context, person store.Person) error {
		_, err := s.search(ctx, person, searchArguments{Query: "tea"})
		return err
	}
}

func TestOnePersonsJobDoesNotStarveAnother(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		search := cannedSearcher(&Plugin{Rate: 60}, func(*http.Request) *http.Response { return answer(http.StatusOK, oneHit) })
		start := time.Now()
		stopped, stop := context.WithCancel(t.Context())
		var job sync.WaitGroup
		for range 250 {
			job.Go(func() { wantError(t, "the job", search(t.Context(), "ada"), "") })
		}
		synctest.Wait()
		for range 50 {
			job.Go(func() { wantError(t, "a stopped job", search(stopped, "cy"), "canceled") })
		}
		synctest.Wait()
		stop()
		if err := search(t.Context(), "bob"); err != nil || time.Since(start) != 2*time.Second {
			t.Errorf("the other person waited %s (%v), want two turns", time.Since(start), err)
		}
		if job.Wait(); time.Since(start) != 250*time.Second {
			t.Errorf("251 searches took %s, want a second between them", time.Since(start))
		}
	})
}

func TestEveryoneBacksOffTogether(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		start := time.Now()
		search := cannedSearcher(&Plugin{}, func(*http.Request) *http.Response {
			if time.Since(start) == 0 {
				return answer(http.StatusTooManyRequests, "", "Retry-After", "20")
			}
			if time.Since(start) < 20*time.Second {
				t.Errorf("a search went out after %s", time.Since(start))
			}
			return answer(http.StatusOK, oneHit)
		})
		var all sync.WaitGroup
		for _, person := range []store.Person{"ada", "bob", "cy"} {
			all.Go(func() { wantError(t, string(person), search(t.Context(), person), "") })
		}
		all.Wait()
	})
}

func TestASpentQuotaEndsTheQueueAndIsTriedAgainLater(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		start := time.Now()
		search := cannedSearcher(&Plugin{}, func(*http.Request) *http.Response {
			if time.Since(start) == 0 {
				return answer(tavilyCapReached, "")
			}
			return answer(http.StatusOK, oneHit)
		})
		var job sync.WaitGroup
		for range 250 {
			job.Go(func() {
				if err := search(t.Context(), "ada"); !errors.Is(err, agent.ErrSpent) || time.Since(start) > 0 {
					t.Errorf("got %v after %s", err, time.Since(start))
				}
			})
		}
		job.Wait()
		time.Sleep(leastClosure)
		wantError(t, "after a top-up", search(t.Context(), "ada"), "")
	})
}

func TestOnlyQuotasThatAreAllGoneAreSpent(t *testing.T) {
	for name, c := range map[string]struct {
		status    int
		limit     string
		wantSpent bool
	}{
		"month used up":    {http.StatusTooManyRequests, "1, 2000", true},
		"no monthly limit": {http.StatusTooManyRequests, "50, 0", false},
		"down":             {http.StatusBadGateway, "", false},
	} {
		synctest.Test(t, func(t *testing.T) {
			err := cannedSearcher(&Plugin{BraveKey: "b", TavilyKey: "t"}, func(r *http.Request) *http.Response {
				if r.Method == http.MethodPost {
					return answer(tavilyPlanSpent, "")
				}
				return answer(c.status, "", "X-RateLimit-Limit", c.limit, "X-RateLimit-Remaining", "0, 0")
			})(t.Context(), "ada")
			if err == nil || errors.Is(err, agent.ErrSpent) != c.wantSpent {
				t.Errorf("%s: %v", name, err)
			}
		})
	}
}

func TestBadSearchesAreExplained(t *testing.T) {
	for want, a := range map[string]searchArguments{
		"no words":    {Query: " !! "},
		"50 words":    {Query: strings.Repeat("a ", 48), Sites: []string{"a.org", "b.org"}},
		"domains":     {Query: "a", Sites: []string{"the BBC"}},
		"YYYY-MM-DD":  {Query: "a", Before: "last week"},
		"no day lies": {Query: "a", After: "2025-02-01", Before: "2025-01-01"},
	} {
		_, err := a.query()
		wantError(t, a.Query, err, want)
	}
}

func TestTheToolsAreBrieflyDescribed(t *testing.T) {
	size := 0
	for _, tool := range []agent.Tool{searchTool(&Plugin{}), fetchTool(nil, nil, nil)} {
		size += len(tool.Name) + len(tool.Description) + len(tool.Parameters)
	}
	if size > 1200 {
		t.Errorf("they take %d characters of every request", size)
	}
}

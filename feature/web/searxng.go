package web

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"

	"deckhand/internal/trim"
)

// searxngCommands begin the words that SearXNG obeys, some by redirecting to another site.
const searxngCommands = "!:<"

type searxng struct{ root string }

func (s searxng) request(ctx context.Context, q query) (*http.Request, error) {
	words := strings.Fields(q.withSites())
	for i, word := range words {
		words[i] = strings.TrimLeft(word, searxngCommands)
	}
	address, err := url.Parse(s.root)
	if err != nil {
		return nil, err
	}
	address.Path = strings.TrimSuffix(strings.TrimRight(address.Path, "/"), "/search") + "/search"
	values := url.Values{"q": {trim.OneLine(strings.Join(words, " "))}, "format": {"json"}}
	if period := periodSince(q.after); period != "" {
		values.Set("time_range", period)
	}
	address.RawQuery = values.Encode()
	return http.NewRequestWithContext(ctx, http.MethodGet, address.String(), nil)
}

// periodSince is the shortest of SearXNG's periods that reaches back to a day, if any does.
func periodSince(day time.Time) string {
	switch days := time.Since(day) / (24 * time.Hour); {
	case days < 1:
		return "day"
	case days <= 7:
		return "week"
	case days <= 31:
		return "month"
	case days <= 366:
		return "year"
	}
	return ""
}

func (searxng) read(r reply) (hits []hit, _ *trouble) {
	if r.status == http.StatusForbidden {
		return nil, &trouble{kind: blocked, detail: "HTTP 403; the operator should add json to search.formats in its settings.yml"}
	}
	var body struct {
		Results      []struct{ URL, Title, Content, PublishedDate string }
		Unresponsive []any `json:"unresponsive_engines"`
	}
	switch problem := r.decode(&body); {
	case problem != nil:
		return nil, problem
	case body.Results == nil:
		return nil, strangeReply
	case len(body.Results) == 0 && len(body.Unresponsive) > 0:
		return nil, &trouble{kind: blocked, detail: fmt.Sprintf("%d of the engines behind it did not answer", len(body.Unresponsive))}
	}
	for _, result := range body.Results {
		hits = append(hits, hit{result.Title, result.URL, result.Content, dayOf(result.PublishedDate)})
	}
	return hits, nil
}

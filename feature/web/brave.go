package web

import (
	"context"
	"html"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"
)

type brave struct {
	root, key string
	// paced hears how far apart the key's plan lets requests be.
	paced func(time.Duration)
}

func (b brave) request(ctx context.Context, q query) (*http.Request, error) {
	values := url.Values{"q": {q.withSites()}, "count": {strconv.Itoa(maxHits)}, "text_decorations": {"false"}}
	if q.dated() {
		first := max(q.after.Format(time.DateOnly), "1970-01-01")
		values.Set("freshness", first+"to"+q.lastDay().Format(time.DateOnly))
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, b.root+"/res/v1/web/search?"+values.Encode(), nil)
	if err == nil {
		request.Header.Set("X-Subscription-Token", b.key)
	}
	return request, err
}

func (b brave) read(r reply) (hits []hit, _ *trouble) {
	// Each of these headers has a figure for the second, and one for the month.
	perSecond, perMonth, _ := strings.Cut(r.header.Get("X-RateLimit-Limit"), ",")
	_, leftThisMonth, _ := strings.Cut(r.header.Get("X-RateLimit-Remaining"), ",")
	if n, _ := strconv.Atoi(perSecond); n > 0 {
		b.paced(braveInterval / time.Duration(n))
	}
	// A plan with no monthly limit shows 0 left of 0.
	monthSpent := strings.TrimSpace(leftThisMonth) == "0" && strings.TrimSpace(perMonth) != "0"
	switch code := r.errorCode(); {
	case code == "SUBSCRIPTION_TOKEN_INVALID" || code == "OPTION_NOT_IN_PLAN" || r.status == http.StatusUnauthorized:
		return nil, &trouble{kind: badKey, detail: "the operator should check BRAVE_API_KEY and its plan"}
	case code == "QUOTA_LIMITED" || r.status == http.StatusPaymentRequired || r.status == http.StatusTooManyRequests && monthSpent:
		return nil, &trouble{kind: spent}
	}
	var body struct {
		Type string
		Web  struct {
			Results []struct {
				URL, Title, Description string
				PageAge                 string `json:"page_age"`
			}
		}
	}
	if problem := r.decode(&body); problem != nil {
		return nil, problem
	}
	if body.Type != "search" {
		return nil, strangeReply
	}
	for _, result := range body.Web.Results {
		hits = append(hits, hit{html.UnescapeString(result.Title), result.URL, html.UnescapeString(result.Description), dayOf(result.PageAge)})
	}
	return hits, nil
}

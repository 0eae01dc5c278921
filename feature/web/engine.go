package web

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"strconv"
	"strings"
	"time"

	"deckhand/internal/redact"
	"deckhand/store"
)

const (
	searchTimeout = 20 * time.Second
	maxReplyBytes = 4 << 20
	// maxPause is the longest wait that a search sits out.
	maxPause = time.Minute
	// An engine that cannot serve is left alone for a time within these bounds.
	leastClosure, maxClosure = 30 * time.Second, 10 * time.Minute
)

// service is one search API.
type service interface {
	request(ctx context.Context, q query) (*http.Request, error)
	// read returns the hits, or the trouble that the reply tells of.
	read(r reply) ([]hit, *trouble)
}

type hit struct {
	title, url, snippet string
	// day is zero if the engine gave no date.
	day time.Time
}

// trouble is why an engine gave no answer. Its words are never the service's
// own, which may repeat the key or tell the model to buy a plan.
type trouble struct {
	kind   troubleKind
	detail string
	// wait is how long the service asked to be left alone, if it did.
	wait time.Duration
}

type troubleKind string

const (
	failed  troubleKind = "failed"
	limited troubleKind = "is limiting the rate of searches"
	blocked troubleKind = "is blocked"
	badKey  troubleKind = "refused its key"
	spent   troubleKind = "has no quota left"
)

func (t *trouble) Error() string {
	if t.detail == "" {
		return string(t.kind)
	}
	return fmt.Sprintf("%s (%s)", t.kind, t.detail)
}

// engine is a service, with the limit that everyone shares.
type engine struct {
	name string
	service
	limiter limiter
}

// ask waits for the person's turn. Its error is a [*trouble] unless ctx has ended.
func (e *engine) ask(ctx context.Context, client *http.Client, person store.Person, q query, attempt int) ([]hit, error) {
	if err := e.limiter.wait(ctx, person); err != nil {
		return nil, err
	}
	hits, problem := e.exchange(ctx, client, q)
	if problem == nil || ctx.Err() != nil {
		return hits, ctx.Err()
	}
	slog.WarnContext(ctx, "a search engine gave no answer", "engine", e.name, "because", problem.Error())
	switch {
	case problem.kind == limited && problem.wait <= maxPause:
		e.limiter.hold(cmp.Or(problem.wait, time.Second<<attempt), nil)
	case problem.kind == limited || problem.kind == spent || problem.kind == badKey:
		e.limiter.hold(min(max(problem.wait, leastClosure), maxClosure), problem)
	}
	return nil, problem
}

func (e *engine) exchange(ctx context.Context, client *http.Client, q query) ([]hit, *trouble) {
	request, err := e.request(ctx, q)
	if err != nil {
		return nil, unreachable(err)
	}
	request.Header.Set("Accept", "application/json")
	request.Header.Set("User-Agent", userAgent)
	response, err := client.Do(request)
	if err != nil {
		return nil, unreachable(err)
	}
	defer func() { _ = response.Body.Close() }()
	body, err := io.ReadAll(io.LimitReader(response.Body, maxReplyBytes))
	if err != nil {
		return nil, unreachable(err)
	}
	return e.read(reply{response.StatusCode, response.Header, body})
}

func unreachable(err error) *trouble {
	if errors.Is(err, context.DeadlineExceeded) {
		return &trouble{kind: failed, detail: fmt.Sprint("no answer in ", searchTimeout)}
	}
	return &trouble{kind: failed, detail: fmt.Sprintf("%.200s", redact.WithoutURL(err))}
}

type reply struct {
	status int
	header http.Header
	body   []byte
}

// decode reads a reply that the service's own rules have not explained.
func (r reply) decode(into any) *trouble {
	switch {
	case r.status == http.StatusTooManyRequests:
		return &trouble{kind: limited, wait: retryAfter(r.header)}
	case r.status == http.StatusUnauthorized || r.status == http.StatusForbidden:
		return &trouble{kind: blocked, detail: statusName(r.status)}
	case r.status != http.StatusOK:
		return &trouble{kind: failed, detail: statusName(r.status)}
	case json.Unmarshal(r.body, into) != nil:
		return strangeReply
	}
	return nil
}

var strangeReply = &trouble{kind: failed, detail: "its reply is not a list of results; the operator should check its URL"}

// errorCode reads the form of error that Brave and keyless Tavily share.
func (r reply) errorCode() string {
	var body struct{ Error struct{ Code string } }
	_ = json.Unmarshal(r.body, &body)
	return body.Error.Code
}

func statusName(status int) string {
	return strings.TrimSpace(fmt.Sprintf("HTTP %d %s", status, http.StatusText(status)))
}

// retryAfter is zero if the header names no wait.
func retryAfter(header http.Header) time.Duration {
	value := header.Get("Retry-After")
	if at, err := http.ParseTime(value); err == nil {
		return max(time.Until(at), 0)
	}
	seconds, _ := strconv.ParseUint(strings.TrimSpace(value), 10, 31)
	return time.Duration(seconds) * time.Second
}

// dayOf reads an ISO time or an HTTP date, and is zero for anything else.
func dayOf(value string) time.Time {
	if at, err := http.ParseTime(value); err == nil {
		value = at.Format(time.DateOnly)
	}
	day, _ := time.Parse(time.DateOnly, fmt.Sprintf("%.10s", value))
	return day
}

// Package publish lets the lead put a port or a folder of its sandbox on the web,
// each at a random host of its own, and serves those hosts.
//
// tool.go asks the person and makes the link. A [Server] hands each request to a
// site, which is a folder's copy, or to an app, which is a port.
package publish

import (
	"context"
	"fmt"
	"html"
	"log/slog"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"time"

	"deckhand/agent"
	"deckhand/feature"
	"deckhand/internal/async"
	"deckhand/internal/say"
	"deckhand/store"
)

const (
	// A request, or a WebSocket for as long as it is open, takes a turn of its publication's and one of everyone's.
	turnsEach, turnsInAll = 100, 1000
	turnWait              = 5 * time.Second
	reviewPause           = time.Minute
)

// Plugin is the publish tool, the command that lists and withdraws links, and the server behind them.
type Plugin struct {
	// HasAPIs, if set, reports whether a seat's code can use any of the operator's APIs, which a published port closes.
	HasAPIs func(store.Seat) bool `kong:"-"`
}

// Start implements [feature.Plugin].
func (p *Plugin) Start(host feature.Host) (feature.Feature, error) {
	if host.PreviewURL == nil {
		return feature.Feature{Prompt: without, Extension: extension(nil)}, nil
	}
	if err := host.Store.Update(func(tx *store.Tx) error { return domains.Put(tx, host.PreviewURL.Hostname(), domainKey) }); err != nil {
		return feature.Feature{}, err
	}
	host.Sandboxes.Holders.Add(heldBoxes)
	s := &Server{host: host, hasAPIs: p.HasAPIs, turns: make(chan struct{}, turnsInAll), wake: make(chan struct{}, 1), visited: map[string]*preview{}}
	s.life, s.end = context.WithCancel(context.Background())
	s.upkeep.Go(func() { // clears away what expires
		for async.Sleep(s.life, s.review(), s.wake) {
		}
	})
	return feature.Feature{Tools: []agent.Tool{s.tool()}, Extension: extension(s), Routes: s.routes, Close: s.Close}, nil
}

// Server goes by the store at every request, so a link works from the commit that makes it to the one that ends it.
type Server struct {
	host    feature.Host
	hasAPIs func(store.Seat) bool
	turns   chan struct{}
	wake    chan struct{}
	life    context.Context
	end     context.CancelFunc
	upkeep  sync.WaitGroup

	mu      sync.Mutex
	visited map[string]*preview
}

// preview is a publication that has had a visitor. Its life's end cuts their connections.
type preview struct {
	http.Handler
	turns chan struct{}
	life  context.Context
	end   context.CancelFunc
}

// Close cuts every connection.
func (s *Server) Close() {
	s.end()
	s.upkeep.Wait()
}

func (s *Server) copies() store.Folder { return s.host.Store.Folder(copiesFolder) }

// link is the address of the publication with that label.
func (s *Server) link(label string) string { return s.origin(label).String() + "/" }

func (s *Server) origin(label string) *url.URL {
	return &url.URL{Scheme: s.host.PreviewURL.Scheme, Host: label + "." + s.host.PreviewURL.Host}
}

// reviewSoon is for when publications have changed in the store. It does not wait.
func (s *Server) reviewSoon() { async.Signal(s.wake) }

// review ends what is no longer published, and returns how soon to look again.
func (s *Server) review() (pause time.Duration) {
	pause = reviewPause
	s.mu.Lock()
	err := s.host.Store.View(func(tx *store.Tx) error {
		for _, p := range allOpen(tx) {
			pause = min(pause, time.Until(p.Until))
		}
		for label, v := range s.visited {
			if p, _ := findOpen(tx, label); p == nil {
				v.end()
				delete(s.visited, label)
			}
		}
		return nil
	})
	s.mu.Unlock()
	if err == nil {
		err = prune(s.life, s.host.Store)
	}
	if err != nil && s.life.Err() == nil {
		slog.Warn("cannot clear away what is no longer published; will try again", "error", err)
	}
	return pause
}

// find returns nil for a label that is not published.
func (s *Server) find(label string) (*preview, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	p, err := store.Read(s.host.Store, func(tx *store.Tx) (*Publication, error) { return findOpen(tx, label) })
	if p == nil {
		return nil, err
	}
	if v := s.visited[label]; v != nil {
		return v, nil
	}
	v := &preview{turns: make(chan struct{}, turnsEach)}
	v.life, v.end = context.WithDeadline(s.life, p.Until)
	if p.Port != 0 {
		v.Handler = newApp(v.life, s.host.Sandboxes, *p, s.origin(label))
	} else if v.Handler, err = openSite(v.life, s.copies().Path(p.copyName())); err != nil {
		v.end()
		return nil, err
	}
	s.visited[label] = v
	context.AfterFunc(v.life, s.reviewSoon)
	return v, nil
}

func hostname(host string) string {
	return strings.ToLower(strings.TrimSuffix((&url.URL{Host: host}).Hostname(), "."))
}

// routes serves every host under the preview domain, but for the gateway's own.
func (s *Server) routes(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		name := hostname(r.Host)
		label, isPreview := strings.CutSuffix(name, "."+s.host.PreviewURL.Hostname())
		if own := s.host.PublicURL; !isPreview || own != nil && name == hostname(own.Host) {
			next.ServeHTTP(w, r)
		} else {
			s.serve(w, r, label)
		}
	})
}

func (s *Server) serve(w http.ResponseWriter, r *http.Request, label string) {
	switch v, err := s.find(label); {
	case err != nil:
		slog.Error("cannot serve a publication", "error", err)
		explain(w, r, http.StatusInternalServerError, previewBroken)
	case v == nil:
		explain(w, r, http.StatusNotFound, previewGone)
	case r.Method == http.MethodConnect || isForeign(r):
		explain(w, r, http.StatusForbidden, previewForeign)
	default:
		s.visit(v, w, r)
	}
}

func (s *Server) visit(v *preview, w http.ResponseWriter, r *http.Request) {
	ctx, cancel := context.WithCancel(r.Context())
	defer cancel()
	tooLong := time.After(turnWait)
	for _, turns := range []chan struct{}{v.turns, s.turns} {
		select {
		case turns <- struct{}{}:
			defer func() { <-turns }()
		case <-tooLong:
			explain(w, r, http.StatusServiceUnavailable, previewBusy)
			return
		case <-ctx.Done():
			return
		}
	}
	// The deadlines reach a WebSocket too, and a visitor who has stopped reading.
	cut, conn := make(chan struct{}), http.NewResponseController(w)
	spare := context.AfterFunc(v.life, func() {
		defer close(cut)
		_, _ = conn.SetReadDeadline(time.Now()), conn.SetWriteDeadline(time.Now())
		cancel()
	})
	defer func() {
		if !spare() {
			<-cut
		}
	}()
	v.ServeHTTP(w, r.WithContext(ctx))
}

// explain answers with a page of the gateway's own.
func explain(w http.ResponseWriter, r *http.Request, status int, why say.Phrase) {
	language := say.OfLocale(r.Header.Get("Accept-Language"))
	isolate(w.Header())
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.WriteHeader(status)
	_, _ = fmt.Fprintf(w, `<!doctype html><meta name="viewport" content="width=device-width"><meta name="color-scheme" content="light dark"><title>Deckhand</title>`+
		`<p style="font:1.15rem/1.5 system-ui,sans-serif;max-width:30rem;margin:30vh auto 0;padding:0 1.5rem">%s</p>`, html.EscapeString(why.In(language)))
}

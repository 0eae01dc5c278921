package publish

import (
	"context"
	"errors"
	"log/slog"
	"net"
	"net/http"
	"net/http/httputil"
	"net/url"
	"slices"
	"strconv"
	"time"

	"deckhand/sandbox"
)

var errStopped = errors.New("the sandbox has ended")

// app passes requests to a port in a sandbox. Development servers answer only
// to localhost, so it is told that it is there, and its redirects are put right.
type app struct {
	public, local *url.URL
	transport     *http.Transport
}

func newApp(life context.Context, sandboxes *sandbox.Manager, p Publication, public *url.URL) *app {
	a := &app{public: public, local: &url.URL{Scheme: "http", Host: "localhost:" + strconv.Itoa(p.Port)}}
	a.transport = &http.Transport{
		DialContext: func(ctx context.Context, _, _ string) (net.Conn, error) {
			box := p.serving(sandboxes)
			if box == nil {
				return nil, errStopped
			}
			return box.Network.Dial(ctx, p.Port)
		},
		// Shorter than the five seconds for which Node and uvicorn keep a connection.
		IdleConnTimeout: 2 * time.Second, MaxIdleConnsPerHost: 8,
		ResponseHeaderTimeout: 5 * time.Minute, MaxResponseHeaderBytes: 64 << 10, DisableCompression: true,
	}
	context.AfterFunc(life, a.transport.CloseIdleConnections)
	return a
}

type roundTripper func(*http.Request) (*http.Response, error)

func (f roundTripper) RoundTrip(r *http.Request) (*http.Response, error) { return f(r) }

func (a *app) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	(&httputil.ReverseProxy{
		Rewrite: a.rewrite, ModifyResponse: a.mend, ErrorHandler: explainFailure, FlushInterval: -1,
		// In the proxy's own context, the headers of a 1xx reply would be passed on unseen.
		Transport: roundTripper(func(out *http.Request) (*http.Response, error) {
			return a.transport.RoundTrip(out.WithContext(r.Context()))
		}),
		ErrorLog: slog.NewLogLogger(slog.Default().Handler(), slog.LevelDebug),
	}).ServeHTTP(w, r)
}

func (a *app) rewrite(r *httputil.ProxyRequest) {
	r.SetURL(a.local)
	r.Out.URL.RawQuery = r.In.URL.RawQuery // nothing here reads it, so it need not be well formed
	h := r.Out.Header
	if h.Get("Origin") != "" { // a foreign one has been refused
		h.Set("Origin", a.local.String())
	} else { // frameworks make links from these, but would hold them against an Origin
		h.Set("X-Forwarded-Host", a.public.Host)
		h.Set("X-Forwarded-Proto", a.public.Scheme)
	}
	if from, err := url.Parse(h.Get("Referer")); err == nil && from.Hostname() == a.public.Hostname() {
		h.Set("Referer", moved(from, a.local))
	}
}

func (a *app) mend(reply *http.Response) error {
	h := reply.Header
	distrust(h)
	isolate(h)
	h.Set("X-Accel-Buffering", "no") // so that a stream gets through nginx
	to, err := url.Parse(h.Get("Location"))
	if err == nil && to.Port() == a.local.Port() && slices.Contains([]string{"localhost", "127.0.0.1", "0.0.0.0", "::1"}, to.Hostname()) {
		h.Set("Location", moved(to, a.public))
	}
	return nil
}

func moved(address, origin *url.URL) string {
	address.Scheme, address.Host = origin.Scheme, origin.Host
	return address.String()
}

func explainFailure(w http.ResponseWriter, r *http.Request, err error) {
	if errors.Is(err, errStopped) {
		explain(w, r, http.StatusGone, previewStopped)
	} else {
		explain(w, r, http.StatusBadGateway, previewSilent)
	}
}

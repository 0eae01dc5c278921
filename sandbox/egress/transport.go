package egress

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"net/url"
	"strings"

	"deckhand/store"
)

// Transport carries the gateway's own requests for a person, under the same
// checks as their sandbox's. Each redirect is a request, and so is checked too.
// A destination that is ruled out gives an error with a method Refused.
func (p *Proxy) Transport(person store.Person) http.RoundTripper {
	return &personDialer{proxy: p, pool: p.fetches, person: person, from: "gateway"}
}

// pool keeps connections for reuse. They are apart so that the operator's proxy,
// which is dialled unchecked, can never be mistaken for a destination.
type pool struct{ direct, upstream *http.Transport }

func (p *Proxy) newPool() *pool {
	direct := &http.Transport{
		TLSClientConfig: p.tls.Clone(), ForceAttemptHTTP2: true, TLSHandshakeTimeout: handshakeTimeout,
		MaxIdleConns: 64, MaxIdleConnsPerHost: 8, IdleConnTimeout: keepAlive, MaxResponseHeaderBytes: maxHeaderBytes,
	}
	upstream := direct.Clone()
	direct.DialContext = func(ctx context.Context, _, address string) (net.Conn, error) {
		t, err := targetOf(&url.URL{Host: address})
		if err != nil {
			return nil, err
		}
		return p.dialDirect(stateOf(ctx).life, t)
	}
	upstream.DialContext = func(ctx context.Context, network, address string) (net.Conn, error) {
		return p.dial(stateOf(ctx).life, network, address)
	}
	upstream.Proxy = func(r *http.Request) (*url.URL, error) { return stateOf(r.Context()).via, nil }
	upstream.OnProxyConnectResponse = func(_ context.Context, _ *url.URL, _ *http.Request, r *http.Response) error {
		if r.StatusCode != http.StatusOK {
			return upstreamError(r.StatusCode)
		}
		return nil
	}
	return &pool{direct, upstream}
}

// requestState goes with a request, in its context.
type requestState struct {
	via *url.URL
	// life is the request's. net/http would let a dial outlive it, and so let abandoned ones pile up.
	life context.Context
}

type requestStateKey struct{}

func stateOf(ctx context.Context) requestState { return ctx.Value(requestStateKey{}).(requestState) }

func (p *pool) close() {
	p.direct.CloseIdleConnections()
	p.upstream.CloseIdleConnections()
}

// personDialer makes one person's connections.
type personDialer struct {
	proxy  *Proxy
	pool   *pool
	person store.Person
	from   string
}

// RoundTrip implements [http.RoundTripper].
func (d *personDialer) RoundTrip(request *http.Request) (*http.Response, error) {
	transport, checked, err := d.prepare(request)
	if err != nil {
		if request.Body != nil {
			_ = request.Body.Close()
		}
		d.log(request, err)
		return nil, err
	}
	response, err := transport.RoundTrip(checked)
	if err == nil && transport == d.pool.upstream && isUpstreamsOwn(response) {
		_ = response.Body.Close()
		err = upstreamError(response.StatusCode)
	}
	if d.log(request, err); err != nil {
		return nil, err
	}
	response.Request = request
	return response, nil
}

// prepare respells the request's host, so that an upstream proxy reads it as the check did.
func (d *personDialer) prepare(request *http.Request) (*http.Transport, *http.Request, error) {
	ctx, scheme := request.Context(), request.URL.Scheme
	if defaultPorts[scheme] == "" {
		return nil, nil, fmt.Errorf("only http and https URLs can be requested, not %.20q", scheme)
	}
	t, err := targetOf(request.URL)
	if err != nil {
		return nil, nil, err
	}
	via, err := d.proxy.route(ctx, scheme, t)
	if err != nil {
		return nil, nil, err
	}
	checked := request.Clone(context.WithValue(ctx, requestStateKey{}, requestState{via, ctx}))
	checked.URL.Host, checked.URL.Opaque, checked.Host = strings.TrimSuffix(t.String(), ":"+defaultPorts[scheme]), "", ""
	switch {
	case via == nil:
		return d.pool.direct, checked, nil
	case strings.EqualFold(request.Method, http.MethodTrace): // its answer would repeat the proxy's credentials
		return nil, nil, &refusalError{t.String(), "TRACE is not passed on", "Use another method"}
	}
	return d.pool.upstream, checked, nil
}

// log keeps only the host and port, since a path can be as secret as a query.
func (d *personDialer) log(request *http.Request, err error) {
	destination := "(malformed)"
	if t, err := targetOf(request.URL); err == nil {
		destination = t.String()
	}
	fields := []any{"person", d.person, "from", d.from, "method", fmt.Sprintf("%.16s", request.Method), "to", destination}
	if refusal, ok := errors.AsType[*refusalError](err); ok {
		slog.Info("egress refused", append(fields, "because", refusal.reason)...)
	} else if err != nil {
		slog.Info("egress failed", append(fields, "error", forStatusLine(err))...)
	} else {
		slog.Info("egress", fields...)
	}
}

// forStatusLine makes an error, which may quote a server, fit for a status line.
func forStatusLine(err error) string {
	return strings.Map(func(r rune) rune {
		if r < ' ' || r > '~' {
			return '?'
		}
		return r
	}, fmt.Sprintf("%.800s", err))
}

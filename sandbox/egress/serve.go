package egress

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httputil"
	"strings"
	"sync"

	"golang.org/x/time/rate"

	"deckhand/sandbox"
)

// Serve is an HTTP proxy for a person's sandbox until the listener fails, and then
// ends every connection.
func (p *Proxy) Serve(listener net.Listener, client sandbox.Client) {
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	// A pool of its own, since some servers tie a login to the connection.
	s := &session{
		personDialer: personDialer{proxy: p, pool: p.newPool(), person: client.Person, from: "sandbox"},
		life:         ctx, pace: rate.NewLimiter(requestRate, requestBurst), client: client,
	}
	defer s.pool.close()
	s.pool.direct.DisableCompression, s.pool.upstream.DisableCompression = true, true

	quiet := log.New(io.Discard, "", 0)
	s.relay = &httputil.ReverseProxy{
		Transport: s, FlushInterval: -1, ErrorLog: quiet,
		// The query goes on as it came, even where Go could not parse it.
		Rewrite:      func(r *httputil.ProxyRequest) { r.Out.URL.RawQuery = r.In.URL.RawQuery },
		ErrorHandler: s.fail,
	}
	server := &http.Server{
		Handler: s, ErrorLog: quiet, ReadHeaderTimeout: dialTimeout, IdleTimeout: keepAlive, MaxHeaderBytes: maxHeaderBytes,
		// The server stops watching a connection once it is upgraded.
		ConnContext: func(ctx context.Context, near net.Conn) context.Context {
			ctx, cancel := context.WithCancel(ctx)
			context.AfterFunc(near.(*conn).life, cancel)
			return context.WithValue(ctx, connKey{}, near)
		},
	}
	_ = server.Serve(&limitListener{Listener: listener, life: ctx, open: make(chan struct{}, maxConnections), full: func() {
		client.Refused(fmt.Sprintf("Deckhand closed a connection because the sandbox already had %d open. Use fewer at once.", maxConnections))
	}})
}

// session serves one sandbox.
type session struct {
	personDialer
	life   context.Context
	pace   *rate.Limiter
	relay  *httputil.ReverseProxy
	client sandbox.Client
}

// connKey finds, in a request's context, the [conn] on which it came.
type connKey struct{}

func (s *session) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	if s.pace.Wait(s.life) != nil {
		panic(http.ErrAbortHandler) // the sandbox is gone
	}
	completeServiceURL(request)
	isTunnel := request.Method == http.MethodConnect
	if !isTunnel && !request.URL.IsAbs() {
		http.Error(w, "This port is the sandbox's HTTP proxy. Run your own server on another.", http.StatusBadRequest)
		return
	}
	if service := s.serviceFor(request); service != nil {
		service.Serve(w, request, s.client)
		return
	}
	open, err := s.gate(request.URL)
	if err != nil {
		s.log(request, err)
		s.fail(w, request, err)
		return
	}
	defer context.AfterFunc(open, request.Context().Value(connKey{}).(*conn).end)()
	if isTunnel {
		s.tunnel(w, request)
		return
	}
	w.Header()["Content-Type"] = nil // or the server would guess one where the site gave none
	_ = http.NewResponseController(w).EnableFullDuplex()
	s.relay.ServeHTTP(w, request)
}

func (s *session) tunnel(w http.ResponseWriter, request *http.Request) {
	near, buffered, err := http.NewResponseController(w).Hijack()
	if err != nil {
		return
	}
	defer func() { _ = near.Close() }()
	var far net.Conn
	t, err := targetOf(request.URL)
	if err == nil {
		far, err = s.proxy.connect(s.life, t)
	}
	if s.log(request, err); err != nil {
		s.explain(near, request, err)
		return
	}
	defer func() { _ = far.Close() }()
	defer context.AfterFunc(near.(*conn).life, func() { _ = far.Close() })()
	if _, err := io.WriteString(near, "HTTP/1.1 200 Connection established\r\n\r\n"); err != nil {
		return
	}

	// An orderly end closes one direction and leaves the other; a failure closes both.
	pass := func(to net.Conn, from io.Reader) {
		if _, err := io.Copy(to, from); err != nil || closeWrite(to) != nil {
			_ = near.Close()
		}
	}
	var sending sync.WaitGroup
	sending.Go(func() { pass(far, io.MultiReader(io.LimitReader(buffered, int64(buffered.Reader.Buffered())), near)) })
	pass(near, far)
	sending.Wait()
}

func (s *session) fail(w http.ResponseWriter, request *http.Request, cause error) {
	if near, _, err := http.NewResponseController(w).Hijack(); err == nil {
		s.explain(near, request, cause)
		_ = near.Close()
	}
}

// explain puts the cause in the status line as well as the body: of a failed
// CONNECT, that line is the most that any client shows.
func (s *session) explain(near io.Writer, request *http.Request, cause error) {
	status, text := http.StatusBadGateway, "Deckhand could not connect: "+forStatusLine(cause)
	if refusal, ok := errors.AsType[*refusalError](cause); ok {
		status, text = http.StatusForbidden, forStatusLine(refusal)
		s.client.Refused(text)
	}
	response := &http.Response{
		StatusCode: status, Status: text, ProtoMajor: 1, ProtoMinor: 1, Close: true, Request: request,
		Header: http.Header{"Content-Type": {"text/plain"}, "X-Content-Type-Options": {"nosniff"}, "Cache-Control": {"no-store"}},
		Body:   io.NopCloser(strings.NewReader(text + "\n")), ContentLength: int64(len(text) + 1),
	}
	_ = response.Write(near)
}

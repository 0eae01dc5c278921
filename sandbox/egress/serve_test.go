package egress

import (
	"context"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"net/http/httputil"
	"testing"
	"testing/synctest"
	"time"
)

const (
	endOfHeaders  = "\r\n\r\n"
	connectToSite = "CONNECT site.example:443 HTTP/1.1\nHost: site.example:443\n\n"
)

func TestRequestsPassUnchangedButForHopByHopHeaders(t *testing.T) {
	r := newRig(t, Config{}, "")
	r.serveHTTP(func(w http.ResponseWriter, request *http.Request) {
		w.Header()["Content-Type"] = nil
		w.Header().Set("Connection", "X-Back")
		w.Header().Set("X-Back", "1")
		_, _ = fmt.Fprintf(w, "%s<end>", must(httputil.DumpRequest(request, true)))
	})
	const request = "POST http://site.example/a%2Fb?x=1;y=%zz HTTP/1.1\nHost: other.example\nProxy-Authorization: Basic eDp5\n" +
		"Proxy-Connection: keep-alive\nConnection: X-Hop\nX-Hop: 1\nX-Kept: 1\nContent-Length: 4\n\nbody"
	c := r.send(r.sandbox(), request+request)
	for range 2 {
		want(t, c.through("<end>"), "POST /a%2Fb?x=1;y=%zz HTTP/1.1", "Host: site.example", "X-Kept", "body<end>",
			"!Proxy-", "!X-Hop", "!X-Back", "!Forwarded", "!Accept-Encoding", "!User-Agent", "!Content-Type")
	}
	if len(r.dials.all()) != 1 {
		t.Errorf("the connection was not reused: %s", &r.dials)
	}
}

func TestAnswersAreStreamedAndACutOneLooksCut(t *testing.T) {
	r, read := newRig(t, Config{}, ""), make(chan struct{})
	r.serveTCP(func(conn *net.TCPConn) {
		_, _ = conn.Read(make([]byte, 4096))
		_, _ = io.WriteString(conn, "HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n5\r\nfirst\r\n")
		<-read
	})
	c := r.send(r.sandbox(), "GET http://site.example/ HTTP/1.1\nHost: site.example\n\n")
	want(t, c.through("first"), "first")
	close(read)
	want(t, c.rest(), "!0"+endOfHeaders)
}

func TestRefusalIsInTheStatusLineTheBodyAndTheReport(t *testing.T) {
	r := newRig(t, Config{}, "")
	port := r.sandbox()
	const why = "Deckhand refused the connection to 10.0.0.1:81: that is a private address."
	for _, line := range []string{"CONNECT 10.0.0.1:81", "GET http://10.0.0.1:81/", "GET https://10.0.0.1:81/"} {
		want(t, r.send(port, line+" HTTP/1.1\nHost: site.example\n\n").rest(), "HTTP/1.1 403 "+why, endOfHeaders+why)
	}
	want(t, r.send(port, "CONNECT missing.example:443 HTTP/1.1\n\n").rest(), "HTTP/1.1 502 ", "no such host")
	want(t, r.send(port, "GET ftp://site.example/ HTTP/1.0\n\n").rest(), " 502 ", "only http and https")
	want(t, r.send(port, "GET / HTTP/1.0\nHost: site.example\n\n").rest(), " 400 ", "sandbox's HTTP proxy")
	want(t, r.send(port, "nonsense\n\n").rest(), " 400 ")
	if len(r.refusals.all()) != 3 || len(r.dials.all()) > 0 {
		t.Errorf("reported %q, and dialled %q", r.refusals.all(), r.dials.all())
	}
}

func TestTunnelKeepsEarlyBytesAndHalfCloses(t *testing.T) {
	r := newRig(t, Config{}, "")
	r.serveTCP(func(conn *net.TCPConn) { _, _ = fmt.Fprintf(conn, "heard %s", must(io.ReadAll(conn))) })
	c := r.send(r.sandbox(), connectToSite+"early")
	_ = c.Conn.(*net.TCPConn).CloseWrite()
	want(t, c.rest(), " 200 ", "heard early")

	heard := make(chan string)
	r = newRig(t, Config{}, "")
	r.serveTCP(func(conn *net.TCPConn) {
		_ = conn.CloseWrite()
		heard <- string(must(io.ReadAll(conn)))
	})
	c = r.send(r.sandbox(), connectToSite)
	c.rest()
	c.say("late")
	_ = c.Close()
	want(t, <-heard, "late")
}

func TestUpgradesAndTunnelsEndWithTheSandbox(t *testing.T) {
	r, ended := newRig(t, Config{}, ""), make(chan struct{})
	r.serveHTTP(func(w http.ResponseWriter, request *http.Request) {
		conn, _, _ := http.NewResponseController(w).Hijack()
		defer conn.Close()
		_, _ = fmt.Fprintf(conn, "HTTP/1.1 101 OK\r\nConnection: Upgrade\r\nUpgrade: %s\r\n\r\n", request.Header.Get("Upgrade"))
		_, _ = io.Copy(conn, conn)
		ended <- struct{}{}
	})
	port := r.sandbox()
	const upgrade = " HTTP/1.1\nHost: site.example\nConnection: Upgrade\nUpgrade: websocket\n\n"
	for _, opening := range []string{"GET http://site.example/" + upgrade, connectToSite + "GET /" + upgrade} {
		c := r.send(port, opening)
		want(t, c.through("websocket")+c.through(endOfHeaders), " 101 ")
		c.say("ping")
		want(t, c.through("ping"), "ping")
	}
	_ = port.Close()
	<-ended
	<-ended
}

func TestConnectionsPastTheLimitAreClosed(t *testing.T) {
	r := newRig(t, Config{}, "")
	r.serveTCP(func(conn *net.TCPConn) { _, _ = io.Copy(io.Discard, conn) })
	port := r.sandbox()
	var last client
	for range maxConnections {
		last = r.send(port, connectToSite)
		want(t, last.through(endOfHeaders), " 200 ")
	}
	if got := r.send(port, "").rest(); got != "" {
		t.Errorf("one too many was answered: %s", got)
	}
	want(t, r.refusals.String(), "already had 128 open")
	want(t, r.send(r.sandbox(), connectToSite).through(endOfHeaders), " 200 ")

	_ = last.Close()
	for r.send(port, connectToSite).through(endOfHeaders) == "" { // until its place is free
		time.Sleep(time.Millisecond)
	}
}

func TestAnAbandonedRequestStopsDialling(t *testing.T) {
	r, dialling := newRig(t, Config{}, ""), make(chan context.Context)
	r.dial = func(ctx context.Context, _, _ string) (net.Conn, error) {
		dialling <- ctx
		<-ctx.Done()
		return nil, ctx.Err()
	}
	c := r.send(r.sandbox(), "GET http://site.example/ HTTP/1.1\nHost: site.example\n\n")
	dial := <-dialling
	_ = c.Close()
	if <-dial.Done(); dial.Err() != context.Canceled {
		t.Errorf("the dial ended by %v", dial.Err())
	}
}

func TestOnlyAnIdleConnectionIsEnded(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		inside, accepted := net.Pipe()
		c := newConn(t.Context(), accepted, func() {})
		go func() { _, _ = io.Copy(io.Discard, inside) }()
		for range 3 {
			time.Sleep(idleTimeout - time.Second)
			must(c.Write([]byte("x")))
		}
		since := time.Now()
		if _, err := c.Read(make([]byte, 1)); err == nil || time.Since(since) != idleTimeout {
			t.Errorf("got %v after %s", err, time.Since(since))
		}
	})
}

func recordLog(t *testing.T) *notes {
	var log notes
	before := slog.Default()
	t.Cleanup(func() { slog.SetDefault(before) })
	slog.SetDefault(slog.New(slog.NewTextHandler(&log, nil)))
	return &log
}

func TestLogNamesThePersonAndOnlyTheHost(t *testing.T) {
	log, r := recordLog(t), newRig(t, Config{}, "")
	r.serveHTTP(func(http.ResponseWriter, *http.Request) {})
	port := r.sandbox()
	for _, host := range []string{"site.example", "10.0.0.1", "missing.example"} {
		url := "http://ada:secret@" + host + "/secret?token=secret"
		_, _ = r.fetch(url)
		r.send(port, "GET "+url+" HTTP/1.0\nAuthorization: secret\n\n").rest()
	}
	r.send(port, connectToSite).through(endOfHeaders)
	want(t, log.String(), "!secret",
		"msg=egress person=terminal:ada from=gateway method=GET to=site.example:80",
		"msg=egress person=terminal:ada from=sandbox method=CONNECT to=site.example:443",
		`"egress refused" person=terminal:ada from=sandbox method=GET to=10.0.0.1:80 because="that is a private address"`,
		`"egress failed" person=terminal:ada from=sandbox method=GET to=missing.example:80`)
}

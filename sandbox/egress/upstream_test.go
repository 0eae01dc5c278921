package egress

import (
	"crypto/x509"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"testing"
)

const (
	upstreamURL = "http://ops:hunter2@proxy.corp:8080"
	credentials = "b3BzOmh1bnRlcjI="
)

var behindProxy = Upstream{HTTP: upstreamURL, HTTPS: upstreamURL, Except: "direct.example"}

// upstreamProxy quotes the request in its errors, and speaks first in a tunnel.
func upstreamProxy(w http.ResponseWriter, request *http.Request) {
	given := request.Header.Get("Proxy-Authorization")
	switch {
	case given != "Basic "+credentials:
		http.Error(w, "wrong: "+given, http.StatusProxyAuthRequired)
	case request.URL.Hostname() == "denied.example":
		w.Header().Set("X-Squid-Error", "ERR_ACCESS_DENIED 0")
		http.Error(w, "denied: "+given, http.StatusForbidden)
	case request.Method == http.MethodConnect:
		conn, _, _ := http.NewResponseController(w).Hijack()
		_, _ = fmt.Fprintf(conn, "HTTP/1.1 200 OK\r\n\r\ntunnel to %s", request.RequestURI)
		_ = conn.Close()
	default:
		_, _ = fmt.Fprint(w, "relayed ", request.RequestURI)
	}
}

func TestUpstreamCarriesWhatPassesTheCheck(t *testing.T) {
	log, r := recordLog(t), newRig(t, Config{Upstream: behindProxy}, "")
	r.names["denied.example"] = publicAddress
	r.serveHTTP(upstreamProxy)
	port := r.sandbox()
	want(t, r.send(port, connectToSite).rest(), "tunnel to site.example:443")
	want(t, r.send(port, "GET http://SITE.example./a HTTP/1.0\nHost: 10.0.0.1\n\n").rest(), "relayed http://site.example/a")
	want(t, must(r.fetch("http://site.example/b")), "relayed http://site.example/b")
	want(t, r.send(port, "TRACE http://site.example/ HTTP/1.0\n\n").rest(), " 403 ")
	for _, line := range []string{"CONNECT denied.example:443", "GET http://denied.example/", "GET https://denied.example/"} {
		want(t, r.send(port, line+" HTTP/1.0\n\n").rest(), "upstream proxy answered 403", "!"+credentials)
	}
	want(t, r.send(port, "GET http://10.0.0.1/ HTTP/1.0\n\n").rest(), string(private))
	want(t, r.dials.String(), "!"+publicAddress, "!10.0.0.1")
	want(t, log.String(), "!hunter2", "!"+credentials)
}

func TestWrongUpstreamCredentialsAreNamedAndNotShown(t *testing.T) {
	r := newRig(t, Config{Upstream: Upstream{HTTP: "ops:wrong@proxy.corp", HTTPS: "ops:wrong@proxy.corp"}}, "")
	r.serveHTTP(upstreamProxy)
	for _, request := range []string{connectToSite, "GET http://site.example/ HTTP/1.0\n\n"} {
		want(t, r.send(r.sandbox(), request).rest(), " 502 ", "other credentials", "!wrong")
	}
	for _, value := range []string{"ftp://ops:hunter2@proxy.corp", "http://ops:hunter2%@proxy.corp"} {
		_, err := New(Config{Upstream: Upstream{HTTPS: value}})
		want(t, fmt.Sprint(err), "HTTPS_PROXY takes", "!hunter2")
	}
}

func TestWhatIsLeftToTheUpstream(t *testing.T) {
	const passed = "dials proxy.corp:8080."
	for destination, wants := range map[string][2]string{ // without and with Resolves
		"site.example":             {passed, passed},
		"listed.corp":              {passed, passed},
		"unknown.example":          {"DECKHAND_PROXY_RESOLVES", passed},
		"unknown.example:25":       {"refused", forMail},
		"wiki":                     {"private network", "private network"},
		"metadata.google.internal": {"private network", "private network"},
		"mixed.example":            {string(private), string(private)},
		"169.254.169.254":          {string(metadata), string(metadata)},
		"app.localhost":            {string(loopback), string(loopback)},
		"proxy.corp:8080":          {string(private), string(private)},
		"direct.example":           {"dials " + publicAddress, "dials " + publicAddress},
	} {
		for i, upstream := range []Upstream{behindProxy, behindProxy} {
			upstream.Resolves = i == 1
			r := newRig(t, Config{Upstream: upstream}, "listed.corp")
			r.names["mixed.example"], r.names["direct.example"], r.names["proxy.corp"] = publicAddress+" 10.0.0.1", publicAddress, "10.0.0.2"
			want(t, destination+": "+r.verdict(destination), wants[i])
		}
	}
}

func TestSOCKSUpstream(t *testing.T) {
	r := newRig(t, Config{Upstream: Upstream{HTTPS: "socks5://proxy.corp"}}, "")
	r.serveTCP(func(conn *net.TCPConn) {
		greeting, request := make([]byte, 3), make([]byte, 5+len("site.example")+2)
		_, _ = io.ReadFull(conn, greeting)
		_, _ = conn.Write([]byte{5, 0})
		_, _ = io.ReadFull(conn, request)
		_, _ = fmt.Fprintf(conn, "\x05\x00\x00\x01\x00\x00\x00\x00\x00\x00socks to %s", request[5:len(request)-2])
	})
	want(t, r.send(r.sandbox(), connectToSite).rest(), "socks to site.example")
	want(t, r.dials.String(), "proxy.corp:1080")
}

func TestAuthoritiesVouchForSitesAndForTheUpstream(t *testing.T) {
	server := httptest.NewUnstartedServer(http.HandlerFunc(upstreamProxy))
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	server.StartTLS() // its certificate is for example.com
	defer server.Close()
	with := func(config Config) *rig {
		r := newRig(t, config, "")
		r.site, r.names["example.com"] = server.Listener.Addr().String(), publicAddress
		return r
	}
	trusted := []*x509.Certificate{server.Certificate()}

	_, err := with(Config{}).fetch("https://example.com/")
	want(t, fmt.Sprint(err), "certificate")
	want(t, must(with(Config{Authorities: trusted}).fetch("https://example.com/")), "wrong")
	_, err = with(Config{Authorities: trusted}).fetch("https://site.example/")
	want(t, fmt.Sprint(err), "not site.example")

	r := with(Config{Authorities: trusted, Upstream: Upstream{HTTPS: "https://ops:hunter2@example.com"}})
	want(t, r.send(r.sandbox(), connectToSite).rest(), "tunnel to site.example:443")
}

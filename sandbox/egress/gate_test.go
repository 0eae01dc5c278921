package egress

import (
	"context"
	"io"
	"net"
	"net/http"
	"strings"
	"testing"

	"deckhand/sandbox"
)

// guardedSandbox has site.example open until the function is called.
func (r *rig) guardedSandbox(sealed bool) (net.Listener, context.CancelFunc) {
	listener := r.listen()
	life, cancel := context.WithCancel(r.t.Context())
	go r.Serve(listener, sandbox.Client{Sealed: sealed, Refused: r.refusals.add, Opened: func(host string) context.Context {
		if host != "site.example" || life.Err() != nil {
			return nil
		}
		return life
	}})
	return listener, cancel
}

func TestGuardedCodeReachesOnlyWhatIsListedOrOpenAndLooksNothingElseUp(t *testing.T) {
	r := newRig(t, Config{Mode: Guarded}, "listed.example")
	r.names["listed.example"], r.names["other.example"], r.names["a.site.example"] = publicAddress, publicAddress, publicAddress
	r.serveHTTP(func(http.ResponseWriter, *http.Request) {})
	port, _ := r.guardedSandbox(false)
	for host, want := range map[string]string{
		"site.example": "200", "SITE.example.": "200", "listed.example": "200", "10.0.0.1": "private address",
		"other.example": `hosts set to ["other.example"]`, "a.site.example": "403", publicAddress: "403",
	} {
		for _, request := range []string{"GET http://" + host + "/ HTTP/1.1", "CONNECT " + host + ":443 HTTP/1.1"} {
			if got := r.send(port, request+"\nHost: site.example\n\n").through("\r\n"); !strings.Contains(got, want) {
				t.Errorf("%s: got %q, want %q", request, got, want)
			}
		}
	}
	for _, name := range r.lookups.all() {
		if name != "site.example" && name != "listed.example" {
			t.Errorf("%s was looked up", name)
		}
	}
	sealed, _ := r.guardedSandbox(true)
	if got := r.send(sealed, "GET http://other.example/ HTTP/1.1\nHost: other.example\n\n").through("\r\n"); !strings.Contains(got, "200") {
		t.Errorf("a sealed container got %q", got)
	}
}

func TestClosingAHostCutsItsTunnelsItsUploadsAndItsKeptConnections(t *testing.T) {
	r := newRig(t, Config{Mode: Guarded}, "")
	reading := make(chan struct{})
	r.serveHTTP(func(_ http.ResponseWriter, request *http.Request) {
		if request.Method == http.MethodPost {
			close(reading)
			_, _ = io.Copy(io.Discard, request.Body)
		}
	})
	port, closeHost := r.guardedSandbox(false)
	const get = "GET http://site.example/ HTTP/1.1\nHost: site.example\n\n"
	tunnel, kept := r.send(port, "CONNECT site.example:443 HTTP/1.1\n\n"), r.send(port, get)
	upload := r.send(port, "POST http://site.example/ HTTP/1.1\nHost: site.example\nContent-Length: 99999\n\n"+strings.Repeat("a", 9999))
	tunnel.through("\r\n\r\n")
	kept.through("\r\n\r\n")
	<-reading

	closeHost()
	for name, c := range map[string]client{"tunnel": tunnel, "upload": upload} {
		if _, err := io.ReadAll(c.Reader); err != nil && !strings.Contains(err.Error(), "reset") {
			t.Errorf("the %s was not cut: %v", name, err)
		}
	}
	if kept.say(get); !strings.Contains(kept.through("\r\n"), "403") {
		t.Error("a connection that was kept alive still gets through")
	}
}

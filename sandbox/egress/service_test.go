package egress

import (
	"io"
	"net/http"
	"testing"

	"deckhand/sandbox"
)

type greeter struct{}

func (greeter) Serve(w http.ResponseWriter, _ *http.Request, _ sandbox.Client) {
	_, _ = io.WriteString(w, "ahoy")
}

func TestAServiceAnswersCodeAloneAndNoNameOfItsKindIsLookedUp(t *testing.T) {
	r := newRig(t, Config{Mode: Guarded, Services: map[string]Service{"hello.deckhand.internal": greeter{}}}, "*.internal")
	code, _ := r.guardedSandbox(false)
	sealed, _ := r.guardedSandbox(true)
	want(t, r.send(code, "GET http://Hello.deckhand.internal./ HTTP/1.0\n\n").rest(), "200", "ahoy")
	want(t, r.send(sealed, "GET http://hello.deckhand.internal/ HTTP/1.0\n\n").rest(), "403", "own services")
	for _, request := range []string{"GET http://secret.deckhand.internal/", "GET http://hello.deckhand.internal:81/", "CONNECT hello.deckhand.internal:80"} {
		want(t, r.send(code, request+" HTTP/1.0\n\n").rest(), "403", "own services")
	}
	if _, err := r.fetch("http://hello.deckhand.internal/"); err == nil || len(r.lookups.all()) > 0 {
		t.Errorf("a fetch gave %v, and these were looked up: %v", err, r.lookups.all())
	}
}

func TestOtherServicesAnswerInEveryModeAndToAProgramThatKnowsNoProxy(t *testing.T) {
	for _, mode := range []Mode{Guarded, Public, Allowlist, None} {
		r := newRig(t, Config{Mode: mode, OtherServices: greeter{}}, "")
		code, _ := r.guardedSandbox(false)
		sealed, _ := r.guardedSandbox(true)
		for _, request := range []string{"GET http://any.deckhand.internal/ HTTP/1.0\n\n", "GET / HTTP/1.0\nHost: any.deckhand.internal\n\n"} {
			want(t, r.send(code, request).rest(), "200", "ahoy")
			want(t, r.send(sealed, request).rest(), "403", "own services")
		}
		want(t, r.send(code, "GET / HTTP/1.0\nHost: site.example\n\n").rest(), "400")
		want(t, r.send(code, "CONNECT any.deckhand.internal:443 HTTP/1.0\n\n").rest(), "403", "begins with http://")
	}
}

func TestAChosenHostIsReachedWhereverItIsButLeadsToNoOtherPrivateAddress(t *testing.T) {
	r := newRig(t, Config{Chosen: []string{"http://index.example/simple"}}, "")
	r.names["index.example"], r.names["wiki.example"] = "10.0.0.7", "10.0.0.7"
	r.serveHTTP(func(w http.ResponseWriter, request *http.Request) {
		if to := request.URL.Query().Get("to"); to != "" {
			http.Redirect(w, request, to, http.StatusFound)
		}
	})
	for to, reached := range map[string]bool{
		"": true, "http://site.example/": true, "http://wiki.example/": false, "http://10.0.0.7/": false, "http://index.example:81/": false,
	} {
		if _, err := r.fetch("http://index.example/?to=" + to); (err == nil) != reached {
			t.Errorf("%q gave %v", to, err)
		}
	}
}

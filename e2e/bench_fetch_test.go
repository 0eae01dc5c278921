package e2e

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"testing"
	"time"

	"deckhand/e2e/internal/standin"
)

// BenchmarkFetch times whole steps that each follow a link on the last page, in a gateway with the default egress and in one with public.
func BenchmarkFetch(b *testing.B) {
	// The address is never dialled, and needs no look-up: the proxy below answers in its place.
	const steps, site = 45, "http://93.184.216.34/"
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		n := must(strconv.Atoi(r.URL.Path[1:]))
		w.Header().Set("Content-Type", "text/html; charset=utf-8")
		fmt.Fprintf(w, "<!doctype html><title>Page %d</title><article>", n)
		for link := range 100 {
			fmt.Fprintf(w, `<p>%s<a href="/%d">More</a></p>`, strings.Repeat("The tide turned at noon, and the boats came in. ", 8), n+100-link)
		}
	}))
	defer proxy.Close()

	start := func(settings ...string) func(n int) time.Duration {
		requests, replies := make(chan standin.Request), make(chan standin.Reply)
		s := serverFor(b, standin.NewTelegram(b), func(request standin.Request) standin.Reply {
			requests <- request
			return <-replies
		})
		s.set(append(settings, "HTTP_PROXY="+proxy.URL, "DECKHAND_CONTEXT_TOKENS=1000000")...)
		s.start().dm("ada").send(site + "0")
		replies <- python(oneLiner)(<-requests) // so that the sandbox is not starting meanwhile
		<-requests
		b.Cleanup(func() { replies <- standin.Say("finished") })
		return func(n int) time.Duration {
			replied := time.Now()
			replies <- standin.Call("fetch", args{"url": fmt.Sprint(site, n)})
			request := <-requests
			if !strings.Contains(request.LastToolText(), fmt.Sprint("Title: Page ", n)) {
				b.Fatalf("step %d gave %.300q", n, request.LastToolText())
			}
			return request.Received.Sub(replied)
		}
	}
	byDefault, withPublic := start(), start("DECKHAND_EGRESS=public")
	var ours, baseline timings
	for n := range steps {
		ours, baseline = append(ours, byDefault(n)), append(baseline, withPublic(n))
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(ours.milliseconds(), "ms/step")
	b.ReportMetric(baseline.milliseconds(), "ms/public")
	b.ReportMetric(ours.milliseconds()/baseline.milliseconds(), "times-as-long")
}

package e2e

import (
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"deckhand/e2e/internal/standin"
	"deckhand/store"
)

// browserUse has a Chromium of its own.
var browserUse = rival{
	packages: []string{"browser-use==0.13.14", "rs-bpe==0.1.0"},
	driver:   "browser_peer.py",
	launch: `chromium-headless-shell --no-sandbox --disable-gpu --disable-dev-shm-usage --disable-background-networking --window-size=1280,900 \
	--remote-debugging-port=9222 --proxy-server=127.0.0.1:3128 --proxy-bypass-list='<-loopback>' about:blank &>/dev/null </dev/null &
until curl -s localhost:9222 >/dev/null; do sleep .1; done; exec python -c "$0" http://127.0.0.1:9222`,
	env: []string{"ANONYMIZED_TELEMETRY=false", "BROWSER_USE_VERSION_CHECK=false", "BROWSER_USE_SETUP_LOGGING=false"},
}

// plantedInView describes every interactive element that large.html puts in view.
func plantedInView() []string {
	goods := []string{"Rope", "Shackle", "Fender", "Lantern", "Cleat", "Anchor", "Chart"}
	planted := []string{`search "Search the stock"`, `select "Sort by"`, `button "Open the basket"`, `button "Offer button"`}
	for _, kind := range goods {
		planted = append(planted, `link "All `+kind+`s"`)
	}
	for n := range 26 {
		for _, form := range []string{`checkbox "Pick %d"`, `link "` + goods[n%7] + ` %d"`, `button "Add %d"`, `clickable "Watch %d"`} {
			planted = append(planted, fmt.Sprintf(form, n))
		}
	}
	return planted
}

// lookTimes stops the gateway and reads from its log how long each call without actions took, from
// the model's reply to the result. Such calls come in pairs: a first look, and another.
func lookTimes(p *pilot) (looks [2]timings) {
	p.process.signal(syscall.SIGKILL)
	st := must(store.Open(filepath.Join(p.dir, "data")))
	defer st.Close()
	must(0, st.View(func(tx *store.Tx) error {
		conversation := must(tx.Conversations().Current(must(tx.Tasks().All())[0].Seat))
		lead := must(tx.Logs().Events(conversation))
		order := lead[slices.IndexFunc(lead, func(e store.Event) bool { return e.Result != nil })]
		log := must(tx.Logs().SubEvents(conversation, fmt.Sprint("1.1.", order.Seq)))
		for i, event := range log {
			if event.Reply != nil && !strings.Contains(event.Reply.Calls[0].Arguments, `"do"`) {
				look := len(looks[0]) - len(looks[1])
				looks[look] = append(looks[look], log[i+1].At.Sub(event.At))
			}
		}
		return nil
	}))
	return looks
}

// BenchmarkPageState times a call of the browser tool against browser-use's call for the state. Each looks at a page
// that has just loaded, and then looks again. "step" is our call with the rest of the loop, up to the model's next request.
func BenchmarkPageState(b *testing.B) {
	b.Run("text", func(b *testing.B) { comparePageStates(b, false, standin.TextOnly()) })
	b.Run("screenshot", func(b *testing.B) { comparePageStates(b, true) })
}

func comparePageStates(b *testing.B, pictured bool, options ...standin.ModelOption) {
	// With one core, the peer's Python would compete with its Chromium, as our gateway does not.
	p := startPilot(b, []string{"DECKHAND_CPUS=2"}, options...)
	loads := 0
	awaitLoad := func() {
		loads++
		eventually(b, "the page to load", func() bool { return len(p.done()) >= loads })
	}
	p.open("large.html")
	awaitLoad()
	if elements := must(strconv.Atoi(p.done()[0])); elements < 5000 {
		b.Fatalf("the page has only %d elements", elements)
	}
	peer := browserUse.start(b, p.engine, p.container(true))

	var steps, theirs [2]timings
	var answer peerAnswer
	for round := range 7 {
		peer.ask(args{"open": fmt.Sprint(p.near, "/large.html?", round)})
		awaitLoad()
		for look := range theirs {
			if answer = peer.ask(args{"screenshot": pictured}); answer.Pictured != pictured || !strings.Contains(answer.Output, "Watch 25") {
				b.Fatalf("browser-use did not see the page: %.2000s\n%s", answer.Output, peer.log.String())
			}
			theirs[look] = append(theirs[look], answer.Took)
		}

		// The page reloads between two steps, so that the next one has learnt nothing of it.
		p.do(args{"do": "script", "text": "setTimeout(() => location.reload(), 2000)"})
		if len(p.done()) > loads {
			b.Fatal("the page reloaded too soon; the machine is too busy to measure on")
		}
		awaitLoad()
		for look := range steps {
			steps[look].time(b, "Watch 25", func() string { return p.do() })
			for _, description := range plantedInView() {
				p.number(description)
			}
			if (screenshotIn(p.request) != nil) != pictured {
				b.Fatalf("a screenshot came: %t", !pictured)
			}
		}
	}
	ourTokens, theirTokens := float64(peer.ask(args{"count": p.state}).Tokens), float64(peer.ask(args{"count": answer.Output}).Tokens)
	ours := lookTimes(p)
	b.ReportMetric(0, "ns/op")
	for look, name := range []string{"first", "again"} {
		b.ReportMetric(ours[look].milliseconds(), "ms/"+name)
		b.ReportMetric(steps[look].milliseconds(), "ms/step-"+name)
		b.ReportMetric(theirs[look].milliseconds(), "ms/browser-use-"+name)
		b.ReportMetric(theirs[look].milliseconds()/ours[look].milliseconds(), "times-faster-"+name)
	}
	b.ReportMetric(ourTokens, "tokens")
	b.ReportMetric(theirTokens, "browser-use-tokens")
	b.ReportMetric(100*ourTokens/theirTokens, "%-of-tokens")
}

package e2e

import (
	"errors"
	"fmt"
	"math"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"slices"
	"strings"
	"testing"

	"deckhand/agent"
	"deckhand/agent/history"
	"deckhand/agent/model"
	"deckhand/e2e/internal/standin"
	"deckhand/store"
)

func TestClaudeReadsEachRequestFromTheCacheInTheNext(t *testing.T) {
	t.Parallel()
	wide := thinking(standin.Say("All at once."))
	for n := range 15 { // more blocks than the API looks back over
		wide = wide.AndCall("python", args{"code": fmt.Sprint(n, " < é")})
	}
	p := newProvider(t, reply(wide), standin.As(standin.Anthropic)).with(func(c *model.Config) { c.Price = model.Price{Input: 1e6, Cached: 1e5} })
	turns, before := []history.Turn{{Text: strings.Repeat("word ", 1000)}}, 0
	for step := range 4 {
		at := len(turns)
		turns = p.step(turns)
		input, used := p.latest().Input, turns[at].Reply.Usage
		if input.Read != before || input.Plain != 0 || p.latest().Thoughts != 16*step {
			t.Errorf("step %d: the cache gave %+v after a request of %d tokens, and %d thoughts came back", step, input, before, p.latest().Thoughts)
		}
		if before = input.Total(); used.Input != before || used.Cached != input.Read || math.Abs(used.Cost-input.Billed()) > 0.001 {
			t.Errorf("step %d: %+v was counted as %+v", step, input, used)
		}
	}
}

func TestClaudesWordsBetweenCallsAreAskedForAndGoBackAsThinking(t *testing.T) {
	t.Parallel()
	p := newProvider(t, reply(thinking(standin.Say("The north leads.").AndCall("python", args{"code": "1"}))), standin.As(standin.Anthropic))
	turns := p.with(func(c *model.Config) { c.Headers = "anthropic-beta: another" }).step(greeting)
	if p.step(turns); turns[len(greeting)].Reply.Text != "The north leads." || p.latest().Thoughts != 2 {
		t.Errorf("the words are %q, and %d thoughts came back", turns[len(greeting)].Reply.Text, p.latest().Thoughts)
	}
	// A proxy may drop the header that allows it.
	target := must(url.Parse(p.URL))
	proxy := httptest.NewServer(&httputil.ReverseProxy{Rewrite: func(r *httputil.ProxyRequest) {
		r.Out.URL.Scheme, r.Out.URL.Host = target.Scheme, target.Host
		r.Out.Header.Del("Anthropic-Beta")
	}})
	defer proxy.Close()
	p.with(func(c *model.Config) { c.BaseURL = proxy.URL + target.Path }).step(greeting)
}

// Anthropic refuses thinking that follows anything changed, and here any refusal fails the test.
func TestClaudesThinkingIsLeftOutFromWhereTheHistoryChanged(t *testing.T) {
	t.Parallel()
	for _, kind := range []standin.Provider{standin.Anthropic, standin.OlderAnthropic} {
		p := newProvider(t, twoCallsTwice, standin.As(kind), standin.Named(strings.Replace(kind.Model, "5-5", "4-8", 1))) // whose words are no thinking
		wantThoughts := func(when string, want int) {
			t.Helper()
			if got := p.latest().Thoughts; got != want {
				t.Errorf("%s, %s: %d thoughts came back, want %d", kind.Name, when, got, want)
			}
		}
		turns := p.task(p.task(nil))
		wantThoughts("with no change", 5)
		turns[2].Text = "(shortened)"
		turns = p.task(turns)
		wantThoughts("after an old result was replaced", 2+2)
		turns = p.step(append(turns, history.Turn{Text: "go"}))
		summarised := slices.Concat([]history.Turn{{Text: "A summary."}}, turns[len(turns)-4:])
		summarised = p.step(p.step(summarised))
		wantThoughts("after a summary in mid-task", 0)
		if p.task(summarised); p.latest().Thoughts < 2 {
			t.Errorf("%s has not begun to think again", kind.Name)
		}
		must(p.client.Complete(t.Context(), agent.Request{Prompt: "An upgrade's prompt.", Turns: summarised}))
		wantThoughts("under another prompt", 0)
	}
}

func TestATaskMovesToAndFromClaudeBetweenAnySteps(t *testing.T) {
	onProviders(t, func(t *testing.T, kind standin.Provider) {
		for _, anthropic := range []standin.Provider{standin.Anthropic, standin.OlderAnthropic} {
			pair := []*provider{newProvider(t, twoCallsTwice, standin.As(anthropic)), newProvider(t, twoCallsTwice, standin.As(kind))}
			var turns []history.Turn
			for step := range 6 {
				if step%3 == 0 {
					turns = append(turns, history.Turn{Text: "go"})
				}
				turns = pair[step%2].step(turns)
			}
			wantEachCallWithItsResult(t, pair[1].latest(), 8)
			if declined := pair[0].Declined(); len(declined) > 0 {
				t.Errorf("%s declined %q", anthropic.Name, declined)
			}
		}
	})
}

func TestClaudeTakesAnyToolAndWritesNothingToTheCacheForWordsAlone(t *testing.T) {
	t.Parallel()
	p := newProvider(t, says("hi"), standin.As(standin.Anthropic))
	tools := []agent.Tool{{Name: "bare"}, {Name: "either", Parameters: []byte(`{"type":"object","properties":{"a":{"anyOf":[]}},"oneOf":[{"required":["a"]}]}`)}}
	must(p.client.Complete(t.Context(), agent.Request{Tools: tools, NoTools: true, Turns: []history.Turn{{Text: strings.Repeat("word ", 1000)}}}))
	wantIn(t, string(p.latest().Raw), `"tool_choice":{"type":"none"}`, `"a":{"anyOf":[]}`)
	if input := p.latest().Input; input.Written > 0 {
		t.Errorf("got %+v", input)
	}
}

func TestClaudesWordsAreDraftedAndAReplyAtItsLimitIsCutOff(t *testing.T) {
	t.Parallel()
	p := newProvider(t, reply(thinking(standin.Reply{Text: "A long answer, which st", Finish: "length"})), standin.As(standin.Anthropic))
	var drafts []string
	got := must(p.client.Complete(t.Context(), agent.Request{Turns: greeting, Drafted: func(text string) { drafts = append(drafts, text) }}))
	if len(drafts) == 0 || drafts[0] != "A long " || got.Text != "A long answer, which st" || !got.CutOff {
		t.Errorf("got %+v after the drafts %q", got, drafts)
	}
}

func TestAKeyForSeveralWorkspacesIsToldWhatItLacks(t *testing.T) {
	t.Parallel()
	p := newProvider(t, says("hi"), standin.As(standin.Anthropic), standin.InWorkspace("wrkspc_1"))
	_, err := p.complete(greeting...)
	if failure, ok := errors.AsType[*agent.ModelError](err); !ok || failure.Outcome != store.ModelBadKey || !strings.Contains(err.Error(), "DECKHAND_MODEL_HEADERS") {
		t.Errorf("got %v", err)
	}
	p.with(func(c *model.Config) { c.Headers = "anthropic-workspace-id: wrkspc_1\n" }).step(greeting)
	if names, err := p.client.Models(t.Context()); !slices.Equal(names, []string{p.Name}) {
		t.Errorf("listed %q, %v", names, err)
	}
}

// BenchmarkClaudesBill runs a task of 20 steps, each with 2.7 kB of output, and sets the input billed beside that with no cache.
func BenchmarkClaudesBill(b *testing.B) {
	var moves []move
	for step := range 19 {
		moves = append(moves, reply(thinking(standin.Call("shell", args{"command": fmt.Sprintf("seq %d | tail -n 540", 2000+step)}))))
	}
	i := newInstall(b, plays{"go": append(moves, says("All counted."))}.script, standin.As(standin.Anthropic))
	wantIn(b, i.run("go").wantExit(0).stdout.String(), "All counted.")
	var billed, total float64
	requests := i.model.Requests()
	for _, request := range requests {
		billed, total = billed+request.Input.Billed(), total+float64(request.Input.Total())
	}
	if last := requests[len(requests)-1]; len(requests) != 20 || last.Thoughts != 19 {
		b.Fatalf("%d requests were made, the last with %d thoughts", len(requests), last.Thoughts)
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(billed, "tokens/billed")
	b.ReportMetric(total, "tokens/uncached")
	b.ReportMetric(100*billed/total, "percent-of-uncached")
}

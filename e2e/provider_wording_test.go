package e2e

import (
	"strings"
	"sync/atomic"
	"testing"

	"deckhand/agent"
	"deckhand/agent/history"
	"deckhand/agent/model"
	"deckhand/e2e/internal/standin"
)

var greeting = []history.Turn{{Text: "hi"}}

// with starts the client afresh, with other settings.
func (p *provider) with(change func(*model.Config)) *provider {
	config := configOf(p.Model)
	change(&config)
	p.client = model.New(config)
	return p
}

func TestEveryProviderGetsALimitThatItTakes(t *testing.T) {
	onProviders(t, func(t *testing.T, kind standin.Provider) {
		p := newProvider(t, says("hi"), standin.As(kind))
		want := 32000
		if kind.Name == "Groq" {
			want = 16384
		}
		if p.step(greeting); p.latest().Limit != want {
			t.Errorf("the limit is %d, want %d", p.latest().Limit, want)
		}
		if p.with(func(c *model.Config) { c.MaxOutput = 5000 }).step(greeting); p.latest().Limit != 5000 {
			t.Errorf("the limit is %d, want the one that was set", p.latest().Limit)
		}
	})
}

func TestALimitLeavesRoomInTheWindow(t *testing.T) {
	t.Parallel()
	p := newProvider(t, says("hi"), standin.As(standin.VLLM), standin.Listing(16000))
	p.step(greeting) // before the window is known
	p.step([]history.Turn{{Text: strings.Repeat("word ", 8000)}})
	if limit, declined := p.latest().Limit, p.Declined(); limit < 2000 || len(declined) != 1 {
		t.Errorf("the limit is %d, after %q", limit, declined)
	}
}

func TestAServerThatRefusesTheLimitIsStillServed(t *testing.T) {
	t.Parallel()
	for name, test := range map[string]struct {
		refusal standin.Reply
		// most is the highest limit that the server takes, and refusals are those of two calls.
		most, refusals int
	}{
		"a low balance, which may be topped up": {standin.Affording(5000), 5000, 2},
		"a minute's allowance":                  {standin.HTTPError(413, "rate_limit_exceeded", "Request too large on tokens per minute (TPM): Limit 8000, Requested 32979"), 7000, 1},
		"no limit under either name":            {standin.HTTPError(400, "invalid", "Unknown field: max_tokens or max_completion_tokens"), 0, 2},
	} {
		var refusals atomic.Int32
		p := newProvider(t, func(request standin.Request) standin.Reply {
			if request.Limit > test.most {
				refusals.Add(1)
				return test.refusal
			}
			return standin.Say("hi")
		}, standin.As(standin.OpenRouter))
		p.step(greeting)
		if p.step(greeting); p.latest().Limit < test.most/3 || int(refusals.Load()) != test.refusals {
			t.Errorf("%s: the limit is %d, after %d refusals", name, p.latest().Limit, refusals.Load())
		}
	}
}

func TestModelsReasonByDefaultOrAsNearToTheSettingAsTheyCan(t *testing.T) {
	t.Parallel()
	for _, test := range []struct {
		kind                standin.Provider
		name, setting, want string
		declined            int
	}{
		{standin.Azure, "gpt-5.1", "", "medium", 0},
		{standin.OpenAIResponses, "gpt-5.4-mini", "", "medium", 0},
		{standin.OpenAIResponses, "gpt-5.4-pro", "", "", 0},
		{standin.OpenAIResponses, "gpt-6-astra", "high", "high", 0},
		{standin.OpenAIResponses, "gpt-5.4", "off", "none", 0},
		{standin.OpenRouter, "anthropic/claude-opus-4.8", "", "medium", 0},
		{standin.OpenAI, "gpt-4.1", "", "", 0},
		{standin.OpenAI, "gpt-4.1", "high", "", 1},
		{standin.OpenAI, "gpt-4.1", "off", "", 2},
		{standin.ChatOnlyProxy, "gpt-5.4", "", "none", 1},
		{standin.Ollama, "qwen3", "low", "", 1},
		{standin.Anthropic, "claude-opus-4-8", "", "adaptive", 0},
		{standin.Anthropic, "claude-opus-5-5", "high", "adaptive high", 0},
		{standin.Anthropic, "claude-opus-5-5", "off", "adaptive low", 1},
		{standin.OlderAnthropic, "claude-haiku-4-5", "high", "enabled", 0},
		{standin.OlderAnthropic, "claude-haiku-4-5", "off", "disabled", 0},
		{standin.OlderAnthropic, "unheard-of", "", "enabled", 1},
	} {
		p := newProvider(t, says("hi"), standin.As(test.kind), standin.Named(test.name)).with(func(c *model.Config) { c.Reasoning = test.setting })
		p.step(greeting)
		if p.step(greeting); p.latest().Effort != test.want || len(p.Declined()) != test.declined {
			t.Errorf("%s set to %q was asked for %q after %q, want %q", test.name, test.setting, p.latest().Effort, p.Declined(), test.want)
		}
	}
}

func TestOllamaIsSentTheModelsOwnSampling(t *testing.T) {
	t.Parallel()
	p := newProvider(t, says("hi"), standin.As(standin.Ollama)).with(func(c *model.Config) { c.Window = 64000 })
	p.client.Window(t.Context())
	p.step(greeting)
	wantIn(t, string(p.latest().Raw), `"temperature":0.6`, `"top_p":0.9`)

	// The loop asks only its own model for a window.
	busy := standin.HTTPError(503, "server_error", "down")
	busy.Header.Set("Retry-After", "60")
	down := newProvider(t, reply(busy)).client
	request := agent.Request{Turns: []history.Turn{{Text: "look", Images: []string{"gone.png"}}}}
	for _, beside := range []agent.Model{model.Fallback{Main: down, Spare: model.New(configOf(p.Model))}, model.Vision{Model: newProvider(t, says("hi")).client, Eyes: model.New(configOf(p.Model))}} {
		before := len(p.Requests())
		must(beside.Complete(t.Context(), request))
		wantIn(t, string(p.Requests()[before].Raw), `"temperature":0.6`)
	}
}

func TestClaudeIsMarkedForCachingUnderARoutersAlias(t *testing.T) {
	t.Parallel()
	p := newProvider(t, says("hi"), standin.As(standin.OpenRouter), standin.Named("~anthropic/claude-sonnet-latest"))
	p.step(greeting)
	wantIn(t, string(p.latest().Last().Raw), "cache_control")
}

func TestWritesToOpenAIsCacheCostAQuarterMore(t *testing.T) {
	t.Parallel()
	p := newProvider(t, says("hi"), standin.As(standin.OpenAIResponses)).with(func(c *model.Config) { c.Price.Input = 1e6 })
	if used := p.step(greeting)[1].Reply.Usage; used.Input == 0 || used.Cost != 1.25*float64(used.Input) {
		t.Errorf("got %+v", used)
	}
}

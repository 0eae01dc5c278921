// Package web holds the tools that search the web and fetch its pages. Each is made once, and shared by all agents.
//
// search.go asks the engines in turn, each behind its own limiter; with none set, keyless.go asks an admin first. fetch.go has
// load.go follow an address to its content, reading.go save that, and parts.go show the model a part at a time.
package web

import (
	"deckhand/feature"
	"deckhand/feature/guard"
	"deckhand/internal/setting"
	"deckhand/sandbox/egress"
)

const offlinePrompt = "Your computer has no internet here, so you cannot install packages or open websites."

// Plugin is search and fetch.
type Plugin struct {
	SearXNG   setting.URL `name:"searxng-url" env:"DECKHAND_SEARXNG_URL" placeholder:"URL" group:"Web" help:"A SearXNG to search with, which has json in its search.formats."`
	BraveURL  setting.URL `name:"brave-api-url" env:"DECKHAND_BRAVE_API_URL" placeholder:"URL" group:"Web" help:"The root of another Brave Search API."`
	TavilyURL setting.URL `name:"tavily-api-url" env:"DECKHAND_TAVILY_API_URL" placeholder:"URL" group:"Web" help:"The root of another Tavily API."`
	Keyless   string      `name:"keyless-search" env:"DECKHAND_KEYLESS_SEARCH" default:"ask" enum:"ask,on,off" group:"Web" help:"With no engine set, whether searches go to Tavily without a key: on, off, or ask an admin at the first."`
	Rate      int         `name:"search-rate" env:"DECKHAND_SEARCH_RATE" placeholder:"N" group:"Web" help:"Searches a minute on each engine; what its free plan allows by default."`

	BraveKey  setting.Secret `env:"BRAVE_API_KEY"`
	TavilyKey setting.Secret `env:"TAVILY_API_KEY"`

	Renderer Renderer     `kong:"-"`
	Guard    *guard.Guard `kong:"-"`

	choice *keylessChoice
}

// Start implements [feature.Plugin].
func (p *Plugin) Start(host feature.Host) (f feature.Feature, _ error) {
	reachesWeb := host.Egress == egress.Public || host.Egress == egress.Guarded
	if p.keyless() && p.Keyless == keylessAsk && reachesWeb {
		p.choice = &keylessChoice{oneTask: host.OneTask}
		f.Extension = p.choice.extension()
	}
	if !p.keyless() || p.Keyless == keylessOn || p.choice != nil {
		f.Tools = append(f.Tools, searchTool(p))
	}
	if host.Egress == egress.None {
		f.Prompt = offlinePrompt
	} else {
		f.Tools = append(f.Tools, fetchTool(host.Transport, p.Renderer, p.Guard))
	}
	return f, nil
}

// userAgent says truly who is asking, in the form that sites expect of a program.
const userAgent = "Mozilla/5.0 (compatible; Deckhand/1.0)"

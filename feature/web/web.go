// Package web holds the tools that search the web and fetch its pages. Each is made once, and shared by all agents.
//
// search.go asks the engines in turn, each behind its own limiter. fetch.go has load.go follow
// an address to its content, reading.go save that, and parts.go show the model a part at a time.
package web

import (
	"errors"
	"log/slog"
	"net/url"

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
	Rate      int         `name:"search-rate" env:"DECKHAND_SEARCH_RATE" placeholder:"N" group:"Web" help:"Searches a minute on each engine; what its free plan allows by default."`

	BraveKey  setting.Secret `env:"BRAVE_API_KEY"`
	TavilyKey setting.Secret `env:"TAVILY_API_KEY"`

	Renderer Renderer     `kong:"-"`
	Guard    *guard.Guard `kong:"-"`
}

// Start implements [feature.Plugin].
func (p *Plugin) Start(host feature.Host) (f feature.Feature, _ error) {
	reachesWeb := host.Egress == egress.Public || host.Egress == egress.Guarded
	if p.keyless() && reachesWeb {
		slog.Info("no search engine is set, so searches go to Tavily without a key, up to its daily cap; " +
			"DECKHAND_SEARXNG_URL, BRAVE_API_KEY or TAVILY_API_KEY sets one")
	}
	if !p.keyless() || reachesWeb {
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

// withoutURL takes off the wrapping in which net/http repeats a request's address.
func withoutURL(err error) error {
	if wrapper, ok := errors.AsType[*url.Error](err); ok {
		return wrapper.Err
	}
	return err
}

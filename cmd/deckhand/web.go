package main

import (
	"log/slog"
	"time"

	"deckhand/agent"
	"deckhand/feature/web"
	"deckhand/internal/setting"
	"deckhand/sandbox/egress"
)

type searchFlags struct {
	SearXNG   setting.URL `name:"searxng-url" env:"DECKHAND_SEARXNG_URL" placeholder:"URL" help:"A SearXNG to search with, which has json in its search.formats."`
	BraveURL  setting.URL `name:"brave-api-url" env:"DECKHAND_BRAVE_API_URL" placeholder:"URL" help:"The root of another Brave Search API."`
	TavilyURL setting.URL `name:"tavily-api-url" env:"DECKHAND_TAVILY_API_URL" placeholder:"URL" help:"The root of another Tavily API."`
	Rate      int         `name:"search-rate" env:"DECKHAND_SEARCH_RATE" placeholder:"N" help:"Searches a minute on each engine; what its free plan allows by default."`

	BraveKey  setting.Secret `env:"BRAVE_API_KEY"`
	TavilyKey setting.Secret `env:"TAVILY_API_KEY"`
}

type searchSettings = web.SearchConfig

func (f searchFlags) settings() searchSettings {
	s := searchSettings{
		SearXNGURL: string(f.SearXNG),
		BraveKey:   string(f.BraveKey), BraveURL: string(f.BraveURL),
		TavilyKey: string(f.TavilyKey), TavilyURL: string(f.TavilyURL),
	}
	if f.Rate > 0 {
		s.Interval = max(time.Minute/time.Duration(f.Rate), 1)
	}
	return s
}

// webTools is called once, since all agents share the search engines' limits.
func (g *gateway) webTools(renderer web.Renderer) (tools []agent.Tool) {
	search, mode := g.settings.search, g.settings.egress.mode
	if search.Keyless() && mode == egress.Public {
		slog.Info("no search engine is set, so searches go to Tavily without a key, up to its daily cap; " +
			"DECKHAND_SEARXNG_URL, BRAVE_API_KEY or TAVILY_API_KEY sets one")
	}
	if !search.Keyless() || mode == egress.Public {
		tools = append(tools, web.Search(search))
	}
	if mode != egress.None {
		tools = append(tools, web.Fetch(g.egress.Transport, renderer))
	}
	return tools
}

package main

import (
	"cmp"
	"time"

	"deckhand/agent"
	"deckhand/agent/model"
)

type teamFlags struct {
	Window          string `name:"context-tokens" env:"DECKHAND_CONTEXT_TOKENS" placeholder:"N" help:"The model's window; the server's figure by default, or else 128000."`
	CoderModel      string `env:"DECKHAND_CODER_MODEL" placeholder:"NAME" help:"The coder's model; the main one by default."`
	CoderBaseURL    string `name:"coder-base-url" env:"DECKHAND_CODER_BASE_URL" placeholder:"URL" help:"Its endpoint, whose key is DECKHAND_CODER_API_KEY."`
	BrowserModel    string `env:"DECKHAND_BROWSER_MODEL" placeholder:"NAME" help:"The browser agent's model."`
	BrowserBaseURL  string `name:"browser-base-url" env:"DECKHAND_BROWSER_BASE_URL" placeholder:"URL" help:"Its endpoint, whose key is DECKHAND_BROWSER_API_KEY."`
	ResearchModel   string `env:"DECKHAND_RESEARCH_MODEL" placeholder:"NAME" help:"The researchers' model."`
	ResearchBaseURL string `name:"research-base-url" env:"DECKHAND_RESEARCH_BASE_URL" placeholder:"URL" help:"Its endpoint, whose key is DECKHAND_RESEARCH_API_KEY."`
	AgentTimeout    string `env:"DECKHAND_AGENT_TIMEOUT" default:"20m" help:"How long a sub-agent may work."`
	Parallel        string `name:"research-parallel" env:"DECKHAND_RESEARCH_PARALLEL" default:"16" help:"Researchers at once, for all people together."`
	AskAbove        string `name:"research-ask-above" env:"DECKHAND_RESEARCH_ASK_ABOVE" default:"100" help:"A job of more items is tried on three and priced first."`
}

type teamSettings struct {
	// models holds, for each kind of sub-agent, what differs from the main model.
	models                     map[string]model.Config
	timeout                    time.Duration
	parallel, askAbove, window int
}

func (f teamFlags) settings(c *checker) teamSettings {
	own := func(prefix, name, baseURL string) model.Config {
		return model.Config{Name: name, BaseURL: c.url(prefix+"_BASE_URL", baseURL), APIKey: c.secret(prefix + "_API_KEY")}
	}
	var window int
	if f.Window != "" {
		window = c.count("DECKHAND_CONTEXT_TOKENS", f.Window, 1000)
	}
	return teamSettings{
		window: window,
		models: map[string]model.Config{
			agent.Coder:      own("DECKHAND_CODER", f.CoderModel, f.CoderBaseURL),
			agent.Browser:    own("DECKHAND_BROWSER", f.BrowserModel, f.BrowserBaseURL),
			agent.Researcher: own("DECKHAND_RESEARCH", f.ResearchModel, f.ResearchBaseURL),
		},
		timeout:  c.duration("DECKHAND_AGENT_TIMEOUT", f.AgentTimeout),
		parallel: c.count("DECKHAND_RESEARCH_PARALLEL", f.Parallel, 1), askAbove: c.count("DECKHAND_RESEARCH_ASK_ABOVE", f.AskAbove, 3),
	}
}

// modelFor never sends the main endpoint's key to another.
func (s *settings) modelFor(kind string) model.Config {
	own := s.team.models[kind]
	own.Name, own.Window = cmp.Or(own.Name, s.model.Name), s.team.window
	if own.BaseURL == "" || own.BaseURL == s.model.BaseURL {
		own.BaseURL, own.APIKey = s.model.BaseURL, cmp.Or(own.APIKey, s.model.APIKey)
	}
	return own
}

package main

import (
	"cmp"
	"log/slog"
	"strings"
	"time"

	"deckhand/agent"
	"deckhand/agent/model"
)

type teamFlags struct {
	Window          string `name:"context-tokens" env:"DECKHAND_CONTEXT_TOKENS" placeholder:"N" group:"Model" help:"The model's window; the server's figure by default, or else 128000."`
	FallbackModel   string `env:"DECKHAND_FALLBACK_MODEL" placeholder:"NAME" group:"Model" help:"A model that takes over in an outage."`
	FallbackBaseURL string `name:"fallback-base-url" env:"DECKHAND_FALLBACK_BASE_URL" placeholder:"URL" group:"Model" help:"Its endpoint, whose key is DECKHAND_FALLBACK_API_KEY."`
	VisionModel     string `env:"DECKHAND_VISION_MODEL" placeholder:"NAME" group:"Model" help:"A model that describes images for the others."`
	VisionBaseURL   string `name:"vision-base-url" env:"DECKHAND_VISION_BASE_URL" placeholder:"URL" group:"Model" help:"Its endpoint, whose key is DECKHAND_VISION_API_KEY."`
	AudioModel      string `env:"DECKHAND_AUDIO_MODEL" placeholder:"NAME" group:"Model" help:"A model that transcribes voice notes."`
	AudioBaseURL    string `name:"audio-base-url" env:"DECKHAND_AUDIO_BASE_URL" placeholder:"URL" group:"Model" help:"Its endpoint, whose key is DECKHAND_AUDIO_API_KEY."`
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

// The models that serve no one kind of agent.
const (
	fallbackModel = "fallback"
	visionModel   = "vision"
	audioModel    = "audio"
)

type teamSettings struct {
	// models holds, for each kind of sub-agent and for those above, what differs from the main model.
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
	named := func(prefix, name, baseURL string) model.Config {
		config := own(prefix, name, baseURL)
		c.require(name != "" || config == model.Config{}, prefix+"_MODEL", "", "a model's name when its URL or key is set")
		return config
	}
	return teamSettings{
		window: window,
		models: map[string]model.Config{
			agent.Coder:      own("DECKHAND_CODER", f.CoderModel, f.CoderBaseURL),
			agent.Browser:    own("DECKHAND_BROWSER", f.BrowserModel, f.BrowserBaseURL),
			agent.Researcher: own("DECKHAND_RESEARCH", f.ResearchModel, f.ResearchBaseURL),
			visionModel:      own("DECKHAND_VISION", f.VisionModel, f.VisionBaseURL),
			fallbackModel:    named("DECKHAND_FALLBACK", f.FallbackModel, f.FallbackBaseURL),
			audioModel:       named("DECKHAND_AUDIO", f.AudioModel, f.AudioBaseURL),
		},
		timeout:  c.duration("DECKHAND_AGENT_TIMEOUT", f.AgentTimeout),
		parallel: c.count("DECKHAND_RESEARCH_PARALLEL", f.Parallel, 1), askAbove: c.count("DECKHAND_RESEARCH_ASK_ABOVE", f.AskAbove, 3),
	}
}

// modelFor never sends the main endpoint's key to another.
func (s *settings) modelFor(kind string) model.Config {
	own := s.team.models[kind]
	own.Name, own.Window = cmp.Or(own.Name, s.model.Name), s.team.window
	var named bool
	if own.Price, named = s.prices[own.Name]; !named {
		own.Price = s.prices[""]
	}
	if own.BaseURL == "" || strings.TrimRight(own.BaseURL, "/") == strings.TrimRight(s.model.BaseURL, "/") {
		own.BaseURL, own.APIKey = s.model.BaseURL, cmp.Or(own.APIKey, s.model.APIKey)
	}
	return own
}

func (s *settings) hasModel(kind string) bool { return s.team.models[kind] != model.Config{} }

// modelsByKind returns a function that gives each kind of agent its model.
// Agents on one model share what it has refused, its limits and its outages.
func (s *settings) modelsByKind(meter model.Meter) func(kind string) agent.Model {
	clients := map[model.Config]*model.Client{}
	client := func(kind string) *model.Client {
		config := s.modelFor(kind)
		if config.Meter = meter; clients[config] == nil {
			clients[config] = model.New(config)
			if _, named := s.prices[config.Name]; len(s.prices) > 0 && !named && config.Price == (model.Price{}) {
				slog.Warn("DECKHAND_PRICES leaves a model out, so costs will too", "model", config.Name)
			}
		}
		return clients[config]
	}
	return func(kind string) agent.Model {
		own := client(kind)
		var whole agent.Model = own
		if s.hasModel(fallbackModel) && client(fallbackModel) != own {
			whole = model.Fallback{Main: own, Spare: client(fallbackModel)}
		}
		if s.hasModel(visionModel) && client(visionModel) != own {
			whole = model.Vision{Model: whole, Eyes: client(visionModel)}
		}
		return whole
	}
}

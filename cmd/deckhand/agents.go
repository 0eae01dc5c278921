package main

import (
	"net"
	"net/http"

	"deckhand/agent"
	"deckhand/agent/model"
	"deckhand/agent/workspace"
	"deckhand/bot"
	"deckhand/feature"
	"deckhand/internal/metrics"
)

// startBot completes config and starts the bot, which must be closed before the gateway.
// Metrics are served on the private listener, if there is one.
func (g *gateway) startBot(config bot.Config, private net.Listener) (*bot.Bot, error) {
	s, meters := g.settings, metrics.New(version)
	config.Sandboxes, config.Meter, config.ModelName, config.Currency, config.MaxUpload = g.sandboxes, meters, s.Model, s.Currency, s.maxUpload()
	config.Kinds, config.Introduction = platforms, introduction
	config.Agent = &agent.Agent{Store: g.store, Sandboxes: workspace.Managed(g.sandboxes), Meter: meters, Limits: agent.Limits{
		MaxSteps: s.Steps, DailyTokens: s.Tokens, TotalTokens: s.Total, SubAgentTime: s.Team.AgentTimeout,
		Workers: s.Team.Parallel, Throwaways: min(s.Team.Parallel, max(1, g.sandboxes.Capacity()/4)),
	}}
	if s.hasModel(audioModel) {
		audio := s.modelFor(audioModel)
		audio.Meter = meters
		config.Transcriber = model.New(audio)
	}
	features, err := g.startFeatures(config)
	if err != nil {
		return nil, err
	}
	for _, f := range features {
		config.Extensions = append(config.Extensions, f.Extension)
	}
	feature.Assemble(config.Agent, features, s.modelsByKind(meters), string(s.Instructions))

	health := &health{platforms: config.Platforms, engine: &probe{ping: g.driver.Ping}, disk: g.store, redactor: s.redactor}
	handler := health.before(g.pages(&config))
	for _, f := range features {
		if f.Routes != nil {
			handler = f.Routes(handler)
		}
	}
	core, err := bot.Start(config)
	if err != nil {
		return nil, err
	}
	health.core = core.Inbox()
	g.serve("pages", g.site.listener, handler)
	mux := http.NewServeMux()
	mux.Handle("GET /metrics", meters.Handler(metrics.Sources{Store: g.store, Sandboxes: g.sandboxes, Health: health.byPart}))
	g.serve("metrics", private, health.before(mux))
	return core, nil
}

func (g *gateway) startFeatures(config bot.Config) (features []feature.Feature, err error) {
	s := g.settings
	host := feature.Host{
		Store: g.store, Sandboxes: g.sandboxes, Agent: config.Agent, Egress: s.Egress.Mode, Transport: g.egress.Transport, Destinations: g.egress,
		PublicURL: g.site.url, PreviewURL: g.site.previewURL, Retention: config.Retention, OneTask: config.Abandon, Version: version,
	}
	for _, plugin := range s.Features {
		f, err := plugin.(feature.Plugin).Start(host)
		if err != nil {
			return nil, err
		}
		if features = append(features, f); f.Close != nil {
			g.onClose(f.Close)
		}
	}
	return features, nil
}

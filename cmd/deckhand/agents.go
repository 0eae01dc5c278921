package main

import (
	"deckhand/agent"
	"deckhand/agent/model"
	"deckhand/agent/workspace"
	"deckhand/bot"
	"deckhand/feature"
	"deckhand/internal/metrics"
)

// startBot completes config and starts the bot, which must be closed before the gateway.
// Metrics are served on the private site, if there is one.
func (g *gateway) startBot(config bot.Config, private *site) (*bot.Bot, error) {
	s, meters := g.settings, metrics.New(version)
	config.Sandboxes, config.Meter, config.ModelName, config.Currency, config.MaxUpload = g.sandboxes, meters, s.model.Name, s.currency, s.maxUpload()
	config.Kinds, config.Introduction = platforms, introduction
	config.Agent = &agent.Agent{Store: g.store, Sandboxes: workspace.Managed(g.sandboxes), Meter: meters, Limits: agent.Limits{
		MaxSteps: s.maxSteps, DailyTokens: s.dailyTokens, TotalTokens: s.totalTokens, SubAgentTime: s.team.timeout,
		Workers: s.team.parallel, Throwaways: min(s.team.parallel, max(1, g.sandboxes.Capacity()/4)),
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
	feature.Assemble(config.Agent, features, s.modelsByKind(meters), s.instructions)

	health := &health{platforms: config.Platforms, engine: &probe{ping: g.driver.Ping}, disk: g.store, redactor: s.ops.log.Redactor}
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
	g.site.serve("pages", handler)
	g.serveMetrics(private, meters, health)
	return core, nil
}

func (g *gateway) startFeatures(config bot.Config) (features []feature.Feature, err error) {
	s := g.settings
	host := feature.Host{
		Store: g.store, Sandboxes: g.sandboxes, Agent: config.Agent, Egress: s.egress.mode, Transport: g.egress.Transport,
		PreviewURL: g.site.previewURL(), Retention: config.Retention, OneTask: config.Abandon, Version: version,
	}
	if g.site != nil {
		host.PublicURL = g.site.url
	}
	for _, plugin := range s.features {
		f, err := plugin.Start(host)
		if err != nil {
			return nil, err
		}
		if features = append(features, f); f.Close != nil {
			g.closers = append(g.closers, f.Close)
		}
	}
	return features, nil
}

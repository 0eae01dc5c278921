package main

import (
	"slices"

	"deckhand/agent"
	"deckhand/agent/model"
	"deckhand/bot"
	"deckhand/feature/browser"
	"deckhand/feature/code"
	"deckhand/feature/memory"
	"deckhand/feature/notebook"
	"deckhand/feature/plan"
	"deckhand/feature/publish"
	"deckhand/feature/research"
	"deckhand/feature/schedule"
	"deckhand/internal/metrics"
	"deckhand/sandbox/egress"
)

// startBot completes config and starts the bot, which must be closed before the gateway.
// Metrics are served on the private site, if there is one.
func (g *gateway) startBot(config bot.Config, private *site) (*bot.Bot, error) {
	s, meters := g.settings, metrics.New(version)
	health := &health{platforms: config.Platforms, engine: &probe{ping: g.driver.Ping}, disk: g.store, redactor: s.ops.log.Redactor}
	config.Agent, config.Meter = g.newAgent(meters), meters
	config.ModelName, config.Currency = s.model.Name, s.currency
	config.MaxUpload, config.Kinds = s.maxUpload(), platforms
	schedules := schedule.New(g.store, s.scheduleInterval)
	config.Extensions = []bot.Extension{notebook.Extension(g.store), memory.Extension(), schedules.Extension()}
	if s.hasModel(audioModel) {
		audio := s.modelFor(audioModel)
		audio.Meter = meters
		config.Transcriber = model.New(audio)
	}
	if !config.Abandon { // a bot that leaves after one task would run no schedule
		config.Agent.Lead.Tools = append(config.Agent.Lead.Tools, schedules.Tool())
	}
	handler, err := g.previews(&config, health.before(g.pages(&config))) // so that on a preview's host the path is the app's
	if err != nil {
		return nil, err
	}
	g.connectMCP(&config)
	core, err := bot.Start(config)
	if err != nil {
		return nil, err
	}
	health.core = core.Inbox()
	g.site.serve("pages", handler)
	g.serveMetrics(private, meters, health)
	return core, nil
}

// newAgent gives each kind of agent its prompt, model and tools. The tools' order is part of every request's cached prefix.
func (g *gateway) newAgent(meters *metrics.Meters) *agent.Agent {
	s := g.settings
	modelFor := s.modelsByKind(meters)
	profile := func(kind, prompt string, kit ...[]agent.Tool) agent.Profile {
		if s.instructions != "" {
			prompt += "\n\n" + agent.InstructionsHeading + "\n" + s.instructions
		}
		return agent.Profile{Prompt: prompt, Tools: slices.Concat(kit...), Model: modelFor(kind)}
	}

	coding := []agent.Tool{code.Python, code.Shell, code.Process, code.ReadFile, code.WriteFile, code.EditFile}
	person := []agent.Tool{code.SendFile, code.Ask}
	chromium := browser.New()
	web := g.webTools(chromium)
	team := &agent.Team{
		Parallel: s.team.parallel, Sandboxes: min(s.team.parallel, max(1, g.sandboxes.Capacity()/4)), Timeout: s.team.timeout,
		Members: map[string]agent.Member{
			agent.Coder:   {Profile: profile(agent.Coder, code.CoderPrompt+"\n\n"+s.skills.Prompt(), coding, web)},
			agent.Browser: {Profile: profile(agent.Browser, browser.Prompt, chromium.Tools(), person, []agent.Tool{code.ReadFile})},
		},
	}
	prompt, leading := agent.LeadPrompt+"\n\n"+s.skills.Prompt(), []agent.Tool{plan.Tool, memory.Tool()}
	if s.egress.mode != egress.None { // without a page to read, no quote could be checked
		team.Members[agent.Researcher] = agent.Member{Foreman: research.Foreman{}, Profile: profile(agent.Researcher, research.Prompt,
			web, chromium.Tools(), []agent.Tool{code.Python, code.Shell, code.Process, code.ReadFile, research.Submit})}
		prompt, leading = prompt+"\n\n"+research.LeadPrompt, append(leading, research.Tool(s.team.askAbove), research.Report)
	} else {
		prompt += "\n\n" + agent.OfflinePrompt
	}
	if g.site.previewURL() == nil {
		prompt += "\n\n" + publish.Without
	}
	return &agent.Agent{
		Lead: profile("", prompt, coding, person, web, []agent.Tool{code.Delegate(team)}, leading), Team: team, Meter: meters,
		Store: g.store, Sandboxes: g.sandboxes, MaxSteps: s.maxSteps, DailyTokens: s.dailyTokens, TotalTokens: s.totalTokens,
	}
}

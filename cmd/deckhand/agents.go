package main

import (
	"slices"

	"deckhand/agent"
	"deckhand/agent/model"
	"deckhand/agent/tools"
	"deckhand/bot"
)

// startBot completes config and starts the bot, which must be closed before the gateway.
func (g *gateway) startBot(config bot.Config) (*bot.Bot, error) {
	config.Agent, config.ModelName, config.MaxUpload = g.newAgent(), g.settings.model.Name, g.settings.maxUpload()
	return bot.Start(config)
}

// newAgent gives each kind of agent its prompt, model and tools. The tools' order is part of every request's cached prefix.
func (g *gateway) newAgent() *agent.Agent {
	s := g.settings
	clients := map[model.Config]*model.Client{} // agents on one model share what it has refused, and its limits
	profile := func(kind, prompt string, kit ...[]agent.Tool) agent.Profile {
		config := s.modelFor(kind)
		if clients[config] == nil {
			clients[config] = model.New(config)
		}
		return agent.Profile{Prompt: prompt, Tools: slices.Concat(kit...), Model: clients[config]}
	}

	code := []agent.Tool{tools.Python, tools.Shell, tools.Process, tools.ReadFile, tools.WriteFile, tools.EditFile}
	person := []agent.Tool{tools.SendFile, tools.Ask}
	web := g.webTools(nil)
	team := &agent.Team{Timeout: s.team.timeout, Members: map[string]agent.Member{
		agent.Coder: {Profile: profile(agent.Coder, tools.CoderPrompt, code, web)},
	}}
	// The browser agent is plugged in here:
	// team.Members[agent.Browser] = agent.Member{Profile: profile(agent.Browser, browser.Prompt, chromium.Tools(), person, []agent.Tool{tools.ReadFile})}
	return &agent.Agent{
		Lead: profile("", agent.LeadPrompt, code, person, web, []agent.Tool{tools.Delegate(team)}), Team: team,
		Store: g.store, Sandboxes: g.sandboxes, MaxSteps: s.maxSteps, DailyTokens: s.dailyTokens,
	}
}

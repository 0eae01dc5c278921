package main

import (
	"deckhand/agent"
	"deckhand/agent/model"
	"deckhand/agent/tools"
	"deckhand/bot"
)

// startBot completes config and starts the bot, which must be closed before the gateway.
func (g *gateway) startBot(config bot.Config) (*bot.Bot, error) {
	s := g.settings
	config.ModelName, config.MaxUpload = s.model.Name, s.maxUpload()
	config.Agent = &agent.Agent{
		Profile: agent.Profile{Prompt: agent.LeadPrompt, Tools: append(tools.Lead(), g.webTools(nil)...), Model: model.New(s.model)},
		Store:   g.store, Sandboxes: g.sandboxes, MaxSteps: s.maxSteps,
	}
	return bot.Start(config)
}

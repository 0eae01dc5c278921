package main

import (
	"cmp"
	"context"
	"log/slog"

	"deckhand/agent"
	"deckhand/agent/model"
	"deckhand/agent/tools"
	"deckhand/bot"
	"deckhand/sandbox"
	"deckhand/sandbox/docker"
	"deckhand/store"
)

const maxUpload = 2 << 30

// gateway is the parts plugged together, short of the platforms.
type gateway struct {
	settings  *settings
	store     *store.Store
	driver    *docker.Driver
	sandboxes *sandbox.Manager
}

// openGateway settles on a model, and builds the image if need be. The caller keeps the store.
func openGateway(ctx context.Context, s *settings, st *store.Store) (*gateway, error) {
	if err := chooseModel(ctx, s); err != nil {
		return nil, err
	}
	return openSandboxes(ctx, s, st)
}

// openSandboxes is for a gateway that will start no bot.
func openSandboxes(ctx context.Context, s *settings, st *store.Store) (*gateway, error) {
	engine, err := docker.Connect(ctx, s.dockerHost)
	if err != nil {
		return nil, err
	}
	g := &gateway{settings: s, store: st, driver: &docker.Driver{Engine: engine, Install: st.Install(), Limits: s.limits}}
	if g.driver.Image, err = ensureImage(ctx, s, engine); err == nil {
		capacity := cmp.Or(s.maxSandboxes, sandbox.Capacity(engine.Memory, s.limits))
		slog.Info("sandboxes are ready", "image", g.driver.Image, "capacity", capacity)
		g.sandboxes, err = sandbox.NewManager(ctx, sandbox.Config{
			Driver: g.driver, Store: st, Limits: s.limits,
			Capacity: capacity, Starts: max(2, engine.CPUs), IdleTimeout: s.idleTimeout,
		})
	}
	if err != nil {
		_ = engine.Close()
		return nil, err
	}
	return g, nil
}

// startBot completes config and starts the bot, which must be closed before the gateway.
func (g *gateway) startBot(config bot.Config) (*bot.Bot, error) {
	s := g.settings
	config.ModelName, config.MaxUpload = s.model.Name, min(maxUpload, s.limits.Disk)
	config.Agent = &agent.Agent{
		Profile: agent.Profile{Prompt: agent.LeadPrompt, Tools: tools.Lead(), Model: model.New(s.model)},
		Store:   g.store, Sandboxes: g.sandboxes, MaxSteps: s.maxSteps,
	}
	return bot.Start(config)
}

// close removes the containers, and the workspaces too if the store is only temporary.
func (g *gateway) close(temporary bool) {
	g.sandboxes.Close()
	if temporary {
		if err := g.driver.RemoveWorkspaces(context.Background()); err != nil {
			slog.Warn("a temporary workspace was left behind", "error", err)
		}
	}
	_ = g.driver.Engine.Close()
}

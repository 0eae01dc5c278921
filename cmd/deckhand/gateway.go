package main

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"os"

	"deckhand/feature"
	"deckhand/sandbox"
	"deckhand/sandbox/egress"
	"deckhand/store"
)

// gateway is the parts plugged together, short of the platforms.
type gateway struct {
	settings  *settings
	store     *store.Store
	driver    sandbox.ConnectedDriver
	sandboxes *sandbox.Manager
	egress    *egress.Proxy
	site      *site
	// temporary is set if the store is not kept, so that the workspaces go with the containers.
	temporary bool
	// closers end what was started for a bot, before the sandboxes go.
	closers []func()
}

// openGateway chooses a model, and builds the image if need be. The caller keeps the store.
func openGateway(ctx context.Context, s *settings, st *store.Store) (*gateway, error) {
	if err := chooseModel(ctx, s); err != nil {
		return nil, err
	}
	return openSandboxes(ctx, s, st)
}

// openSandboxes is for a gateway that will start no bot.
func openSandboxes(ctx context.Context, s *settings, st *store.Store) (*gateway, error) {
	proxy, err := s.egress.proxy()
	if err != nil {
		return nil, err
	}
	g := &gateway{settings: s, store: st, egress: proxy}
	if g.driver, err = s.driver.Open(ctx, s.sandboxes, st.Install()); err != nil {
		return nil, err
	}
	capacity, starts := g.driver.Capacity()
	config := sandbox.Config{
		Driver: g.driver, Capacity: cmp.Or(s.sandboxes.MaxSandboxes, capacity), Starts: starts, IdleTimeout: s.idleTimeout,
		Store: st, Limits: s.sandboxes.Limits, Egress: proxy, Network: s.egress.network,
	}
	for _, plugin := range s.features {
		if supplier, supplies := plugin.(feature.Supplier); supplies && supplier.Supply() != nil {
			config.Supplies = append(config.Supplies, supplier.Supply())
		}
	}
	slog.Info("sandboxes are ready", "image", s.sandboxes.ImageName(), "capacity", config.Capacity, "egress", s.egress.mode)
	if g.sandboxes, err = sandbox.NewManager(ctx, config); err != nil {
		_ = g.driver.Close()
		return nil, err
	}
	return g, nil
}

// withThrowawayBox lends work a sandbox of which nothing is left afterwards.
func withThrowawayBox(ctx context.Context, s *settings, work func(*sandbox.Box) error) error {
	st, remove, err := temporaryStore()
	if err != nil {
		return err
	}
	defer remove()
	g, err := openSandboxes(ctx, s, st)
	if err != nil {
		return err
	}
	g.temporary = true
	defer g.close()
	lease, err := g.sandboxes.Acquire(ctx, sandbox.OwnerOf(store.Seat{Person: "terminal:throwaway"}), func() {})
	if err != nil {
		return err
	}
	defer lease.Release()
	box, err := lease.Box(ctx)
	if err != nil {
		return err
	}
	return work(box)
}

// close removes the containers.
func (g *gateway) close() {
	g.site.close()
	for _, closer := range g.closers {
		closer()
	}
	g.sandboxes.Close()
	g.egress.Close()
	if g.temporary {
		if err := g.driver.RemoveWorkspaces(context.Background()); err != nil {
			slog.Warn("a temporary workspace was left behind", "error", err)
		}
	}
	_ = g.driver.Close()
}

func temporaryStore() (st *store.Store, remove func(), err error) {
	dir, err := os.MkdirTemp("", "deckhand-")
	if err != nil {
		return nil, nil, err
	}
	if st, err = store.Open(dir); err != nil {
		return nil, nil, errors.Join(err, os.RemoveAll(dir))
	}
	return st, func() {
		_ = st.Close()
		_ = os.RemoveAll(dir)
	}, nil
}

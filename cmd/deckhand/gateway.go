package main

import (
	"context"
	"log/slog"

	"deckhand/sandbox"
	"deckhand/sandbox/egress"
	"deckhand/store"
)

// maxUpload bounds each file that a person sends, in bytes.
func (s *settings) maxUpload() int64 { return min(2<<30, s.limits.Disk) }

// gateway is the parts plugged together, short of the platforms.
type gateway struct {
	settings  *settings
	store     *store.Store
	driver    driver
	sandboxes *sandbox.Manager
	egress    *egress.Proxy
	site      *site
	// closers end what was started for a bot, before the sandboxes go.
	closers []func()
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
	proxy, err := s.egress.proxy()
	if err != nil {
		return nil, err
	}
	g := &gateway{settings: s, store: st, egress: proxy}
	config := sandbox.Config{
		Store: st, Limits: s.limits, Egress: proxy, Network: s.egress.network, Furniture: s.skills.Archive, IdleTimeout: s.idleTimeout,
	}
	if g.driver, err = openDriver(ctx, s, st.Install(), &config); err != nil {
		return nil, err
	}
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
	defer g.close(true)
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

// close removes the containers, and the workspaces too if the store is only temporary.
func (g *gateway) close(temporary bool) {
	g.site.close()
	for _, closer := range g.closers {
		closer()
	}
	g.sandboxes.Close()
	g.egress.Close()
	if temporary {
		if err := g.driver.RemoveWorkspaces(context.Background()); err != nil {
			slog.Warn("a temporary workspace was left behind", "error", err)
		}
	}
	_ = g.driver.Close()
}

package main

import (
	"cmp"
	"context"
	"log/slog"
	"os"
	"slices"

	"deckhand/feature"
	"deckhand/migrate"
	"deckhand/sandbox"
	"deckhand/sandbox/egress"
	"deckhand/sandbox/mirror"
	"deckhand/store"
)

// gateway is the parts plugged together, short of the platforms. It starts with its settings alone, and must be closed however far it got.
type gateway struct {
	settings  *settings
	store     *store.Store
	driver    sandbox.ConnectedDriver
	sandboxes *sandbox.Manager
	egress    *egress.Proxy
	mirror    *mirror.Mirror
	site      site
	// temporary is set if the store is not kept, so that the workspaces go with the containers.
	temporary bool
	closers   []func()
}

// open readies the gateway for a bot. It chooses a model, and builds the image if need be.
func (g *gateway) open(ctx context.Context, dir string) error {
	if err := g.openStore(dir); err != nil {
		return err
	}
	if err := chooseModel(ctx, g.settings); err != nil {
		return err
	}
	return g.openSandboxes(ctx)
}

// temporaryDir, in place of a store's folder, asks for a store that is not kept.
const temporaryDir = ""

func (g *gateway) openStore(dir string) (err error) {
	if g.temporary = dir == temporaryDir; g.temporary {
		if dir, err = os.MkdirTemp("", "deckhand-"); err != nil {
			return err
		}
		g.onClose(func() { _ = os.RemoveAll(dir) })
	}
	if g.store, err = migrate.Open(dir); err == nil {
		g.onClose(func() { _ = g.store.Close() })
	}
	return err
}

// openSandboxes needs the store.
func (g *gateway) openSandboxes(ctx context.Context) (err error) {
	s, options := g.settings, g.settings.driverOptions()
	if err := g.openEgress(); err != nil {
		return err
	}
	if g.driver, err = drivers[s.Driver].Open(ctx, options, g.store.Install()); err != nil {
		return err
	}
	g.onClose(g.closeDriver)
	capacity, starts := g.driver.Capacity()
	config := sandbox.Config{
		Driver: g.driver, Capacity: cmp.Or(s.MaxSandboxes, capacity), Starts: starts, IdleTimeout: s.IdleTimeout, NoWarmUp: s.WarmUp == "off",
		Store: g.store, Limits: options.Limits, Egress: g.egress, Network: s.Egress.network(),
	}
	for _, plugin := range s.Features {
		if supplier, supplies := plugin.(feature.Supplier); supplies && supplier.Supply() != nil {
			config.Supplies = append(config.Supplies, supplier.Supply())
		}
		if keeper, keeps := plugin.(feature.SecretKeeper); keeps {
			config.Secrets = append(config.Secrets, keeper.SecretFile())
		}
	}
	slog.Info("sandboxes are ready", "image", options.ImageName(), "capacity", config.Capacity, "egress", s.Egress.Mode)
	if g.sandboxes, err = sandbox.NewManager(ctx, config); err == nil {
		g.onClose(g.sandboxes.Close)
	}
	return err
}

// withThrowawayBox lends work a sandbox of which nothing is left afterwards.
func withThrowawayBox(ctx context.Context, s *settings, work func(*sandbox.Box) error) error {
	g := &gateway{settings: s}
	defer g.close()
	if err := g.openStore(temporaryDir); err != nil {
		return err
	}
	if err := g.openSandboxes(ctx); err != nil {
		return err
	}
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

// onClose has a part closed before all that were opened earlier.
func (g *gateway) onClose(closer func()) { g.closers = append(g.closers, closer) }

// close removes the containers.
func (g *gateway) close() {
	for _, closer := range slices.Backward(g.closers) {
		closer()
	}
}

func (g *gateway) closeDriver() {
	if g.temporary {
		if err := g.driver.RemoveWorkspaces(context.Background()); err != nil {
			slog.Warn("a temporary workspace was left behind", "error", err)
		}
	}
	_ = g.driver.Close()
}

package sandbox

import (
	"context"
	"errors"
	"log/slog"
	"net"
	"strconv"
	"time"

	"deckhand/store"
)

// ErrProxyPort is for an attempt to reach [ProxyAddress] from outside, which would lend out the person's way to the internet.
var ErrProxyPort = errors.New("that port is the sandbox's own proxy")

// Dial connects to a port on the box's loopback, of either family.
func (b *Box) Dial(ctx context.Context, port int) (conn net.Conn, err error) {
	if net.JoinHostPort("127.0.0.1", strconv.Itoa(port)) == ProxyAddress {
		return nil, ErrProxyPort
	}
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	for _, host := range []string{"127.0.0.1", "::1"} {
		if conn, err = b.client.DialContext(ctx, "tcp", net.JoinHostPort(host, strconv.Itoa(port))); err == nil {
			break
		}
	}
	return conn, err
}

// Serving returns the box that serves a published port, or nil once that has ended. It starts nothing.
func (m *Manager) Serving(p store.Publication) *Box {
	m.mu.Lock()
	defer m.mu.Unlock()
	if s := m.slots[OwnerOf(p.Seat).key()]; s != nil && s.box.alive() && s.box.ID == p.Box {
		return s.box
	}
	return nil
}

// holds has, for the id of each box with a published port, when its last link expires.
type holds map[string]time.Time

// holds is read from the store each time, so that a hold begins and ends in the same commit as its link.
func (m *Manager) holds() holds {
	h := holds{}
	if err := m.config.Store.View(func(tx *store.Tx) error {
		for _, p := range tx.Publications() {
			if p.Box != "" && p.Until.After(h[p.Box]) {
				h[p.Box] = p.Until
			}
		}
		return nil
	}); err != nil {
		slog.Warn("cannot read which sandboxes are published", "error", err)
	}
	return h
}

// claim ranks an unused sandbox's reasons to stay up. Zero is none.
func (h holds) claim(s *slot) int {
	switch {
	case s.box.alive() && !h[s.box.ID].IsZero():
		return 2
	case s.held():
		return 1
	}
	return 0
}

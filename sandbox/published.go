package sandbox

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"net"
	"strconv"
	"strings"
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

// Tree is what a file or a folder holds, but for all that is hidden.
type Tree struct {
	// Root has no symbolic link in it.
	Root string
	// Files are regular, and Links are symbolic and not followed. Their paths are relative to Root, and empty for Root itself.
	Files []Entry
	Links []string
}

// Tree lists up to limit files and links, by name.
func (b *Box) Tree(ctx context.Context, root string, limit int) (Tree, error) {
	const missing = 3
	script := fmt.Sprintf(`root=$(realpath -e -- %s 2>/dev/null) || exit %d; printf '%%s\0' "$root"
find "$root" ! -samefile "$root" -name '.*' -prune -o -type f,l -printf '%%y %%s %%P\0' 2>/dev/null | sort -zk3 | head -zn %d`, Quote(root), missing, limit)
	outcome, err := b.Shell(ctx, "/", script, patience)
	switch {
	case err != nil:
		return Tree{}, err
	case outcome.Status == missing:
		return Tree{}, fs.ErrNotExist
	case outcome != Outcome{Output: outcome.Output}:
		return Tree{}, errors.New("listing files was cut short")
	}
	lines := strings.Split(outcome.Output, "\x00")
	tree := Tree{Root: lines[0]}
	for _, line := range lines[1:] {
		if fields := strings.SplitN(line, " ", 3); len(fields) == 3 && fields[0] == "l" {
			tree.Links = append(tree.Links, fields[2])
		} else if len(fields) == 3 {
			size, _ := strconv.ParseUint(fields[1], 10, 48) // too large a size is read as the largest
			tree.Files = append(tree.Files, Entry{Path: fields[2], Size: int64(size)})
		}
	}
	return tree, nil
}

package mcp

import (
	"context"
	"errors"
	"log/slog"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"deckhand/feature/signin"
	"deckhand/store"
)

// server is one of the operator's, through all of its connections.
type server struct {
	*Servers
	Config
	redactor redactor
	// account is set where this stands for one person's own session. The shared one has system instead.
	account *account
	system  *signin.System
	// challenge is how it last refused someone who had not signed in.
	challenge atomic.Pointer[[]string]
	// tried is closed, by markTried, when the first attempt to list its tools is over.
	tried     chan struct{}
	markTried func()

	mu      sync.Mutex
	current *connection
	dialled time.Time
	// known is the latest list of its tools. It outlasts a connection, so that an outage changes no notice.
	known    []*sdk.Tool
	listed   bool
	accounts map[store.Person]*account
}

// redactor hides secrets in a server's words.
type redactor interface{ Replace(text string) string }

// wake connects in the background to a server whose tools are not known yet, at most once a minute.
func (s *server) wake() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.current == nil && !s.listed && !s.wantsSignIn() && time.Since(s.dialled) > time.Minute {
		s.dial()
	}
}

// dial needs the lock.
func (s *server) dial() {
	if s.life.Err() != nil {
		return
	}
	wanted, retire := context.WithCancel(s.life)
	c := &connection{ready: make(chan struct{}), changed: make(chan struct{}, 1), retire: retire}
	s.current, s.dialled = c, time.Now()
	s.keepers.Go(func() { s.keep(wanted, c) })
}

// keep owns a connection from its start to its end, and follows the server's tools while it is wanted.
func (s *server) keep(wanted context.Context, c *connection) {
	life, end := context.WithCancelCause(s.life)
	defer end(nil)
	limit := max(s.timeout, leastStart)
	late := time.AfterFunc(limit, func() { end(lateness(limit)) })
	err := c.open(life, s)
	if !late.Stop() {
		err = lateness(limit)
	}
	if err != nil {
		c.err = s.explain(c, err)
		s.drop(c)
		if s.life.Err() == nil && !errors.Is(err, errUnauthorized) {
			slog.Warn("cannot connect to an MCP server", "server", s.Name, "error", c.err)
		}
	}
	close(c.ready)
	for wanted.Err() == nil {
		_, _ = s.list(wanted, c) // the next call meets any failure, and reports it
		s.markTried()
		select {
		case <-c.changed:
		case <-wanted.Done():
		}
	}
	s.markTried()
	s.drop(c)
	c.users.Wait()
	c.close()
}

// drop has the next call make a new connection in place of c.
func (s *server) drop(c *connection) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.current == c {
		s.current = nil
		c.retire()
	}
}

func (s *server) list(ctx context.Context, c *connection) ([]*sdk.Tool, error) {
	tools, err := bounded(ctx, s.timeout, func(ctx context.Context) ([]*sdk.Tool, error) { return c.tools(ctx, maxMessage) })
	if err == nil {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.known, s.listed = tools, true
	}
	return tools, err
}

// use returns a connection of which the caller is a user, and whether it was made before.
func (s *server) use(ctx context.Context) (*connection, bool, error) {
	s.mu.Lock()
	old := s.current != nil
	if !old {
		s.dial()
	}
	c := s.current
	if c != nil {
		c.users.Add(1)
	}
	s.mu.Unlock()
	if c == nil {
		return nil, false, errors.New("Deckhand is shutting down")
	}
	if _, err := bounded(ctx, s.timeout, func(context.Context) (any, error) { <-c.ready; return nil, c.err }); err != nil {
		c.users.Done()
		return nil, false, err
	}
	return c, old, nil
}

// reach returns a working connection, of which the caller is a user, and the tools as they are now. Listing
// them before every call finds a connection that died while idle, at a point where trying again is harmless.
func (s *server) reach(ctx context.Context) (*connection, []*sdk.Tool, error) {
	for again := true; ; again = false {
		c, old, err := s.use(ctx)
		if err != nil {
			return nil, nil, err
		}
		tools, err := s.list(ctx, c)
		if err == nil {
			return c, tools, nil
		}
		if ctx.Err() == nil {
			err = s.explain(c, err)
			s.drop(c)
		}
		if c.users.Done(); !again || !old || errors.Is(err, errLate) || errors.Is(err, errUnauthorized) || ctx.Err() != nil {
			return nil, nil, err
		}
	}
}

func (s *server) needsApproval(tool *sdk.Tool) bool { return !readOnly(tool) && !s.trusts(tool.Name) }

func readOnly(tool *sdk.Tool) bool { return tool.Annotations != nil && tool.Annotations.ReadOnlyHint }

func named(tools []*sdk.Tool, name string) *sdk.Tool {
	if i := slices.IndexFunc(tools, func(tool *sdk.Tool) bool { return tool.Name == name }); i >= 0 {
		return tools[i]
	}
	return nil
}

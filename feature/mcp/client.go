package mcp

import (
	"context"
	"errors"
	"log/slog"
	"net/http"
	"sync"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"deckhand/internal/redact"
	"deckhand/internal/trim"
)

// client keeps one connection to a server, and makes another when that one has failed.
type client struct {
	gateway *gateway
	config  *Config
	// transport is for a server that has a URL.
	transport http.RoundTripper
	redactor  redactor
	// tried is closed, by markTried, when the first attempt to list the tools is over.
	tried     chan struct{}
	markTried func()

	mu      sync.Mutex
	current *connection
	dialled time.Time
	// known is the latest list of the tools. It outlasts a connection, so that an outage changes no notice.
	known  []*sdk.Tool
	listed bool
}

// redactor hides secrets in a server's words.
type redactor interface{ Replace(text string) string }

func newClient(g *gateway, config *Config, transport http.RoundTripper, redactor redactor) *client {
	tried := make(chan struct{})
	return &client{gateway: g, config: config, transport: transport, redactor: redactor, tried: tried, markTried: sync.OnceFunc(func() { close(tried) })}
}

// wake connects in the background if the tools are not known yet, at most once a minute.
func (c *client) wake() {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.current == nil && !c.listed && time.Since(c.dialled) > time.Minute {
		c.dial()
	}
}

// knownTools does not connect. Listed is false if the server has never given its list.
func (c *client) knownTools() (tools []*sdk.Tool, listed bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.known, c.listed
}

// dial begins a new connection. The caller holds the lock.
func (c *client) dial() {
	if c.gateway.life.Err() != nil {
		return
	}
	wanted, retire := context.WithCancel(c.gateway.life)
	conn := &connection{ready: make(chan struct{}), changed: make(chan struct{}, 1), retire: retire}
	c.current, c.dialled = conn, time.Now()
	c.gateway.keepers.Go(func() { c.keep(wanted, conn) })
}

// keep owns a connection from its start to its end, and follows the server's tools while it is wanted.
func (c *client) keep(wanted context.Context, conn *connection) {
	life, end := context.WithCancelCause(c.gateway.life)
	defer end(nil)
	limit := max(c.config.timeout, leastStart)
	late := time.AfterFunc(limit, func() { end(lateness(limit)) })
	err := conn.open(life, c)
	if !late.Stop() {
		err = lateness(limit)
	}
	if err != nil {
		conn.err = c.explain(conn, err)
		c.drop(conn)
		if c.gateway.life.Err() == nil && !errors.Is(err, errUnauthorized) {
			slog.Warn("cannot connect to an MCP server", "server", c.config.Name, "error", conn.err)
		}
	}
	close(conn.ready)
	for wanted.Err() == nil {
		_, _ = c.list(wanted, conn) // the next call meets any failure, and reports it
		c.markTried()
		select {
		case <-conn.changed:
		case <-wanted.Done():
		}
	}
	c.markTried()
	c.drop(conn)
	conn.users.Wait()
	conn.close()
}

// drop has the next call make a new connection in place of conn.
func (c *client) drop(conn *connection) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.current == conn {
		c.current = nil
		conn.retire()
	}
}

func (c *client) list(ctx context.Context, conn *connection) ([]*sdk.Tool, error) {
	tools, err := bounded(ctx, c.config.timeout, func(ctx context.Context) ([]*sdk.Tool, error) { return conn.tools(ctx, maxMessage) })
	if err == nil {
		c.mu.Lock()
		defer c.mu.Unlock()
		c.known, c.listed = tools, true
	}
	return tools, err
}

// use returns a connection, and whether it was made before this call. The caller must call its users.Done.
func (c *client) use(ctx context.Context) (*connection, bool, error) {
	c.mu.Lock()
	old := c.current != nil
	if !old {
		c.dial()
	}
	conn := c.current
	if conn != nil {
		conn.users.Add(1)
	}
	c.mu.Unlock()
	if conn == nil {
		return nil, false, errors.New("Deckhand is shutting down")
	}
	if _, err := bounded(ctx, c.config.timeout, func(context.Context) (any, error) { <-conn.ready; return nil, conn.err }); err != nil {
		conn.users.Done()
		return nil, false, err
	}
	return conn, old, nil
}

// reach returns a working connection, whose users.Done the caller must call, and the tools as they are now. Listing
// them before every call finds a connection that died while idle, at a point where trying again is harmless.
func (c *client) reach(ctx context.Context) (*connection, []*sdk.Tool, error) {
	for again := true; ; again = false {
		conn, old, err := c.use(ctx)
		if err != nil {
			return nil, nil, err
		}
		tools, err := c.list(ctx, conn)
		if err == nil {
			return conn, tools, nil
		}
		if ctx.Err() == nil {
			err = c.explain(conn, err)
			c.drop(conn)
		}
		if conn.users.Done(); !again || !old || errors.Is(err, errLate) || errors.Is(err, errUnauthorized) || ctx.Err() != nil {
			return nil, nil, err
		}
	}
}

// endSession closes the connection once the calls that are under way have finished.
func (c *client) endSession() {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.current != nil {
		c.current.retire()
	}
	c.current, c.known = nil, nil
}

// explain words a failure with no secret in it. The connection must be ready.
func (c *client) explain(conn *connection, err error) error {
	if errors.Is(err, errLate) {
		return err
	} else if errors.Is(err, errUnauthorized) {
		return errUnauthorized
	}
	err = redact.WithoutURL(err)
	if conn.process != nil {
		closesWithin(conn.process.exited, grace/4) // its pipes break a moment before it is known to have ended
		if words := conn.process.lastWords(c.redactor); words != "" && !errors.Is(err, errTooLarge) {
			return errors.New(words)
		}
	}
	return errors.New(trim.Clip(c.redactor.Replace(err.Error()), 1000))
}

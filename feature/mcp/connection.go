package mcp

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"deckhand/internal/async"
	"deckhand/internal/bug"
)

const (
	maxMessage = 16 << 20
	maxTools   = 5000
	// leastStart leaves npx or uvx the time to download a server, though a call may not wait that long.
	leastStart = time.Minute
)

var errTooLarge = fmt.Errorf("it sent a message of over %d MB", maxMessage>>20)

// connection is one attempt at a session, and the session if that succeeds.
type connection struct {
	// ready closes when the attempt is over, and the three fields below are set.
	ready   chan struct{}
	session *sdk.ClientSession
	process *process
	err     error

	// changed signals that the server has announced other tools.
	changed chan struct{}
	// users counts the calls on it, so that one's failure does not cut the others short.
	users  sync.WaitGroup
	retire context.CancelFunc
}

// open makes the session, which lasts no longer than life.
func (c *connection) open(life context.Context, owner *client) (err error) {
	var transport sdk.Transport
	if owner.config.url != nil {
		transport = remoteTransport(owner.config, owner.transport)
	} else if c.process, err = startProcess(owner.config); err == nil {
		transport = &c.process.transport
	} else {
		return err
	}
	// With no capabilities, the SDK refuses requests for sampling, elicitation and roots.
	sdkClient := sdk.NewClient(&sdk.Implementation{Name: "deckhand", Version: owner.gateway.version}, &sdk.ClientOptions{
		Capabilities:           &sdk.ClientCapabilities{},
		MultiRoundTrip:         &sdk.MultiRoundTripOptions{Disabled: true}, // it would send a call again
		ToolListChangedHandler: func(context.Context, *sdk.ToolListChangedRequest) { async.Signal(c.changed) },
	})
	c.session, err = sdkClient.Connect(life, transport, nil)
	return err
}

func (c *connection) close() {
	if c.process != nil {
		c.process.stop()
	}
	if c.session != nil {
		_, _ = bounded(context.Background(), 2*grace, func(context.Context) (any, error) { return nil, c.session.Close() })
	}
}

// tools has room for so many bytes in all the pages together, since the list is kept.
func (c *connection) tools(ctx context.Context, room int) (tools []*sdk.Tool, err error) {
	if offers := c.session.InitializeResult().Capabilities; offers != nil && offers.Tools == nil {
		return nil, nil
	}
	for tool, err := range c.session.Tools(ctx, nil) {
		if err != nil {
			return nil, err
		}
		if tool == nil || tool.Name == "" {
			return nil, errors.New("it lists a tool with no name")
		}
		if tools, room = append(tools, tool), room-len(encode(tool, "")); len(tools) > maxTools || room < 0 {
			return nil, fmt.Errorf("its list of tools is too long; the most is %d, in %d MB", maxTools, maxMessage>>20)
		}
	}
	return tools, nil
}

// errLate is in the error of a server that has taken longer than it may.
var errLate = errors.New("no answer")

func lateness(limit time.Duration) error { return fmt.Errorf("%w within %s", errLate, limit) }

// bounded returns in time even if work does not, as when it writes to a server that has stopped reading.
func bounded[T any](ctx context.Context, limit time.Duration, work func(context.Context) (T, error)) (none T, _ error) {
	ctx, cancel := context.WithTimeoutCause(ctx, limit, lateness(limit))
	defer cancel()
	var value T
	done := make(chan error, 1)
	go func() {
		err := bug.Catch(func() (err error) {
			value, err = work(ctx)
			return err
		})
		if errors.Is(err, bug.ErrPanic) { // what a server sends must not end the gateway
			slog.Error("the MCP client panicked", "error", err)
			err = errors.New("its answer cannot be read")
		}
		done <- err
	}()
	select {
	case err := <-done:
		if err == nil || ctx.Err() == nil {
			return value, err
		}
	case <-ctx.Done():
	}
	return none, context.Cause(ctx)
}

package egress

import (
	"context"
	"errors"
	"io"
	"net"
	"time"
)

// limitListener accepts every connection and closes those past the limit: one left
// waiting would block the SSH connection that carries all of a sandbox's work.
type limitListener struct {
	net.Listener
	life context.Context
	open chan struct{}
	full func()
}

func (l *limitListener) Accept() (net.Conn, error) {
	for {
		accepted, err := l.Listener.Accept()
		if err != nil {
			return nil, err
		}
		select {
		case l.open <- struct{}{}:
			return newConn(l.life, accepted, func() { <-l.open }), nil
		default:
			l.full()
			_ = accepted.Close()
		}
	}
}

// conn is a connection from a sandbox, which ends when it has been idle. It reads
// through a pipe, as net/http needs read deadlines and an SSH channel has none.
type conn struct {
	net.Conn
	incoming net.Conn
	idle     *time.Timer
	life     context.Context
	end      context.CancelFunc
}

func newConn(ctx context.Context, accepted net.Conn, closed func()) *conn {
	incoming, feed := net.Pipe()
	c := &conn{Conn: accepted, incoming: incoming}
	c.life, c.end = context.WithCancel(ctx)
	c.idle = time.AfterFunc(idleTimeout, c.end)
	context.AfterFunc(c.life, func() {
		c.idle.Stop()
		_ = incoming.Close()
		_ = accepted.Close()
		closed()
	})
	go func() {
		_, _ = io.Copy(feed, accepted)
		_ = feed.Close()
	}()
	return c
}

func (c *conn) Read(p []byte) (int, error) { return c.moved(c.incoming.Read(p)) }

func (c *conn) Write(p []byte) (int, error) { return c.moved(c.Conn.Write(p)) }

func (c *conn) moved(n int, err error) (int, error) {
	if n > 0 && c.life.Err() == nil {
		c.idle.Reset(idleTimeout)
	}
	return n, err
}

func (c *conn) Close() error {
	c.end()
	return nil
}

func (c *conn) CloseWrite() error                 { return closeWrite(c.Conn) }
func (c *conn) SetDeadline(t time.Time) error     { return c.SetReadDeadline(t) }
func (c *conn) SetReadDeadline(t time.Time) error { return c.incoming.SetReadDeadline(t) }
func (c *conn) SetWriteDeadline(time.Time) error  { return nil }

func closeWrite(c net.Conn) error {
	if half, ok := c.(interface{ CloseWrite() error }); ok {
		return half.CloseWrite()
	}
	return errors.ErrUnsupported
}

package sandbox

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"sync/atomic"
	"time"

	"golang.org/x/crypto/ssh"
)

// callTimeout is how long a sandbox may take for anything but the model's own code.
const callTimeout = 30 * time.Second

const (
	causeGone         = "its container was stopped, or the processes that serve it were killed"
	causeUnresponsive = "it stopped responding"
	causeForkLoop     = "it stopped responding, with hundreds of processes running, as a fork loop leaves"
	causeProcessLimit = "it ran out of processes, as a fork loop does"
)

var sshd = []string{"/usr/sbin/sshd", "-i", "-e", "-f", "/etc/deckhand/sshd_config"}

// connection is the one SSH connection to a box. The box is lost when this is.
type connection struct {
	stream io.Closer
	client *ssh.Client
	life   context.Context
	end    context.CancelCauseFunc
	// crowded is set if so many processes were last counted that they would explain a silence.
	crowded atomic.Bool
}

func connect(stream io.ReadWriteCloser) (*connection, error) {
	c := &connection{stream: stream}
	c.life, c.end = context.WithCancelCause(context.Background())
	defer c.deadline()()
	conn, channels, requests, err := ssh.NewClientConn(streamConn{ReadWriteCloser: stream}, "sandbox", &ssh.ClientConfig{
		User: "agent",
		// The engine made this stream, so there is no network on which anyone could pose as the sandbox.
		HostKeyCallback: ssh.InsecureIgnoreHostKey(),
		Config:          ssh.Config{KeyExchanges: []string{ssh.KeyExchangeCurve25519}},
	})
	if err != nil {
		_ = c.markLost(causeGone)
		return nil, fmt.Errorf("connecting to the sandbox: %w", err)
	}
	c.client = ssh.NewClient(conn, channels, requests)
	go func() {
		_ = conn.Wait()
		_ = c.markLost(causeGone)
	}()
	return c, nil
}

func (c *connection) err() error { return context.Cause(c.life) }

func (c *connection) alive() bool { return c.life.Err() == nil }

// markLost closes the connection, which unblocks every call on the box. Its error keeps the first cause given.
// The cause is a clause for the model to read.
func (c *connection) markLost(cause string) error {
	c.end(errors.New("the sandbox was shut down: " + cause))
	_ = c.stream.Close()
	return c.err()
}

// deadline marks the box as lost unless the returned function is called within callTimeout.
func (c *connection) deadline() func() bool {
	return time.AfterFunc(callTimeout, func() {
		if c.crowded.Load() {
			_ = c.markLost(causeForkLoop)
		}
		_ = c.markLost(causeUnresponsive)
	}).Stop
}

// streamConn adapts a stream to the net.Conn that the SSH client asks for.
// The client uses nothing of it but the stream and its addresses.
type streamConn struct{ io.ReadWriteCloser }

func (streamConn) LocalAddr() net.Addr              { return &net.UnixAddr{} }
func (streamConn) RemoteAddr() net.Addr             { return &net.UnixAddr{} }
func (streamConn) SetDeadline(time.Time) error      { return nil }
func (streamConn) SetReadDeadline(time.Time) error  { return nil }
func (streamConn) SetWriteDeadline(time.Time) error { return nil }

package sandbox

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"net"
	"sync"
	"sync/atomic"
	"time"

	"github.com/pkg/sftp"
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

// Box is one container of a sandbox, from its start to its end, reached over one SSH connection.
// It is safe for concurrent use. Once lost, every call returns [Box.Err].
type Box struct {
	// ID is different for each container.
	ID string

	limits Limits
	// full is set while the disk is, and keeps new processes from writing much.
	full   *atomic.Bool
	stream io.Closer
	client *ssh.Client
	files  func() (*sftp.Client, error)
	life   context.Context
	end    context.CancelCauseFunc

	refusals refusals
	hosts    openHosts
	disk     diskWatch
	memory   memoryWatch
	// writing maps each file that is being replaced to a channel that is closed when it has been.
	writing sync.Map
	// processes is how many were running at the last poll.
	processes atomic.Int64
	// zone is the value of TZ for the model's commands and cells.
	zone atomic.Pointer[string]

	// launching is held while a kernel starts, so that a folder gets only one.
	launching sync.Mutex

	mu         sync.Mutex
	kernels    map[string]*kernel
	background []*Background
	lastID     int
}

func connect(stream io.ReadWriteCloser, limits Limits, full *atomic.Bool) (*Box, error) {
	b := &Box{ID: rand.Text()[:10], limits: limits, full: full, stream: stream, kernels: map[string]*kernel{}}
	b.life, b.end = context.WithCancelCause(context.Background())
	b.disk.box, b.memory.box = b, b
	b.files = sync.OnceValues(b.openSFTP)

	defer b.deadline()()
	conn, channels, requests, err := ssh.NewClientConn(streamConn{ReadWriteCloser: stream}, "sandbox", &ssh.ClientConfig{
		User: "agent",
		// The engine made this stream, so there is no network on which anyone could pose as the sandbox.
		HostKeyCallback: ssh.InsecureIgnoreHostKey(),
		Config:          ssh.Config{KeyExchanges: []string{ssh.KeyExchangeCurve25519}},
	})
	if err != nil {
		_ = b.markLost(causeGone)
		return nil, fmt.Errorf("connecting to the sandbox: %w", err)
	}
	b.client = ssh.NewClient(conn, channels, requests)
	go func() {
		_ = conn.Wait()
		_ = b.markLost(causeGone)
	}()
	return b, nil
}

// Err is nil while the box lives.
func (b *Box) Err() error { return context.Cause(b.life) }

func (b *Box) alive() bool { return b != nil && b.life.Err() == nil }

// markLost closes the connection, which unblocks every call on the box. It returns [Box.Err], which keeps the first cause given.
// The cause is a clause for the model to read.
func (b *Box) markLost(cause string) error {
	b.end(errors.New("the sandbox was shut down: " + cause))
	_ = b.stream.Close()
	return b.Err()
}

// deadline marks the box as lost unless the returned function is called within callTimeout.
func (b *Box) deadline() func() bool {
	return time.AfterFunc(callTimeout, func() {
		if b.processes.Load() > tooManyProcesses/2 {
			_ = b.markLost(causeForkLoop)
		}
		_ = b.markLost(causeUnresponsive)
	}).Stop
}

func (b *Box) ping() error {
	defer b.deadline()()
	if _, _, err := b.client.SendRequest("keepalive@openssh.com", true, nil); err != nil {
		return b.markLost(causeGone)
	}
	return nil
}

// streamConn adapts a stream to the net.Conn that the SSH client asks for.
// The client uses nothing of it but the stream and its addresses.
type streamConn struct{ io.ReadWriteCloser }

func (streamConn) LocalAddr() net.Addr              { return &net.UnixAddr{} }
func (streamConn) RemoteAddr() net.Addr             { return &net.UnixAddr{} }
func (streamConn) SetDeadline(time.Time) error      { return nil }
func (streamConn) SetReadDeadline(time.Time) error  { return nil }
func (streamConn) SetWriteDeadline(time.Time) error { return nil }

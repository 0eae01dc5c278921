package sandbox

import (
	"context"
	"errors"
	"net"
	"strconv"
)

// ErrProxyPort is for an attempt to reach [ProxyAddress] from outside, which would lend out the person's way to the internet.
var ErrProxyPort = errors.New("that port is the sandbox's own proxy")

// Dial connects to a port on the box's loopback, of either family.
func (b *Box) Dial(ctx context.Context, port int) (conn net.Conn, err error) {
	if net.JoinHostPort("127.0.0.1", strconv.Itoa(port)) == ProxyAddress {
		return nil, ErrProxyPort
	}
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	for _, host := range []string{"127.0.0.1", "::1"} {
		if conn, err = b.client.DialContext(ctx, "tcp", net.JoinHostPort(host, strconv.Itoa(port))); err == nil {
			break
		}
	}
	return conn, err
}

package sandbox

import (
	"context"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"
	"net"
	"slices"
	"strconv"
	"sync"

	"deckhand/store"
)

// ProxyAddress is where programs in a sandbox find their only way out.
// The image's sshd_config names it too.
const ProxyAddress = "127.0.0.1:3128"

// ServiceDomain ends the names of what the gateway itself serves through that proxy. The image's network.sh names it too.
const ServiceDomain = ".deckhand.internal"

// Egress is the HTTP proxy behind each sandbox's [ProxyAddress].
type Egress interface {
	// Serve returns when the listener fails. It must keep accepting, since a
	// connection left waiting blocks all else in the box.
	Serve(listener net.Listener, client Client)
}

// Client is a container as the proxy knows it.
type Client struct {
	Person store.Person
	// Key is the same for each container of one sandbox, and for all of a person's throwaway ones, so that a limit cannot be multiplied.
	Key string
	// Sealed is set if none of the model's code runs there and it has no workspace, so that it has nothing to give away.
	Sealed bool
	// Refused is told, in words for the model, of each connection that is turned down.
	Refused func(string)
	// Opened returns nil unless a host is open by [Network.OpenHosts], and otherwise a context that ends when it is closed.
	Opened func(host string) context.Context
}

// NetworkConfig is what programs in a sandbox must know of the operator's network. None of it is secret.
type NetworkConfig struct {
	// Authorities are trusted besides the image's.
	Authorities []*x509.Certificate
	// PipIndex and NpmRegistry are the URLs of mirrors, or empty.
	PipIndex, NpmRegistry string
}

// AuthoritiesPEM returns the authorities as a bundle.
func (n NetworkConfig) AuthoritiesPEM() (bundle []byte) {
	for _, authority := range n.Authorities {
		bundle = append(bundle, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: authority.Raw})...)
	}
	return bundle
}

// Network is a box's ways out, through the proxy, and in, to its ports.
type Network struct {
	conn     *connection
	hosts    openHosts
	refusals refusals
}

// open serves the box's proxy port for as long as it lives, and sets its programs up to use it.
func (n *Network) open(l *launcher, egress Egress, network NetworkConfig, client Client) error {
	defer n.conn.deadline()()
	if egress != nil {
		listener, err := n.conn.client.Listen("tcp", ProxyAddress)
		if err != nil {
			return fmt.Errorf("opening the sandbox's proxy port: %w", err)
		}
		client.Refused = n.refusals.add
		go egress.Serve(listener, client)
	}
	script := fmt.Sprintf("authorities=%s pip_index=%s npm_registry=%s; . /etc/deckhand/network.sh",
		Quote(string(network.AuthoritiesPEM())), Quote(network.PipIndex), Quote(network.NpmRegistry))
	return l.mustRun(context.Background(), "set up the network", script)
}

// WatchRefusals returns a function that lists the last few connections that the
// proxy has refused since, in words for the model. Few programs show the proxy's
// own answer. The list covers the whole box, as the proxy cannot tell who asked.
func (n *Network) WatchRefusals() func() []string {
	r := &n.refusals
	r.mu.Lock()
	defer r.mu.Unlock()
	before := r.count
	return func() (texts []string) {
		r.mu.Lock()
		defer r.mu.Unlock()
		for _, each := range r.latest {
			if each.number > before {
				texts = append(texts, each.text)
			}
		}
		return texts
	}
}

const maxRefusals = 5

// refusals keeps the latest ones that differ.
type refusals struct {
	mu     sync.Mutex
	count  int
	latest []refusal
}

type refusal struct {
	number int
	text   string
}

func (r *refusals) add(text string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.count++
	others := slices.DeleteFunc(r.latest, func(old refusal) bool { return old.text == text })
	r.latest = append(others[max(0, len(others)-maxRefusals+1):], refusal{r.count, text})
}

// ErrProxyPort is for an attempt to reach [ProxyAddress] from outside, which would lend out the person's way to the internet.
var ErrProxyPort = errors.New("that port is the sandbox's own proxy")

// Dial connects to a port on the box's loopback, of either family.
func (n *Network) Dial(ctx context.Context, port int) (conn net.Conn, err error) {
	if net.JoinHostPort("127.0.0.1", strconv.Itoa(port)) == ProxyAddress {
		return nil, ErrProxyPort
	}
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	for _, host := range []string{"127.0.0.1", "::1"} {
		if conn, err = n.conn.client.DialContext(ctx, "tcp", net.JoinHostPort(host, strconv.Itoa(port))); err == nil {
			break
		}
	}
	return conn, err
}

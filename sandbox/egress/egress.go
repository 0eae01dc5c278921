// Package egress is the only way from a sandbox, or from a URL that a model
// chose, to the network. It resolves names itself, and dials only the addresses
// that it has checked.
//
// policy.go decides, and dial.go applies that; gate.go comes first for guarded code. serve.go is the proxy that a sandbox sees,
// service.go has the names that the gateway answers itself, transport.go carries plain requests, and upstream.go goes through the operator's own proxy.
package egress

import (
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"net"
	"net/netip"
	"net/url"
	"time"
)

// Mode says what may be reached besides the destinations that are listed.
type Mode string

// The modes. None shuts out the listed destinations too. Guarded is Public for the gateway's own requests, whose
// addresses the tools have judged, and for a sealed container; code reaches only the hosts that have been opened to it.
const (
	Guarded   Mode = "guarded"
	Public    Mode = "public"
	Allowlist Mode = "allowlist"
	None      Mode = "none"
)

const (
	dialTimeout      = 30 * time.Second
	handshakeTimeout = 10 * time.Second
	// idleTimeout ends a connection on which nothing has moved either way.
	idleTimeout = 10 * time.Minute
	// keepAlive is how long a connection is kept for another request.
	keepAlive = 90 * time.Second
	// maxConnections is for each sandbox. SSH may buffer 2 MiB for every one.
	maxConnections = 128
	// requestRate is for each sandbox too, a second. It bounds the log and the lookups.
	requestRate, requestBurst = 200, 1000
	maxHeaderBytes            = 256 << 10
)

// Config sets up a [Proxy]. The zero value allows public addresses.
type Config struct {
	Mode     Mode
	Allow    []Rule
	Upstream Upstream
	// Authorities are trusted besides the system's.
	Authorities []*x509.Certificate
	// Chosen has URLs of the operator's own endpoints. Their hosts and ports are reached whatever addresses they have.
	Chosen []string
	// Services are by host name. OtherServices, if set, takes every other name of their kind.
	Services      map[string]Service
	OtherServices Service
}

// Proxy serves sandboxes and the gateway's own fetches. It is safe for concurrent use.
type Proxy struct {
	policy        policy
	services      map[string]Service
	otherServices Service
	// upstreamFor returns nil for a URL that is reached directly.
	upstreamFor      func(*url.URL) (*url.URL, error)
	upstreamResolves bool
	tls              *tls.Config
	// fetches is shared by everyone, as the gateway's requests carry no one's login.
	fetches *pool

	lookup func(ctx context.Context, network, host string) ([]netip.Addr, error)
	dial   func(ctx context.Context, network, address string) (net.Conn, error)
}

// New returns a proxy, which holds nothing open until it is used.
func New(config Config) (*Proxy, error) {
	mode := cmp.Or(config.Mode, Public)
	if mode != Guarded && mode != Public && mode != Allowlist && mode != None {
		return nil, fmt.Errorf("there is no egress mode %q", mode)
	}
	upstreamFor, err := config.Upstream.chooser()
	if err != nil {
		return nil, err
	}
	p := &Proxy{
		policy:      policy{mode: mode, rules: config.Allow, ranges: append(ownRanges(), specialRanges...)},
		upstreamFor: upstreamFor, upstreamResolves: config.Upstream.Resolves,
		tls:    &tls.Config{RootCAs: systemAnd(config.Authorities)},
		lookup: net.DefaultResolver.LookupNetIP,
		dial:   (&net.Dialer{Timeout: dialTimeout}).DialContext,
	}
	for _, endpoint := range config.Chosen {
		address, err := url.Parse(endpoint)
		if err != nil {
			return nil, err
		}
		t, err := targetOf(address)
		if err != nil {
			return nil, err
		}
		p.policy.chosen = append(p.policy.chosen, t)
	}
	p.services, p.otherServices, p.fetches = config.Services, config.OtherServices, p.newPool()
	return p, nil
}

// Close drops the connections that fetches have left open.
func (p *Proxy) Close() { p.fetches.close() }

func systemAnd(extra []*x509.Certificate) *x509.CertPool {
	if len(extra) == 0 {
		return nil
	}
	roots, err := x509.SystemCertPool()
	if err != nil {
		roots = x509.NewCertPool()
	}
	for _, authority := range extra {
		roots.AddCert(authority)
	}
	return roots
}

// refusalError is the error for a destination that the operator's settings rule out.
// Its text is one line of ASCII, for the model.
type refusalError struct{ destination, reason, remedy string }

func (r *refusalError) Error() string {
	return fmt.Sprintf("Deckhand refused the connection to %s: %s. %s.", r.destination, r.reason, r.remedy)
}

// Refused lets a package that cannot import this one tell a refusal from a failure.
func (*refusalError) Refused() {}

// refuse names the setting that would let the connection through.
func refuse(t target, reason, setting string) *refusalError {
	return &refusalError{t.String(), reason, "Trying again will not help; tell the person that the operator can " + setting}
}

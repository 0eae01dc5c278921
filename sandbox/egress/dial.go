package egress

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"slices"
	"time"
)

const (
	// headStart is how long one address has before the next is tried beside it.
	headStart    = 250 * time.Millisecond
	maxAddresses = 8
)

// lookupError leaves out the resolver's own words, which name the operator's DNS server.
type lookupError struct {
	host  string
	cause error
}

func (e *lookupError) Unwrap() error { return e.cause }

func (e *lookupError) Error() string {
	if failure, ok := errors.AsType[*net.DNSError](e.cause); ok && failure.IsNotFound {
		return fmt.Sprintf("lookup %s: no such host", e.host)
	}
	return fmt.Sprintf("lookup %s: the name server gave no answer", e.host)
}

// allowedAddresses returns the target's addresses that may be dialled, and an error if there are any that may not.
func (p *Proxy) allowedAddresses(ctx context.Context, t target) (allowed []netip.Addr, err error) {
	if err := p.policy.checkName(t); err != nil {
		return nil, err
	}
	addresses := []netip.Addr{t.address}
	if t.isLocalhost() {
		addresses = []netip.Addr{netip.AddrFrom4([4]byte{127, 0, 0, 1}), netip.IPv6Loopback()}
	} else if !t.address.IsValid() {
		if addresses, err = p.lookup(ctx, "ip", t.host); err != nil || len(addresses) == 0 {
			return nil, &lookupError{t.host, err}
		}
	}
	for _, address := range addresses {
		if refusal := p.policy.checkAddress(t, address); refusal != nil {
			err = cmp.Or(err, refusal)
		} else {
			allowed = append(allowed, address.Unmap())
		}
	}
	return allowed, err
}

// dialDirect looks the name up once, so a second answer cannot differ from the one checked.
func (p *Proxy) dialDirect(ctx context.Context, t target) (net.Conn, error) {
	ctx, cancel := context.WithTimeout(ctx, dialTimeout)
	defer cancel()
	addresses, err := p.allowedAddresses(ctx, t)
	if len(addresses) == 0 {
		return nil, err
	}
	// The other family goes second, in case the first has no route.
	if i := slices.IndexFunc(addresses, func(a netip.Addr) bool { return a.Is4() != addresses[0].Is4() }); i > 1 {
		addresses[1], addresses[i] = addresses[i], addresses[1]
	}
	return p.dialFirst(ctx, addresses[:min(len(addresses), maxAddresses)], t.port)
}

// dialFirst returns the first connection to be made. The caller cancels ctx to end the other attempts.
func (p *Proxy) dialFirst(ctx context.Context, addresses []netip.Addr, port uint16) (net.Conn, error) {
	won, lost := make(chan net.Conn), make(chan error, len(addresses))
	attempt := func(address netip.Addr) {
		conn, err := p.dial(ctx, "tcp", netip.AddrPortFrom(address, port).String())
		if err != nil {
			lost <- err
			return
		}
		select {
		case won <- conn:
		case <-ctx.Done():
			_ = conn.Close()
			lost <- ctx.Err()
		}
	}
	var first error
	for started, failed := 0, 0; failed < len(addresses); {
		var next <-chan time.Time
		if started < len(addresses) {
			go attempt(addresses[started])
			started, next = started+1, time.After(headStart)
		}
		select {
		case conn := <-won:
			return conn, nil
		case err := <-lost:
			first, failed = cmp.Or(first, err), failed+1
		case <-next:
		}
	}
	return nil, first
}

package egress

import (
	"context"
	"net/url"
	"strconv"
)

// gate returns a context that ends when the sandbox may no longer reach an address's host. It looks no name up, since that could carry data out.
func (s *session) gate(address *url.URL) (context.Context, error) {
	policy := s.proxy.policy
	if policy.mode != Guarded || s.client.Sealed {
		return s.life, nil
	}
	t, err := targetOf(address)
	if err != nil || policy.lists(t) || t.isLocalhost() || t.isService() { // the last two are refused later, with the reasons that fit them
		return s.life, err
	}
	if t.address.IsValid() {
		if err := policy.checkAddress(t, t.address); err != nil {
			return nil, err
		}
	}
	if life := s.client.Opened(t.host); life != nil {
		return life, nil
	}
	return nil, &refusalError{
		t.String(), "the person has not opened that host to code",
		"To read a page or a file, use fetch. If code must reach it, call again with hosts set to [" + strconv.Quote(t.host) + "], and they will be asked",
	}
}

func (p policy) lists(t target) bool {
	address := arrival(t.address)
	return p.listsName(t) || t.address.IsValid() && p.listsAddress(address, t.port, narrowest(p.ranges, address))
}

// Lists reports whether the operator has listed an address's host and port.
func (p *Proxy) Lists(address *url.URL) bool {
	t, err := targetOf(address)
	return err == nil && p.policy.lists(t)
}

// Check returns the refusal that an address would meet whatever the person said, as far as that is known without a look-up.
func (p *Proxy) Check(address *url.URL) error {
	t, err := targetOf(address)
	if t.isService() {
		return noService(t)
	}
	if err == nil && t.address.IsValid() {
		return p.policy.checkAddress(t, t.address)
	}
	return err
}

// Host returns a host's name or address in the one spelling that the proxy compares.
func Host(name string) (_ string, ok bool) {
	t, ok := parseHost(name)
	return t.host, ok
}

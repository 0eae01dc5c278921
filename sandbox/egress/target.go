package egress

import (
	"cmp"
	"fmt"
	"net"
	"net/netip"
	"net/url"
	"strconv"
	"strings"

	"golang.org/x/net/idna"

	"deckhand/internal/lazy"
)

// target is a destination in the one spelling that is checked, dialled and logged.
type target struct {
	host string
	// address is valid if host is one.
	address netip.Addr
	port    uint16
}

func (t target) String() string { return net.JoinHostPort(t.host, strconv.Itoa(int(t.port))) }

func (t target) isLocalhost() bool { return strings.HasSuffix("."+t.host, ".localhost") }

var defaultPorts = map[string]string{"http": "80", "https": "443"}

func targetOf(u *url.URL) (target, error) {
	t, ok := parseHost(u.Hostname())
	if t.port = parsePort(cmp.Or(u.Port(), defaultPorts[u.Scheme])); !ok || t.port == 0 {
		return t, &refusalError{
			fmt.Sprintf("%+.80q", u.Host), "that is not a host name or an address in its usual form, with a port from 1 to 65535",
			"Check the URL",
		}
	}
	return t, nil
}

// parsePort returns zero for what is not a port.
func parsePort(text string) uint16 {
	port, err := strconv.ParseUint(text, 10, 16)
	if err != nil {
		return 0
	}
	return uint16(port)
}

var (
	// Real hosts have underscores, and hyphens where the standard forbids them.
	spelling = idna.New(idna.MapForLookup(), idna.StrictDomainName(false), idna.CheckHyphens(false))
	nameForm = lazy.Regexp(`^[a-z0-9_-]{1,63}(\.[a-z0-9_-]{1,63})*$`)
	// Some resolvers read 2130706433, 0x7f.1 and 0177.0.0.1 as addresses.
	numericForm = lazy.Regexp(`(^|\.)([0-9]+|0x[0-9a-f]*)$`)
)

func parseHost(host string) (target, bool) {
	if address, err := netip.ParseAddr(host); err == nil {
		return target{host: address.Unmap().String(), address: address.Unmap()}, address.Zone() == ""
	}
	if len(host) > 1024 {
		return target{}, false
	}
	name, err := spelling.ToASCII(host)
	name = strings.TrimSuffix(name, ".")
	return target{host: name}, err == nil && len(name) <= 253 && nameForm().MatchString(name) && !numericForm().MatchString(name)
}

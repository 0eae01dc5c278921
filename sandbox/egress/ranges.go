package egress

import (
	"net"
	"net/netip"
)

// kind is what a range of addresses is for, in the words of a refusal.
type kind string

const (
	private   kind = "a private address"
	loopback  kind = "a loopback address"
	linkLocal kind = "a link-local address"
	metadata  kind = "a cloud's metadata address"
	reserved  kind = "a reserved address"
)

type addressRange struct {
	netip.Prefix
	kind kind
}

// specialRanges follow IANA's special-purpose registries. The narrowest match counts.
var specialRanges = rangesOf(map[kind][]string{
	private: {
		"10.0.0.0/8", "172.16.0.0/12", "192.168.0.0/16", "fc00::/7",
		"100.64.0.0/10", // carrier-grade NAT, and overlay networks
		"198.18.0.0/15", // meant for benchmarks, and used by VPN clients
	},
	loopback:  {"127.0.0.0/8", "::1/128"},
	linkLocal: {"169.254.0.0/16", "fe80::/10"},
	metadata: {
		"169.254.169.254/32", "169.254.170.2/32", "169.254.170.23/32", "100.100.100.200/32", "168.63.129.16/32",
		"fd00:ec2::/32", "fd20:ce::254/128",
	},
	reserved: {
		"0.0.0.0/8", "192.0.0.0/24", "192.88.99.0/24", "224.0.0.0/4", "240.0.0.0/4",
		"192.0.2.0/24", "198.51.100.0/24", "203.0.113.0/24", "2001:db8::/32", "3fff::/20", // documentation
		"2001::/23", "2002::/16", // Teredo and 6to4 among them, which carry an IPv4 address inside
		"::/3", "4000::/2", "8000::/1", // all but global unicast
	},
})

func rangesOf(table map[kind][]string) (ranges []addressRange) {
	for kind, prefixes := range table {
		for _, prefix := range prefixes {
			ranges = append(ranges, addressRange{netip.MustParsePrefix(prefix), kind})
		}
	}
	return ranges
}

// ownRanges makes this machine's public addresses private: a connection from
// the machine itself would pass the firewall in front of them.
func ownRanges() (ranges []addressRange) {
	own, _ := net.InterfaceAddrs()
	for _, each := range own {
		if prefix, err := netip.ParsePrefix(each.String()); err == nil && !narrowest(specialRanges, prefix.Addr()).IsValid() {
			ranges = append(ranges, addressRange{netip.PrefixFrom(prefix.Addr(), prefix.Addr().BitLen()), private})
		}
	}
	return ranges
}

// narrowest returns the zero range for a public address.
func narrowest(ranges []addressRange, address netip.Addr) (best addressRange) {
	for _, r := range ranges {
		if r.Contains(address) && r.Bits() > best.Bits() {
			best = r
		}
	}
	return best
}

var nat64 = netip.MustParsePrefix("64:ff9b::/96")

// arrival is the address at which a connection ends up.
func arrival(address netip.Addr) netip.Addr {
	address = address.WithZone("").Unmap()
	if nat64.Contains(address) {
		return netip.AddrFrom4([4]byte(address.AsSlice()[12:]))
	}
	return address
}

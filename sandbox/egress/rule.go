package egress

import (
	"net"
	"net/netip"
	"strings"

	"deckhand/internal/setting"
)

// Rule is a destination that the operator has listed.
type Rule struct {
	// name begins with a dot if it stands for the names under it.
	name   string
	prefix netip.Prefix
	// port is zero for any.
	port uint16
}

// ParseRule reads host, *.domain or an address, each with an optional port, or a CIDR range.
func ParseRule(entry string) (rule Rule, ok bool) {
	if prefix, err := netip.ParsePrefix(entry); err == nil {
		return Rule{prefix: prefix.Masked()}, !prefix.Addr().Is4In6()
	}
	if host, port, err := net.SplitHostPort(entry); err == nil {
		if entry, rule.port = host, parsePort(port); rule.port == 0 {
			return rule, false
		}
	} else if strings.HasPrefix(entry, "[") && strings.HasSuffix(entry, "]") {
		entry = entry[1 : len(entry)-1]
	}
	entry, wildcard := strings.CutPrefix(entry, "*.")
	t, ok := parseHost(entry)
	switch {
	case t.address.IsValid():
		rule.prefix = netip.PrefixFrom(t.address, t.address.BitLen())
		return rule, ok && !wildcard
	case wildcard:
		rule.name = "." + t.host
	default:
		rule.name = t.host
	}
	return rule, ok
}

func (r Rule) hasPort(port uint16) bool { return r.port == 0 || r.port == port }

func (r Rule) names(t target) bool {
	under := strings.HasPrefix(r.name, ".") && strings.HasSuffix(t.host, r.name)
	return (r.name == t.host || under) && r.hasPort(t.port)
}

// UnmarshalText reads one entry of the operator's list.
func (r *Rule) UnmarshalText(text []byte) error {
	rule, ok := ParseRule(string(text))
	if !ok {
		return setting.Takes("host[:port], *.domain or CIDR, separated by commas", setting.URL(text).Redacted())
	}
	*r = rule
	return nil
}

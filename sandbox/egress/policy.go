package egress

import (
	"net/netip"
	"slices"
)

const (
	smtpPort = 25

	forMail      = "that port is for delivering mail"
	notOnTheList = "this installation reaches only the hosts on its list"
)

// policy decides, and does no I/O.
type policy struct {
	mode   Mode
	rules  []Rule
	ranges []addressRange
	chosen []target
}

func (p policy) listsName(t target) bool {
	return slices.ContainsFunc(p.rules, func(r Rule) bool { return r.names(t) })
}

// listsAddress does not let a wide range, such as 0.0.0.0/0, open more than private addresses by the way.
func (p policy) listsAddress(address netip.Addr, port uint16, within addressRange) bool {
	return slices.ContainsFunc(p.rules, func(r Rule) bool {
		return r.prefix.Contains(address) && r.hasPort(port) && (within.kind == private || r.prefix.Bits() >= within.Bits())
	})
}

// checkName comes before the lookup, which could itself carry data out.
func (p policy) checkName(t target) error {
	switch {
	case t.isService():
		return noService(t)
	case p.mode == None:
		return refuse(t, "this installation has no network access", "change DECKHAND_EGRESS")
	case p.mode == Allowlist && !t.address.IsValid() && !t.isLocalhost() && !p.listsName(t):
		return unlisted(t, notOnTheList)
	}
	return nil
}

func (p policy) checkAddress(t target, address netip.Addr) error {
	address = arrival(address)
	within, named := narrowest(p.ranges, address), p.listsName(t)
	switch public := !within.IsValid(); {
	case p.listsAddress(address, t.port, within) || slices.Contains(p.chosen, t):
		return nil
	// Whoever answers for a listed name must not be able to point it at the gateway or its cloud's credentials.
	case named && (public || within.kind == private || within.kind == loopback && t.isLocalhost()):
		return nil
	case t.address.IsValid() && !public:
		return unlisted(t, "that is "+string(within.kind))
	case within.kind == private || t.isLocalhost():
		return unlisted(t, "its name leads to "+string(within.kind))
	case !public:
		return refuse(t, "its name leads to "+string(within.kind), "add that address to DECKHAND_EGRESS_ALLOW")
	case p.mode == Allowlist:
		return unlisted(t, notOnTheList)
	case t.port == smtpPort:
		return unlisted(t, forMail)
	}
	return nil
}

func unlisted(t target, reason string) *refusalError {
	return refuse(t, reason, "add "+t.String()+" to DECKHAND_EGRESS_ALLOW")
}

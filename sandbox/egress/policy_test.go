package egress

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"strings"
	"testing"
)

// verdict is what a tunnel to the destination dials first, or the refusal.
func (r *rig) verdict(destination string) string {
	r.t.Helper()
	before := len(r.dials.all())
	t, err := targetOf(&url.URL{Scheme: "https", Host: destination})
	if err == nil {
		_, err = r.connect(r.t.Context(), t)
	}
	dialled := r.dials.all()[before:]
	if len(dialled) == 0 {
		return err.Error()
	}
	if _, refused := errors.AsType[*refusalError](err); refused {
		r.t.Errorf("%s was refused, yet %s was dialled", destination, dialled)
	}
	return "dials " + strings.Join(dialled, " ") + "."
}

func TestSpecialAddressesAreRefusedByNumberAndByName(t *testing.T) {
	r := newRig(t, Config{}, "")
	for kind, addresses := range map[kind]string{
		loopback:  "127.0.0.1 127.255.255.254 ::1 ::ffff:127.0.0.1 ::ffff:7f00:1 64:ff9b::7f00:1",
		private:   "10.0.0.1 172.16.0.1 172.31.255.255 192.168.1.1 100.64.0.1 100.127.255.255 198.19.0.1 fc00::1 fdff::1 ::ffff:10.0.0.1 64:ff9b::a00:1",
		linkLocal: "169.254.0.1 fe80::1 febf::1",
		metadata:  "169.254.169.254 100.100.100.200 168.63.129.16 fd00:ec2::254 64:ff9b::a9fe:a9fe",
		reserved: "0.0.0.0 0.1.2.3 192.0.0.192 192.0.2.1 192.88.99.1 198.51.100.1 203.0.113.1 224.0.0.1 240.0.0.1 255.255.255.255 " +
			":: ::127.0.0.1 ::ffff:0:7f00:1 64:ff9b:1::1 100::1 2001::1 2001:db8::1 2002:7f00:1::1 3fff::1 5f00::1 fec0::1 ff02::1",
	} {
		for address := range strings.FieldsSeq(addresses) {
			r.names["named.example"] = address
			want(t, r.verdict(net.JoinHostPort(address, "443")), "that is "+string(kind), "DECKHAND_EGRESS_ALLOW")
			want(t, r.verdict("named.example"), "leads to "+string(kind), "!"+address)
		}
	}
	for address := range strings.FieldsSeq("9.255.255.255 11.0.0.0 100.63.255.255 100.128.0.0 172.15.255.255 172.32.0.0 223.255.255.255 2001:200::1 2606:4700::1 64:ff9b::5db8:d822") {
		want(t, r.verdict(net.JoinHostPort(address, "443")), "dials", address)
	}
}

func TestOddSpellingsAreNeitherLookedUpNorDialled(t *testing.T) {
	r := newRig(t, Config{}, "")
	for _, host := range []string{
		"2130706433", "0x7f000001", "0X7F.1", "0177.0.0.1", "127.1", "127.0.0.1.", "0", "１２７.０.０.１", "127。0。0。1",
		"[fe80::1%eth0]", "[2606:4700::1%eth0]", "", "a..b", "a b", "a/b", "a@b", "a\r\nb", "a.example:0", "a.example:65536",
		strings.Repeat("a.", 200) + "example",
	} {
		want(t, r.verdict(host), "in its usual form", "!\n")
	}
	for _, host := range []string{"localhost", "LocalHost.", "app.localhost"} {
		want(t, r.verdict(host), string(loopback))
	}
	want(t, "looked up:"+r.lookups.String()+".", "looked up:.")

	r.names = map[string]string{"xn--bcher-kva.example": publicAddress, "r3---sn_a.example": publicAddress}
	want(t, r.verdict("BÜCHER.example."), "dials")
	want(t, r.verdict("r3---sn_a.example"), "dials")
	want(t, r.verdict("missing.example"), "no such host", "!10.0.0.53")
}

func TestWhatEachModeAndRuleLetsThrough(t *testing.T) {
	const dials = "dials"
	for _, c := range []struct {
		mode                                Mode
		allow, destination, resolves, wants string
	}{
		{Public, "", "a.example:8443", publicAddress, dials},
		{Public, "", "a.example:25", publicAddress, "delivering mail"},
		{Public, "a.example:25", "a.example:25", publicAddress, dials},
		{Public, "", "a.example", "10.0.0.1 " + publicAddress + " ::1", "dials " + publicAddress + ":443."},
		{Public, "", "a.example", "fe80::1%eth0", string(linkLocal)},

		{Public, "A.example", "a.example.", "10.0.0.1", dials},
		{Public, "a.example:8080", "a.example", "10.0.0.1", "add a.example:443 to"},
		{Public, "a.example", "b.a.example", "10.0.0.1", string(private)},
		{Public, "a.example", "10.0.0.1", "", string(private)},
		{Public, "a.example", "a.example", "127.0.0.1", "add that address"},
		{Public, "a.example", "a.example", "169.254.169.254", string(metadata)},
		{Public, "a.example", "a.example", "100.100.100.200", string(metadata)},
		{Public, "*.a.example", "c.b.a.example", "fd12::1", dials},
		{Public, "*.a.example", "a.example", "10.0.0.1", string(private)},
		{Public, "*.a.example", "nota.example", "10.0.0.1", string(private)},
		{Public, "*.a.example", "b.a.example", "127.0.0.1", string(loopback)},
		{Public, "*.a.example", "b.a.example", "169.254.1.1", string(linkLocal)},

		{Public, "10.1.0.0/16", "a.example", "10.1.2.3", dials},
		{Public, "10.1.0.0/16", "10.2.0.1", "", string(private)},
		{Public, "0.0.0.0/0", "10.2.0.1", "", dials},
		{Public, "0.0.0.0/0", "127.0.0.1", "", string(loopback)},
		{Public, "169.254.0.0/16", "169.254.169.254", "", string(metadata)},
		{Public, "fc00::/7", "[fd00:ec2::254]", "", string(metadata)},
		{Public, "169.254.169.254", "169.254.169.254", "", dials},
		{Public, "127.0.0.0/8", "127.0.0.2", "", dials},
		{Public, "127.0.0.1:81", "localhost:81", "", "dials 127.0.0.1:81."},
		{Public, "127.0.0.1:81", "127.0.0.1:82", "", string(loopback)},
		{Public, "localhost:81", "localhost:81", "", "dials 127.0.0.1:81 [::1]:81."},
		{Public, "[fd12::1]:81", "[fd12:0::1]:81", "", dials},

		{Allowlist, "a.example", "a.example", publicAddress, dials},
		{Allowlist, "a.example", publicAddress, "", notOnTheList},
		{Allowlist, "93.184.0.0/16", publicAddress, "", dials},
		{Allowlist, "127.0.0.1:81", "localhost:81", "", dials},
		{None, "a.example", "a.example", publicAddress, "no network access"},
		{None, "10.0.0.1", "10.0.0.1", "", "change DECKHAND_EGRESS."},
	} {
		t.Run(fmt.Sprint(c), func(t *testing.T) {
			r := newRig(t, Config{Mode: c.mode}, c.allow)
			r.names[strings.TrimSuffix((&url.URL{Host: c.destination}).Hostname(), ".")] = c.resolves
			want(t, r.verdict(c.destination), c.wants)
		})
	}
}

func TestUnlistedNamesCarryNothingOutByDNS(t *testing.T) {
	for _, mode := range []Mode{Allowlist, None} {
		r := newRig(t, Config{Mode: mode}, "a.example 10.0.0.0/8")
		want(t, r.verdict("secret.site.example"), "refused")
		want(t, r.lookups.String(), "!secret")
	}
}

func TestBadRules(t *testing.T) {
	for _, entry := range []string{"", "*", "*.", "a.*.b", "*a.b", "*.10.0.0.1", "http://a.b", "a.b/path", "a.b:0", "a.b:http", "a.b:", "10.0.0.0/33", "10.1", "fe80::1%eth0", "::ffff:10.0.0.0/104"} {
		if _, ok := ParseRule(entry); ok {
			t.Errorf("%q was taken for a rule", entry)
		}
	}
}

func TestRebindingAndRedirectsAreCheckedAgain(t *testing.T) {
	r := newRig(t, Config{}, "")
	r.serveHTTP(func(w http.ResponseWriter, request *http.Request) {
		w.Header().Set("Connection", "close")
		http.Redirect(w, request, request.FormValue("to"), http.StatusFound)
	})
	for _, to := range []string{"http://169.254.169.254/", "http://site.example/again", "http://0x7f.1/"} {
		answers := []string{publicAddress, "10.0.0.1"}
		r.lookup = func(context.Context, string, string) ([]netip.Addr, error) {
			defer func() { answers = answers[1:] }()
			return []netip.Addr{netip.MustParseAddr(answers[0])}, nil
		}
		_, err := r.fetch("http://site.example/?to=" + to)
		var refusal interface{ Refused() }
		if !errors.As(err, &refusal) {
			t.Errorf("a redirect to %s gave %v", to, err)
		}
	}
	if got := r.dials.String(); got != strings.TrimSpace(strings.Repeat(publicAddress+":80 ", 3)) {
		t.Errorf("dialled %s", got)
	}
}

func TestAFamilyWithNoRouteIsPassedOver(t *testing.T) {
	r := newRig(t, Config{}, "")
	r.serveHTTP(func(w http.ResponseWriter, _ *http.Request) { _, _ = fmt.Fprint(w, "hello") })
	r.names["site.example"] = strings.Repeat("2606:4700::1 ", maxAddresses) + publicAddress
	dial := r.dial
	r.dial = func(ctx context.Context, network, address string) (net.Conn, error) {
		if strings.HasPrefix(address, "[") {
			<-ctx.Done()
			return nil, ctx.Err()
		}
		return dial(ctx, network, address)
	}
	want(t, must(r.fetch("http://site.example/")), "hello")
}

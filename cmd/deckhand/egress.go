package main

import (
	"cmp"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"net/url"
	"os"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"deckhand/image"
	"deckhand/sandbox"
	"deckhand/sandbox/egress"
)

type egressFlags struct {
	Mode          string `name:"egress" env:"DECKHAND_EGRESS" default:"public" help:"What sandboxes and fetch may reach: public, allowlist or none."`
	Allow         string `name:"egress-allow" env:"DECKHAND_EGRESS_ALLOW" placeholder:"HOSTS" help:"host[:port], *.domain or CIDR, separated by commas; the only way to a private address."`
	ProxyResolves string `env:"DECKHAND_PROXY_RESOLVES" default:"false" help:"true leaves names that cannot be looked up here to HTTPS_PROXY."`
	CACerts       string `name:"ca-certs" env:"DECKHAND_CA_CERTS" placeholder:"FILE" help:"More certificate authorities for sandboxes and fetch to trust, as PEM."`
	PipIndex      string `name:"pip-index-url" env:"DECKHAND_PIP_INDEX_URL" placeholder:"URL" help:"A mirror for pip in sandboxes."`
	NpmRegistry   string `env:"DECKHAND_NPM_REGISTRY" placeholder:"URL" help:"A mirror for npm in sandboxes."`
	Packages      string `env:"DECKHAND_PACKAGES" placeholder:"NAMES" group:"Sandboxes" help:"Debian packages to add to the image."`
}

type egressSettings struct {
	mode     egress.Mode
	allow    []egress.Rule
	upstream egress.Upstream
	network  sandbox.Network
	packages []string
}

func (f egressFlags) settings(c *checker) egressSettings {
	s := egressSettings{
		mode: egress.Mode(f.Mode),
		upstream: egress.Upstream{
			HTTP: c.hidingPassword(eitherCase("HTTP_PROXY")), HTTPS: c.hidingPassword(eitherCase("HTTPS_PROXY")), Except: eitherCase("NO_PROXY"),
		},
		network: sandbox.Network{
			Authorities: c.certificates("DECKHAND_CA_CERTS", f.CACerts),
			PipIndex:    c.mirror("DECKHAND_PIP_INDEX_URL", f.PipIndex),
			NpmRegistry: c.mirror("DECKHAND_NPM_REGISTRY", f.NpmRegistry),
		},
		packages: listed(f.Packages),
	}
	c.require(s.mode == egress.Public || s.mode == egress.Allowlist || s.mode == egress.None,
		"DECKHAND_EGRESS", f.Mode, "public, allowlist or none")
	for _, entry := range listed(f.Allow) {
		rule, ok := egress.ParseRule(entry)
		c.require(ok, "DECKHAND_EGRESS_ALLOW", entry, "host[:port], *.domain or CIDR, separated by commas")
		s.allow = append(s.allow, rule)
	}
	var err error
	s.upstream.Resolves, err = strconv.ParseBool(f.ProxyResolves)
	c.require(err == nil, "DECKHAND_PROXY_RESOLVES", f.ProxyResolves, "true or false")
	for _, name := range s.packages {
		c.require(image.IsPackageName(name), "DECKHAND_PACKAGES", name, "names of Debian packages, separated by commas")
	}
	return s
}

func (s egressSettings) proxy() (*egress.Proxy, error) {
	return egress.New(egress.Config{Mode: s.mode, Allow: s.allow, Upstream: s.upstream, Authorities: s.network.Authorities})
}

func eitherCase(name string) string { return cmp.Or(os.Getenv(name), os.Getenv(strings.ToLower(name))) }

func listed(value string) []string {
	return strings.FieldsFunc(value, func(r rune) bool { return r == ',' || unicode.IsSpace(r) })
}

// mirror does not show the value, which is refused for holding a password.
func (c *checker) mirror(name, value string) string {
	u, err := url.Parse(value)
	if err != nil || strings.Contains(value, "@") {
		c.failf("%s takes a URL with no user or password, since every sandbox can read it", name)
		return ""
	}
	c.require(!slices.Contains([]string{"localhost", "127.0.0.1", "::1"}, u.Hostname()),
		name, value, "another of this machine's addresses, since in a sandbox that one means the sandbox")
	return c.url(name, value)
}

// certificates takes nothing else from the file, so a key kept beside them goes nowhere.
func (c *checker) certificates(name, path string) (found []*x509.Certificate) {
	if path == "" {
		return nil
	}
	content, err := os.ReadFile(path)
	for block, rest := pem.Decode(content); block != nil; block, rest = pem.Decode(rest) {
		// As in Go's own pool, one odd certificate does not spoil a bundle.
		if certificate, err := x509.ParseCertificate(block.Bytes); err == nil && !slices.ContainsFunc(found, certificate.Equal) {
			found = append(found, certificate)
		}
	}
	if err == nil && len(found) == 0 {
		err = fmt.Errorf("%s holds none", path)
	}
	if err != nil {
		c.failf("%s takes a file of PEM certificates: %w", name, err)
	}
	return found
}

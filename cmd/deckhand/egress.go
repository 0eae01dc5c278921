package main

import (
	"deckhand/internal/setting"
	"deckhand/sandbox"
	"deckhand/sandbox/egress"
)

type egressFlags struct {
	Mode          egress.Mode      `name:"egress" env:"DECKHAND_EGRESS" default:"guarded" enum:"guarded,public,allowlist,none" help:"What sandboxes and fetch may reach: guarded, public, allowlist or none."`
	Allow         []egress.Rule    `name:"egress-allow" env:"DECKHAND_EGRESS_ALLOW" placeholder:"HOSTS" help:"host[:port], *.domain or CIDR, separated by commas; the only way to a private address."`
	ProxyResolves setting.Switch   `env:"DECKHAND_PROXY_RESOLVES" default:"false" help:"true leaves names that cannot be looked up here to HTTPS_PROXY."`
	CACerts       certificatesFile `name:"ca-certs" env:"DECKHAND_CA_CERTS" placeholder:"FILE" help:"More certificate authorities for sandboxes and fetch to trust, as PEM."`
	PipIndex      mirrorURL        `name:"pip-index-url" env:"DECKHAND_PIP_INDEX_URL" placeholder:"URL" help:"A mirror for pip in sandboxes."`
	NpmRegistry   mirrorURL        `env:"DECKHAND_NPM_REGISTRY" placeholder:"URL" help:"A mirror for npm in sandboxes."`
}

func (f egressFlags) upstream() egress.Upstream {
	return egress.Upstream{
		HTTP: setting.EitherCase("HTTP_PROXY"), HTTPS: setting.EitherCase("HTTPS_PROXY"), Except: setting.EitherCase("NO_PROXY"),
		Resolves: f.ProxyResolves.On,
	}
}

func (f egressFlags) network() sandbox.Network {
	return sandbox.Network{Authorities: f.CACerts.found, PipIndex: string(f.PipIndex), NpmRegistry: string(f.NpmRegistry)}
}

func (f egressFlags) proxy() (*egress.Proxy, error) {
	return egress.New(egress.Config{Mode: f.Mode, Allow: f.Allow, Upstream: f.upstream(), Authorities: f.CACerts.found})
}

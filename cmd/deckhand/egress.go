package main

import (
	"deckhand/feature"
	"deckhand/internal/setting"
	"deckhand/sandbox"
	"deckhand/sandbox/egress"
	"deckhand/sandbox/mirror"
)

type egressFlags struct {
	Mode          egress.Mode      `name:"egress" env:"DECKHAND_EGRESS" default:"guarded" enum:"guarded,public,allowlist,none" help:"What sandboxes and fetch may reach: guarded, public, allowlist or none."`
	Allow         []egress.Rule    `name:"egress-allow" env:"DECKHAND_EGRESS_ALLOW" placeholder:"HOSTS" help:"host[:port], *.domain or CIDR, separated by commas; the only way to a private address."`
	ProxyResolves setting.Switch   `env:"DECKHAND_PROXY_RESOLVES" default:"false" help:"true leaves names that cannot be looked up here to HTTPS_PROXY."`
	CACerts       certificatesFile `name:"ca-certs" env:"DECKHAND_CA_CERTS" placeholder:"FILE" help:"More certificate authorities for sandboxes and fetch to trust, as PEM."`
	PipIndex      mirrorURL        `name:"pip-index-url" env:"DECKHAND_PIP_INDEX_URL" placeholder:"URL" help:"The index from which sandboxes get Python packages; the public one by default."`
	NpmRegistry   mirrorURL        `env:"DECKHAND_NPM_REGISTRY" placeholder:"URL" help:"The registry from which sandboxes get npm packages; the public one by default."`
}

func (f egressFlags) upstream() egress.Upstream {
	return egress.Upstream{
		HTTP: setting.EitherCase("HTTP_PROXY"), HTTPS: setting.EitherCase("HTTPS_PROXY"), Except: setting.EitherCase("NO_PROXY"),
		Resolves: f.ProxyResolves.On,
	}
}

// hasMirror is false in the modes where pip and npm go to their indexes as any program would.
func (f egressFlags) hasMirror() bool { return f.Mode == egress.Guarded }

func (f egressFlags) network() sandbox.NetworkConfig {
	if f.hasMirror() {
		return sandbox.NetworkConfig{Authorities: f.CACerts.found, PipIndex: mirror.PipIndex, NpmRegistry: mirror.NpmRegistry}
	}
	return sandbox.NetworkConfig{Authorities: f.CACerts.found, PipIndex: string(f.PipIndex), NpmRegistry: string(f.NpmRegistry)}
}

func (f egressFlags) config() egress.Config {
	return egress.Config{Mode: f.Mode, Allow: f.Allow, Upstream: f.upstream(), Authorities: f.CACerts.found}
}

// openEgress gives the mirror and the relay proxies of their own, so that what they reach on a private address is opened to nothing else.
func (g *gateway) openEgress() (err error) {
	flags := g.settings.Egress
	config := flags.config()
	if flags.hasMirror() {
		upstreams, own := mirror.Upstreams{Pip: string(flags.PipIndex), Npm: string(flags.NpmRegistry)}, flags.config()
		own.Chosen = upstreams.Origins()
		proxy, err := g.openProxy(own)
		if err != nil {
			return err
		}
		g.mirror = mirror.New(upstreams, proxy.Transport)
		config.Services = map[string]egress.Service{mirror.Host: g.mirror}
	}
	for _, plugin := range g.settings.Features {
		if relay, isRelay := plugin.(feature.Relay); isRelay && len(relay.Origins()) > 0 {
			own := flags.config()
			own.Mode, own.Chosen = egress.Public, relay.Origins()
			proxy, err := g.openProxy(own)
			if err != nil {
				return err
			}
			relay.UseTransport(proxy.Transport)
			config.OtherServices = relay
		}
	}
	g.egress, err = g.openProxy(config)
	return err
}

func (g *gateway) openProxy(config egress.Config) (*egress.Proxy, error) {
	proxy, err := egress.New(config)
	if err == nil {
		g.onClose(proxy.Close)
	}
	return proxy, err
}

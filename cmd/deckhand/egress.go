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

// openMirror gives the mirror a proxy of its own, so that an index on a private address is opened to nothing else.
func (f egressFlags) openMirror() (_ *mirror.Mirror, closeMirror func(), err error) {
	upstreams, config := mirror.Upstreams{Pip: string(f.PipIndex), Npm: string(f.NpmRegistry)}, f.config()
	config.Chosen = upstreams.Origins()
	proxy, err := egress.New(config)
	if err != nil {
		return nil, nil, err
	}
	return mirror.New(upstreams, proxy.Transport), proxy.Close, nil
}

// openRelay likewise gives the feature that is a relay, if any has origins, a proxy of its own.
func (s *settings) openRelay() (_ egress.Service, closeRelay func(), err error) {
	for _, plugin := range s.Features {
		if relay, isRelay := plugin.(feature.Relay); isRelay && len(relay.Origins()) > 0 {
			config := s.Egress.config()
			config.Mode, config.Chosen = egress.Public, relay.Origins()
			proxy, err := egress.New(config)
			if err != nil {
				return nil, nil, err
			}
			relay.UseTransport(proxy.Transport)
			return relay, proxy.Close, nil
		}
	}
	return nil, func() {}, nil
}

func (g *gateway) openEgress() (err error) {
	flags := g.settings.Egress
	config := flags.config()
	config.Services = map[string]egress.Service{}
	if flags.hasMirror() {
		packages, closeMirror, err := flags.openMirror()
		if err != nil {
			return err
		}
		g.onClose(closeMirror)
		config.Services[mirror.Host] = packages
	}
	relay, closeRelay, err := g.settings.openRelay()
	if err != nil {
		return err
	}
	g.onClose(closeRelay)
	config.OtherServices = relay
	if g.egress, err = egress.New(config); err == nil {
		g.onClose(g.egress.Close)
	}
	return err
}

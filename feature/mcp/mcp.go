// Package mcp lets the lead use the tools of the operator's MCP servers. They
// run or are reached from the gateway, so their credentials never enter a sandbox.
//
// Start at tool.go, the one tool behind which they all stand. config.go reads the
// operator's file. Each server (server.go) has a client that all people share (client.go), which connects by process.go or
// remote.go. account.go gives a person who has signed in a client of their own, and oauth.go signs them in.
package mcp

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"time"

	"deckhand/agent"
	"deckhand/feature"
	"deckhand/feature/signin"
	"deckhand/internal/redact"
	"deckhand/store"
)

// Plugin is the mcp tool, where the operator has named servers for it.
type Plugin struct {
	File configFile `name:"mcp-config" env:"DECKHAND_MCP_CONFIG" placeholder:"FILE" group:"The team's own tools" help:"MCP servers, in the usual mcpServers JSON."`
	// SignIns keeps each person's own.
	SignIns *signin.Plugin `kong:"-"`
	// Direct, if set, reaches the addresses in the file in place of the network.
	Direct http.RoundTripper `kong:"-"`
}

type configFile struct{ servers []Config }

func (f *configFile) UnmarshalText(path []byte) (err error) {
	if f.servers, err = Load(string(path)); err != nil {
		return fmt.Errorf("takes a file of MCP servers, and %s will not do: %w", path, err)
	}
	return nil
}

// Secrets implements [setting.SecretHolder].
func (f *configFile) Secrets() []string { return Secrets(f.servers) }

// Check implements [feature.Checker].
func (p *Plugin) Check(isPeople func(string) bool) (err error) {
	for _, server := range p.File.servers {
		err = errors.Join(err, server.Audience.Check(isPeople, fmt.Sprintf("DECKHAND_MCP_CONFIG: server %q", server.Name)))
	}
	return err
}

// Start implements [feature.Plugin].
func (p *Plugin) Start(host feature.Host) (feature.Feature, error) {
	if len(p.File.servers) == 0 {
		return feature.Feature{}, nil
	}
	s := p.connect(host)
	for _, one := range s.all {
		p.SignIns.Add(one.system)
	}
	return feature.Feature{Tools: []agent.Tool{s.tool()}, Notices: []agent.Notice{{Kind: noticeKind, AtStart: s.briefing}}, Close: s.Close}, nil
}

// gateway is what every server's clients and sign-ins have in common.
type gateway struct {
	signIns *signin.Plugin
	// direct reaches what the operator has named, and outside any other sign-in service.
	direct  http.RoundTripper
	outside func(store.Person) http.RoundTripper
	// secrets are the operator's, which redactor hides. Every server's are hidden in all results, since one server may be able to read another's.
	secrets  []string
	redactor *strings.Replacer
	version  string

	// life ends at [Servers.Close], which then waits for the goroutines that keep connections.
	life    context.Context
	keepers sync.WaitGroup
}

// Servers are all of the operator's.
type Servers struct {
	*gateway
	all     []*server
	started time.Time
	end     context.CancelFunc
}

// connect starts to connect to every server, and waits for none.
func (p *Plugin) connect(host feature.Host) *Servers {
	life, end := context.WithCancel(context.Background())
	s := &Servers{started: time.Now(), end: end, gateway: &gateway{
		signIns: p.SignIns, direct: cmp.Or(p.Direct, http.DefaultTransport), outside: host.Transport,
		secrets: p.File.Secrets(), redactor: redact.New(p.File.Secrets()), version: host.Version, life: life,
	}}
	for _, config := range p.File.servers {
		one := newServer(s.gateway, &config)
		s.all = append(s.all, one)
		one.wake()
	}
	return s
}

// Close returns once the servers' processes have ended.
func (s *Servers) Close() {
	s.end()
	for _, one := range s.all {
		one.close()
	}
	s.keepers.Wait()
}

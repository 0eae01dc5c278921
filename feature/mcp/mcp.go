// Package mcp lets the lead use the tools of the operator's MCP servers. They
// run or are reached from the gateway, so their credentials never enter a sandbox.
//
// Start at tool.go, the one tool behind which they all stand. config.go reads the
// operator's file, and server.go keeps a connection to each server, by process.go or remote.go.
// account.go gives a person who has signed in a connection of their own, and oauth.go signs them in.
package mcp

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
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

// Servers holds a connection to each server, which all people share unless they sign in to it.
type Servers struct {
	all     []*server
	signIns *signin.Plugin
	// direct reaches what the operator has named, and outside any other sign-in service.
	direct  http.RoundTripper
	outside func(store.Person) http.RoundTripper
	// allSecrets are the operator's, which redactor hides.
	allSecrets []string
	redactor   *strings.Replacer
	version    string
	started    time.Time

	life    context.Context
	end     context.CancelFunc
	keepers sync.WaitGroup
}

// connect starts to connect to every server, and waits for none.
func (p *Plugin) connect(host feature.Host) *Servers {
	// Every server's secrets are hidden in all results, since one server may be able to read another's.
	s := &Servers{signIns: p.SignIns, direct: cmp.Or(p.Direct, http.DefaultTransport), outside: host.Transport, allSecrets: p.File.Secrets(), version: host.Version, started: time.Now()}
	s.redactor = redact.New(s.allSecrets)
	s.life, s.end = context.WithCancel(context.Background())
	for _, config := range p.File.servers {
		one := &server{Servers: s, Config: config, redactor: s.redactor, tried: make(chan struct{}), accounts: map[store.Person]*account{}}
		one.system = one.asSystem()
		one.markTried = sync.OnceFunc(func() { close(one.tried) })
		s.all = append(s.all, one)
		one.wake()
	}
	return s
}

// Close returns once the servers' processes have ended.
func (s *Servers) Close() {
	s.end()
	for _, one := range s.all {
		one.mu.Lock() // a dial that is under way has then started its keeper, and no later one does
		one.current = nil
		accounts := slices.Collect(maps.Values(one.accounts))
		one.mu.Unlock()
		for _, a := range accounts {
			a.close()
		}
	}
	s.keepers.Wait()
}

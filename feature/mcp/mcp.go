// Package mcp lets the lead use the tools of the operator's MCP servers. They
// run or are reached from the gateway, so their credentials never enter a sandbox.
//
// Start at tool.go, the one tool behind which they all stand. config.go reads the
// operator's file, and server.go keeps a connection to each server, by process.go or remote.go.
package mcp

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"deckhand/agent"
	"deckhand/feature"
	"deckhand/internal/doctor"
	"deckhand/internal/redact"
)

// Plugin is the mcp tool, where the operator has named servers for it.
type Plugin struct {
	File configFile `name:"mcp-config" env:"DECKHAND_MCP_CONFIG" placeholder:"FILE" group:"The team's own tools" help:"MCP servers, in the usual mcpServers JSON."`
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
	s := Connect(p.File.servers, host.Version)
	return feature.Feature{Tools: []agent.Tool{s.tool()}, Notices: []agent.Notice{{Kind: noticeKind, AtStart: s.briefing}}, Close: s.Close}, nil
}

// Doctor implements [feature.Doctor].
func (p *Plugin) Doctor(ctx context.Context, version string, report *doctor.Report) {
	servers := Connect(p.File.servers, version)
	defer servers.Close()
	for _, one := range servers.all {
		finding, err := one.check(ctx)
		if err != nil {
			err = fmt.Errorf("%s: %w", one.Name, err)
		}
		report.Add("mcp", one.Name+": "+finding, err)
	}
}

// check counts a server's tools, and fails if the operator trusts one that it lacks.
func (s *server) check(ctx context.Context) (string, error) {
	c, tools, err := s.reach(ctx)
	if err != nil {
		return "", err
	}
	c.users.Done()
	if unknown := slices.DeleteFunc(slices.Clone(s.trusted), func(name string) bool { return named(tools, name) != nil }); len(unknown) > 0 {
		return "", fmt.Errorf(`"trust" names tools that it does not have: %s`, strings.Join(unknown, ", "))
	}
	asking := slices.DeleteFunc(slices.Clone(tools), func(tool *sdk.Tool) bool { return !s.needsApproval(tool) })
	return fmt.Sprintf("%d tools, with approval needed for %d", len(tools), len(asking)), nil
}

// Servers holds a connection to each server, which all people share.
type Servers struct {
	all      []*server
	redactor *strings.Replacer
	version  string
	started  time.Time

	life    context.Context
	end     context.CancelFunc
	keepers sync.WaitGroup
}

// Connect starts to connect to every server, and waits for none.
func Connect(configs []Config, version string) *Servers {
	// Every server's secrets are hidden in all results, since one server may be able to read another's.
	s := &Servers{redactor: redact.New(Secrets(configs)), version: version, started: time.Now()}
	s.life, s.end = context.WithCancel(context.Background())
	for _, config := range configs {
		one := &server{Servers: s, Config: config, tried: make(chan struct{})}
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
		one.mu.Unlock()
	}
	s.keepers.Wait()
}

// Package mcp lets the lead use the tools of the operator's MCP servers. They
// run or are reached from the gateway, so their credentials never enter a sandbox.
//
// Start at tool.go, the one tool behind which they all stand. config.go reads the
// operator's file, and server.go keeps a connection to each server, by process.go or remote.go.
package mcp

import (
	"context"
	"slices"
	"strings"
	"sync"
	"time"

	"deckhand/internal/redact"
)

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

// Census is what a server offers.
type Census struct {
	Tools, NeedApproval int
	// Unknown are the trusted tools that it does not have.
	Unknown []string
}

// Count asks the named server for its tools.
func (s *Servers) Count(ctx context.Context, name string) (Census, error) {
	one := s.all[slices.IndexFunc(s.all, func(one *server) bool { return one.Name == name })]
	c, tools, err := one.reach(ctx)
	if err != nil {
		return Census{}, err
	}
	c.users.Done()
	census := Census{Tools: len(tools)}
	for _, tool := range tools {
		if one.needsApproval(tool) {
			census.NeedApproval++
		}
	}
	census.Unknown = slices.DeleteFunc(slices.Clone(one.trusted), func(name string) bool { return named(tools, name) != nil })
	return census, nil
}

package mcp

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"deckhand/feature"
	"deckhand/internal/doctor"
	"deckhand/internal/setting"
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
		for _, people := range server.Allow {
			err = errors.Join(err, setting.Require(isPeople(people),
				fmt.Sprintf(`DECKHAND_MCP_CONFIG: server %q: "allow"`, server.Name), people, "ids such as slack:U0123ABC, telegram:42 or slack:*"))
		}
	}
	return err
}

// Start implements [feature.Plugin].
func (p *Plugin) Start(host feature.Host) (feature.Feature, error) {
	if len(p.File.servers) == 0 {
		return feature.Feature{}, nil
	}
	return Connect(p.File.servers, host.Version).Feature(), nil
}

// Doctor implements [feature.Doctor].
func (p *Plugin) Doctor(ctx context.Context, version string, report *doctor.Report) {
	servers := Connect(p.File.servers, version)
	defer servers.Close()
	for _, server := range p.File.servers {
		report.Check("mcp", func() (string, error) {
			census, err := servers.Count(ctx, server.Name)
			if err == nil && len(census.Unknown) > 0 {
				err = fmt.Errorf(`"trust" names tools that it does not have: %s`, strings.Join(census.Unknown, ", "))
			}
			if err != nil {
				return "", fmt.Errorf("%s: %w", server.Name, err)
			}
			return fmt.Sprintf("%s: %d tools, with approval needed for %d", server.Name, census.Tools, census.NeedApproval), nil
		})
	}
}

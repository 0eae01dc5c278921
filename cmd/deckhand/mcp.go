package main

import (
	"errors"
	"fmt"

	"deckhand/bot"
	"deckhand/feature/mcp"
	"deckhand/internal/setting"
)

type mcpFlags struct {
	MCPConfig mcpSettings `name:"mcp-config" env:"DECKHAND_MCP_CONFIG" placeholder:"FILE" help:"MCP servers, in the usual mcpServers JSON."`
}

type mcpSettings struct{ servers []mcp.Config }

func (s *mcpSettings) UnmarshalText(path []byte) (err error) {
	if s.servers, err = mcp.Load(string(path)); err != nil {
		err = fmt.Errorf("takes a file of MCP servers, and %s will not do: %w", path, err)
	}
	for _, server := range s.servers {
		for _, person := range server.Allow {
			err = errors.Join(err, setting.Require(namesPeople(person, platforms),
				fmt.Sprintf(`server %q: "allow"`, server.Name), person, "ids such as slack:U0123ABC, telegram:42 or slack:*"))
		}
	}
	return err
}

// Secrets implements [setting.SecretHolder].
func (s *mcpSettings) Secrets() []string { return mcp.Secrets(s.servers) }

// connectMCP gives the lead the tools of the operator's MCP servers.
func (g *gateway) connectMCP(config *bot.Config) {
	if len(g.settings.mcp.servers) == 0 {
		return
	}
	servers := mcp.Connect(g.settings.mcp.servers, version)
	config.Agent.Lead.Tools = append(config.Agent.Lead.Tools, servers.Tool())
	g.closers = append(g.closers, servers.Close)
}

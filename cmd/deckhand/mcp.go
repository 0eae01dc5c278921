package main

import (
	"fmt"

	"deckhand/feature/mcp"
	"deckhand/bot"
)

type mcpFlags struct {
	MCPConfig string `name:"mcp-config" env:"DECKHAND_MCP_CONFIG" placeholder:"FILE" help:"MCP servers, in the usual mcpServers JSON."`
}

type mcpSettings struct{ servers []mcp.Config }

func (f mcpFlags) settings(c *checker) mcpSettings {
	if f.MCPConfig == "" {
		return mcpSettings{}
	}
	servers, err := mcp.Load(f.MCPConfig)
	if err != nil {
		c.failf("DECKHAND_MCP_CONFIG takes a file of MCP servers, and %s will not do: %w", f.MCPConfig, err)
	}
	for _, server := range servers {
		for _, person := range server.Allow {
			c.require(bot.IsPerson(person) || person == "slack:*" || person == "telegram:*" || person == "terminal:*",
				fmt.Sprintf(`DECKHAND_MCP_CONFIG: server %q: "allow"`, server.Name), person, "ids such as slack:U0123ABC, telegram:42 or slack:*")
		}
	}
	c.secrets = append(c.secrets, mcp.Secrets(servers)...)
	return mcpSettings{servers}
}

// connectMCP gives the lead the tools of the operator's MCP servers.
func (g *gateway) connectMCP(config *bot.Config) {
	if len(g.settings.mcp.servers) == 0 {
		return
	}
	servers := mcp.Connect(g.settings.mcp.servers, version)
	config.Agent.Lead.Tools = append(config.Agent.Lead.Tools, servers.Tool())
	g.closers = append(g.closers, servers.Close)
}

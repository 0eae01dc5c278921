package main

import "deckhand/bot"

type mcpFlags struct {
	MCPConfig string `name:"mcp-config" env:"DECKHAND_MCP_CONFIG" placeholder:"FILE" help:"MCP servers, in the usual mcpServers JSON."`
}

type mcpSettings struct{}

func (mcpFlags) settings(*checker) mcpSettings { return mcpSettings{} }

// connectMCP gives the lead the tools of the operator's MCP servers.
func (g *gateway) connectMCP(*bot.Config) {}

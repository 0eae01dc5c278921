package mcp

import (
	"deckhand/internal/say"
)

// The request to approve a call to an MCP server. These are Markdown.
var (
	mcpApprove  = say.New("May I make this call? It may change something outside this chat.", "可以执行这个调用吗？它可能会改动本对话之外的内容。")
	mcpAbridged = say.New(
		"**This is not all of it.** The call is too long for a message, so each “…” marks a cut. Read the whole in **%s** before you approve.",
		"**以上并非全部内容。** 这个调用太长，一条消息放不下，标有 … 的地方已截断。批准前请先阅读 **%s** 里的完整内容。")
)

// The lines on a progress card.
var (
	stepCall  = say.New("Calling %s on %s", "调用 %[2]s 的 %[1]s")
	stepTools = say.New("Looking up the tools of %s", "查看 %s 的工具")
)

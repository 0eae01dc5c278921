package say

// The request to approve a call to an MCP server. These are Markdown.
const (
	MCPApprove  Phrase = "May I make this call? It may change something outside this chat."
	MCPAbridged Phrase = "**This is not all of it.** The call is too long for a message, so each “…” marks a cut. Read the whole in **%s** before you approve."
)

// The lines on a progress card.
const (
	StepCall  Phrase = "Calling %s on %s"
	StepTools Phrase = "Looking up the tools of %s"
)

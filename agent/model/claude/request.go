package claude

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/anthropics/anthropic-sdk-go"
	"github.com/anthropics/anthropic-sdk-go/packages/param"

	"deckhand/store"
)

// Request is one call. Its history must have each call's result straight after the call, and no blank text.
type Request struct {
	Model, Prompt string
	Tools         []Tool
	// NoTools asks for words alone.
	NoTools   bool
	Turns     []Turn
	MaxTokens int
	Thinking  Thinking
	// Updates, with Adaptive, asks for the words between calls. They come as the only thinking that has any text.
	Updates bool
	// Effort is low, medium or high, or empty for the model's own choice.
	Effort string
}

// Tool has a JSON Schema for its arguments.
type Tool struct {
	Name, Description string
	Schema            json.RawMessage
}

// Turn is a reply, the result of the call CallID, or else the user's words.
type Turn struct {
	Reply        *store.Reply
	CallID, Text string
	// Images are data URLs, in base64.
	Images []string
}

// Thinking is a way of asking a model to think. The zero value asks nothing.
type Thinking int

// Models since Claude 4.6 decide how long to think; those before are given a budget.
const (
	Adaptive Thinking = iota + 1
	Budgeted
	Disabled
)

type block = anthropic.ContentBlockParamUnion

const (
	user      = anthropic.MessageParamRoleUser
	assistant = anthropic.MessageParamRoleAssistant
)

// params also returns the digest of all that the reply will follow.
func (r Request) params() (anthropic.MessageNewParams, digest) {
	params := anthropic.MessageNewParams{Model: r.Model, MaxTokens: int64(r.MaxTokens)}
	var sent digest
	for _, tool := range r.Tools {
		sent = sent.with(tool.Name, tool.Description, string(tool.Schema))
		wire := &anthropic.ToolParam{Name: tool.Name, InputSchema: param.Override[anthropic.ToolInputSchemaParam](plainSchema(tool.Schema))}
		if tool.Description != "" {
			wire.Description = anthropic.String(tool.Description)
		}
		params.Tools = append(params.Tools, anthropic.ToolUnionParam{OfTool: wire})
	}
	if r.Prompt != "" { // this mark covers the tools too, and serves every conversation
		params.System = []anthropic.TextBlockParam{{Text: r.Prompt, CacheControl: anthropic.NewCacheControlEphemeralParam()}}
	}
	params.Messages, sent = messages(r.Turns, sent.with(r.Prompt))
	// Writing to the cache costs extra, and nothing would read what a call for words alone wrote: tool_choice is part of the cache's key.
	switch {
	case len(r.Tools) == 0:
	case r.NoTools:
		params.ToolChoice.OfNone = &anthropic.ToolChoiceNoneParam{}
	default:
		markForCache(params.Messages)
	}
	r.setThinking(&params)
	return params, sent
}

// plainSchema leaves out the alternatives that the API refuses at a schema's top, as some MCP servers write them.
func plainSchema(schema json.RawMessage) json.RawMessage {
	var fields map[string]json.RawMessage
	if !strings.Contains(string(schema), `Of"`) || json.Unmarshal(schema, &fields) != nil {
		return schema
	}
	for _, name := range []string{"oneOf", "anyOf", "allOf"} {
		delete(fields, name)
	}
	plain, _ := json.Marshal(fields)
	return plain
}

func messages(turns []Turn, sent digest) ([]anthropic.MessageParam, digest) {
	var list []anthropic.MessageParam
	endsWith := func(role anthropic.MessageParamRole) bool { return len(list) > 0 && list[len(list)-1].Role == role }
	addUsers := func(turn Turn) {
		if !endsWith(user) {
			list = append(list, anthropic.MessageParam{Role: user})
		}
		last := &list[len(list)-1]
		last.Content, sent = append(last.Content, userBlocks(turn)...), sent.with(turn.CallID, turn.Text).with(turn.Images...)
	}
	for _, turn := range turns {
		if turn.Reply == nil {
			addUsers(turn)
			continue
		}
		if !endsWith(user) { // or the API would join two replies into one
			addUsers(Turn{Text: "Go on."})
		}
		parts := partsToSend(turn.Reply, sent)
		list, sent = append(list, anthropic.MessageParam{Role: assistant, Content: replyBlocks(parts)}), sent.withParts(parts)
	}
	return list, sent
}

func userBlocks(turn Turn) []block {
	if turn.CallID != "" {
		return []block{anthropic.NewToolResultBlock(turn.CallID, turn.Text, false)}
	}
	blocks := []block{anthropic.NewTextBlock(turn.Text)}
	for _, url := range turn.Images {
		kind, data, _ := strings.Cut(strings.TrimPrefix(url, "data:"), ";base64,")
		blocks = append(blocks, anthropic.NewImageBlockBase64(kind, data))
	}
	return blocks
}

func replyBlocks(parts []part) (blocks []block) {
	for _, p := range parts {
		switch p.Type {
		case thinkingPart:
			blocks = append(blocks, anthropic.NewThinkingBlock(p.Signature, p.Thinking))
		case redactedPart:
			blocks = append(blocks, anthropic.NewRedactedThinkingBlock(p.Data))
		case textPart:
			blocks = append(blocks, anthropic.NewTextBlock(p.text))
		case callPart:
			blocks = append(blocks, anthropic.NewToolUseBlock(p.call.ID, json.RawMessage(p.call.Arguments), p.call.Name))
		}
	}
	return blocks
}

// markForCache marks where this request ends, and where the one before it did.
// The API looks only 20 blocks back from a mark, which a step with many calls exceeds.
func markForCache(list []anthropic.MessageParam) {
	for _, i := range []int{len(list) - 1, len(list) - 3} {
		if i >= 0 && list[i].Role == user {
			*list[i].Content[len(list[i].Content)-1].GetCacheControl() = anthropic.NewCacheControlEphemeralParam()
		}
	}
}

func (r Request) setThinking(params *anthropic.MessageNewParams) {
	const leastBudget = 1024
	switch r.Thinking {
	case Disabled:
		params.Thinking.OfDisabled = &anthropic.ThinkingConfigDisabledParam{}
	case Adaptive:
		params.Thinking.OfAdaptive, params.OutputConfig.Effort = &anthropic.ThinkingConfigAdaptiveParam{}, anthropic.OutputConfigEffort(r.Effort)
		if r.Updates {
			params.Thinking.OfAdaptive.Display = anthropic.ThinkingConfigAdaptiveDisplay(anthropic.BetaThinkingConfigAdaptiveDisplayUpdates)
		}
	case Budgeted:
		budget := min(map[string]int{"low": 2000, "": 8000, "medium": 8000, "high": 16_000}[r.Effort], r.MaxTokens/2)
		if budget >= leastBudget && !beganWithoutThinking(params.Messages) {
			params.Thinking = anthropic.ThinkingConfigParamOfEnabled(int64(budget))
		}
	}
}

// beganWithoutThinking reports whether the run of calls that is under way did. A budget cannot be given partway through one.
func beganWithoutThinking(list []anthropic.MessageParam) (without bool) {
	for _, message := range slices.Backward(list) {
		if first := message.Content[0]; message.Role == assistant {
			without = first.OfThinking == nil && first.OfRedactedThinking == nil
		} else if first.OfToolResult == nil {
			break
		}
	}
	return without
}

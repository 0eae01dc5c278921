package model

import (
	"cmp"
	"context"
	"errors"

	"deckhand/agent"
	"deckhand/agent/model/claude"
	"deckhand/store"
)

// openMessages calls Anthropic's Messages API.
func (c *Client) openMessages(ctx context.Context, request agent.Request, h habits) (replyStream, error) {
	const safeLimit = 4096 // this API wants one
	call := claude.Request{Model: c.config.Name, Prompt: request.Prompt, NoTools: request.NoTools, MaxTokens: cmp.Or(h.limit, safeLimit), Effort: h.reasoning}
	switch {
	case h.refusesEffort:
	case h.reasoning == noReasoning:
		call.Thinking = claude.Disabled
	case h.wantsBudget:
		call.Thinking = claude.Budgeted
	default:
		call.Thinking, call.Updates = claude.Adaptive, h.wantsUpdates
	}
	for _, tool := range request.Tools {
		call.Tools = append(call.Tools, claude.Tool{Name: tool.Name, Description: tool.Description, Schema: schemaOf(tool)})
	}
	for _, turn := range request.Turns {
		text, urls := pictures(turn)
		call.Turns = append(call.Turns, claude.Turn{Reply: turn.Reply, CallID: turn.CallID, Text: text, Images: urls})
	}
	stream, err := c.claude.Open(ctx, call)
	return messagesStream{stream}, err
}

type messagesStream struct{ *claude.Stream }

func (s messagesStream) next() error {
	err := s.Next()
	if body, ok := errors.AsType[claude.StreamError](err); ok {
		return newAPIError(0, nil, []byte(body))
	}
	if blocks, bytes := s.Size(); blocks > maxCalls || bytes > maxReply {
		return errTooLong
	}
	return err
}

func (s messagesStream) state() progress {
	switch s.StopReason() {
	case "":
		return progress{writing: s.Writing()}
	case "max_tokens", "model_context_window_exceeded":
		return progress{end: outOfRoom}
	case "refusal":
		return progress{end: filtered}
	}
	return progress{end: whole}
}

func (s messagesStream) reply() *store.Reply { return s.Reply() }

package model

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/sashabaranov/go-openai"

	"deckhand/agent"
	"deckhand/store"
)

var (
	errStalled  = errors.New("the model's server went silent")
	errCutShort = errors.New("the model's stream ended before its reply did")
)

// stream makes one try at a call.
func (c *Client) stream(ctx context.Context, request agent.Request) (*store.Reply, error) {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	silence := time.AfterFunc(c.firstSilence, func() { cancel(errStalled) })
	defer silence.Stop()
	ctx = context.WithValue(ctx, exchangeKey{}, exchange{messages(request), func() { silence.Reset(c.laterSilence) }})

	stream, err := c.api.CreateChatCompletionStream(ctx, c.chatRequest(request))
	if err != nil {
		return nil, cmp.Or(context.Cause(ctx), err)
	}
	defer func() { _ = stream.Close() }()
	var reply assembly
	for {
		data, err := stream.RecvRaw()
		switch {
		case errors.Is(err, io.EOF) || err != nil && reply.finish != "":
			return reply.result()
		case err != nil:
			return nil, cmp.Or(context.Cause(ctx), err)
		}
		if err := reply.add(data); err != nil {
			return nil, err
		}
	}
}

type chunk struct {
	Choices []struct {
		Delta struct {
			Content, Refusal string
			Reasoning        *string            `json:"reasoning_content"`
			Details          *[]json.RawMessage `json:"reasoning_details"`
			Calls            []callDelta        `json:"tool_calls"`
		}
		Finish openai.FinishReason `json:"finish_reason"`
	}
	Usage *openai.Usage
}

type callDelta struct {
	Index    *int
	ID       string
	Function openai.FunctionCall
	Extra    json.RawMessage `json:"extra_content"`
}

// assembly puts a reply together from its chunks.
type assembly struct {
	text      strings.Builder
	reasoning *strings.Builder
	details   []json.RawMessage
	calls     []*partialCall
	finish    openai.FinishReason
	usage     store.Usage
}

type partialCall struct {
	callDelta
	arguments strings.Builder
}

func (a *assembly) add(data []byte) error {
	var c chunk
	if err := json.Unmarshal(data, &c); err != nil {
		return fmt.Errorf("the model's stream is malformed: %w", err)
	}
	if c.Usage != nil {
		a.usage = store.Usage{Input: c.Usage.PromptTokens, Output: c.Usage.CompletionTokens}
		if c.Usage.PromptTokensDetails != nil {
			a.usage.Cached = c.Usage.PromptTokensDetails.CachedTokens
		}
	}
	if len(c.Choices) == 0 {
		return nil
	}
	delta := c.Choices[0].Delta
	a.finish = cmp.Or(c.Choices[0].Finish, a.finish)
	a.text.WriteString(delta.Content + delta.Refusal)
	if delta.Reasoning != nil {
		a.reasoning = cmp.Or(a.reasoning, &strings.Builder{})
		a.reasoning.WriteString(*delta.Reasoning)
	}
	if delta.Details != nil {
		a.details = append(append([]json.RawMessage{}, a.details...), *delta.Details...)
	}
	for _, part := range delta.Calls {
		call := a.callFor(part)
		call.ID, call.Function.Name = cmp.Or(call.ID, part.ID), cmp.Or(call.Function.Name, part.Function.Name)
		call.arguments.WriteString(part.Function.Arguments)
		if len(part.Extra) > 0 && string(part.Extra) != "null" {
			call.Extra = part.Extra
		}
	}
	return nil
}

// callFor finds the call that a fragment belongs to. Providers differ in whether
// they send an index, an id or neither, and some give every call the same one.
func (a *assembly) callFor(part callDelta) *partialCall {
	for _, call := range slices.Backward(a.calls) {
		otherID := part.ID != "" && call.ID != "" && part.ID != call.ID
		otherIndex := part.Index != nil && call.Index != nil && *part.Index != *call.Index
		if otherID || otherIndex {
			continue
		}
		if part.Function.Name == "" || call.Function.Name == "" || !json.Valid([]byte(call.arguments.String())) {
			return call
		}
		break // a name after whole arguments starts the next call
	}
	call := &partialCall{callDelta: callDelta{Index: part.Index}}
	a.calls = append(a.calls, call)
	return call
}

func (a *assembly) result() (*store.Reply, error) {
	if a.finish == "" || a.finish == "error" {
		return nil, errCutShort
	}
	reply := &store.Reply{
		Text: withoutThinking(a.text.String()), CutOff: a.finish == openai.FinishReasonLength,
		Usage: a.usage, Opaque: store.Opaque{},
	}
	if a.reasoning != nil {
		reply.Opaque["reasoning_content"], _ = json.Marshal(a.reasoning.String())
	}
	if a.details != nil {
		reply.Opaque["reasoning_details"], _ = json.Marshal(a.details)
	}
	for _, part := range a.calls {
		call := store.Call{ID: part.ID, Name: part.Function.Name, Arguments: part.arguments.String()}
		if call.ID == "" || slices.ContainsFunc(reply.Calls, func(c store.Call) bool { return c.ID == call.ID }) {
			call.ID = "call_" + rand.Text()[:12]
		}
		if part.Extra != nil {
			call.Opaque = store.Opaque{"extra_content": part.Extra}
		}
		reply.Calls = append(reply.Calls, call)
	}
	return reply, nil
}

// withoutThinking drops the reasoning that a server with no parser for it leaves
// at the head of the text. Its opening tag may have been part of the prompt.
func withoutThinking(text string) string {
	opened := strings.HasPrefix(strings.TrimSpace(text), "<think>")
	before, after, closed := strings.Cut(text, "</think>")
	if opened || closed && !strings.Contains(before, "<think>") && !strings.HasSuffix(before, "`") {
		return strings.TrimSpace(after)
	}
	return text
}

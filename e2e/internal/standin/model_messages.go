package standin

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"slices"
	"strings"
	"unicode/utf8"
)

// messagesRequest is a request to Anthropic's Messages API.
type messagesRequest struct {
	Model     string
	MaxTokens int `json:"max_tokens"`
	Stream    bool
	System    []messagesBlock
	Tools     []messagesBlock
	Messages  []struct {
		Role    string
		Content []messagesBlock
	}
	ToolChoice struct{ Type string } `json:"tool_choice"`
	Thinking   struct {
		Type, Display string
		Budget        int `json:"budget_tokens"`
	}
	Output struct{ Effort string } `json:"output_config"`
}

// messagesBlock is a tool, or a block of the prompt or of a message.
type messagesBlock struct {
	Type, Text, ID, Name, Signature string
	Thinking                        *string
	Input                           json.RawMessage
	Schema                          object `json:"input_schema"`
	CallID                          string `json:"tool_use_id"`
	Content                         []struct{ Text string }
	Source                          struct {
		Type, Data string
		MediaType  string `json:"media_type"`
	}

	// marked is set by a cache_control, which raw leaves out.
	marked bool
	raw    json.RawMessage
}

func (b *messagesBlock) UnmarshalJSON(data []byte) error {
	type plain messagesBlock
	var fields object
	if err := cmp.Or(json.Unmarshal(data, (*plain)(b)), json.Unmarshal(data, &fields)); err != nil {
		return err
	}
	b.marked = fields["cache_control"] != nil
	delete(fields, "cache_control")
	b.raw = encode(fields)
	return nil
}

// extend returns the digest of a conversation that has gone on by one block.
func extend(digest, role string, block json.RawMessage) string {
	return fmt.Sprintf("%x", sha256.Sum256(fmt.Append(nil, digest, role, string(block))))
}

// checkAnthropicHeaders applies to every request.
func (m *Model) checkAnthropicHeaders(r *http.Request) *modelError {
	switch {
	case r.Header.Get("X-Api-Key") != m.Key:
		return &modelError{status: http.StatusUnauthorized, code: "authentication_error", message: "invalid x-api-key"}
	case r.Header.Get("Anthropic-Version") != "2023-06-01":
		return invalid("", "anthropic-version: header is required")
	case !strings.Contains(r.Header.Get("Anthropic-Beta"), "thinking-display-updates-2026-08-18") && asksForUpdates(r):
		return decline("", "thinking.adaptive.display: Input should be 'summarized' or 'omitted'")
	case r.Header.Get("Anthropic-Workspace-Id") != m.workspace:
		return decline("", "This API key is not scoped to a workspace, so this request must include the anthropic-workspace-id header with the ID of the workspace to use.")
	}
	return nil
}

func asksForUpdates(r *http.Request) bool {
	body, _ := io.ReadAll(r.Body)
	r.Body = io.NopCloser(bytes.NewReader(body))
	return bytes.Contains(body, []byte(`"display":"updates"`))
}

// parseMessages gives a script the same view as of Chat Completions. A message's Raw is its first block.
func (m *Model) parseMessages(body []byte) (Request, *modelError) {
	var wire messagesRequest
	var fields map[string]json.RawMessage
	switch err := cmp.Or(json.Unmarshal(body, &wire), json.Unmarshal(body, &fields)); {
	case err != nil || !utf8.Valid(body):
		return Request{}, invalid("", "The request body is not valid JSON: %v", err)
	case wire.Model != m.Name:
		return Request{}, &modelError{status: http.StatusNotFound, code: "not_found_error", message: "model: " + wire.Model}
	case !wire.Stream:
		return Request{}, invalid("", "The stand-in only streams.")
	case wire.MaxTokens < 1:
		return Request{}, invalid("", "max_tokens: Field required")
	case len(wire.Messages) == 0 || wire.Messages[len(wire.Messages)-1].Role != "user":
		return Request{}, invalid("", "This model does not support assistant message prefill. The conversation must end with a user message.")
	case wire.ToolChoice.Type != "" && len(wire.Tools) == 0:
		return Request{}, invalid("", "tool_choice may only be specified while providing tools")
	}
	for name := range fields {
		if !slices.Contains([]string{"model", "max_tokens", "stream", "system", "tools", "messages", "tool_choice", "thinking", "output_config"}, name) {
			return Request{}, invalid("", "%s: Extra inputs are not permitted", name)
		}
	}
	request := Request{Raw: body, RawTools: fields["tools"], Limit: wire.MaxTokens, Effort: strings.TrimSpace(wire.Thinking.Type + " " + wire.Output.Effort)}
	request.display = wire.Thinking.Display
	if refusal := cmp.Or(m.provider.checkThinking(wire), m.readBlocks(wire, &request)); refusal != nil {
		return Request{}, refusal
	}
	if refusal := cmp.Or(checkPairing(request.Messages), checkContents(request)); refusal != nil {
		return Request{}, refusal
	}
	var refusal *modelError
	request.Input, refusal = m.useCache(wire)
	return request, refusal
}

// readBlocks checks each block, and adds it to request.
func (m *Model) readBlocks(wire messagesRequest, request *Request) *modelError {
	for i, tool := range wire.Tools {
		switch schema := tool.Schema; {
		case !toolName.MatchString(tool.Name) || schema["type"] != "object":
			return invalid("", "tools.%d.custom: needs a valid name, and an input_schema of type 'object'", i)
		case schema["oneOf"] != nil || schema["anyOf"] != nil || schema["allOf"] != nil:
			return invalid("", "tools.%d.custom.input_schema: input_schema does not support oneOf, allOf, or anyOf at the top level", i)
		}
		request.ToolNames, request.digest = append(request.ToolNames, tool.Name), extend(request.digest, "tool", tool.raw)
	}
	for _, block := range wire.System {
		request.Messages = append(request.Messages, Message{Role: "system", Text: block.Text, Raw: block.raw})
		request.digest = extend(request.digest, "system", block.raw)
	}
	for i, message := range wire.Messages {
		if len(message.Content) == 0 {
			return invalid("", "messages.%d: all messages must have non-empty content", i)
		}
		if message.Role == "assistant" {
			request.Messages = append(request.Messages, Message{Role: message.Role, Raw: message.Content[0].raw})
		}
		for n, block := range message.Content {
			if refusal := m.readBlock(fmt.Sprintf("messages.%d.content.%d", i, n), message.Role, block, request); refusal != nil {
				return refusal
			}
			request.digest = extend(request.digest, message.Role, block.raw)
		}
	}
	return nil
}

func (m *Model) readBlock(at, role string, block messagesBlock, request *Request) *modelError {
	if block.Type == "text" && strings.TrimSpace(block.Text) == "" {
		return invalid("", "%s: text content blocks must contain non-whitespace text", at)
	}
	last := &Message{}
	if n := len(request.Messages); n > 0 {
		last = &request.Messages[n-1]
	}
	switch role + " " + block.Type {
	case "user text":
		request.Messages = append(request.Messages, Message{Role: role, Text: block.Text, Raw: block.raw})
	case "user image":
		data, _ := base64.StdEncoding.DecodeString(block.Source.Data)
		if block.Source.Type != "base64" || http.DetectContentType(data) != block.Source.MediaType {
			return invalid("", "%s.image.source.base64: Image does not match the provided media type", at)
		}
		last.Images++
	case "user tool_result":
		result := Message{Role: "tool", CallID: block.CallID, Raw: block.raw}
		for _, part := range block.Content {
			result.Text += part.Text
		}
		request.Messages = append(request.Messages, result)
	case "assistant text":
		last.Text += block.Text
	case "assistant tool_use":
		if !anthropicID.MatchString(block.ID) || !toolName.MatchString(block.Name) {
			return invalid("", "%s.tool_use.id: String should match pattern '%s'", at, anthropicID)
		}
		last.Calls = append(last.Calls, ToolCall{block.ID, block.Name, string(block.Input)})
	case "assistant thinking":
		if block.Thinking == nil || block.marked {
			return invalid("", "%s.thinking: needs its text, and takes no cache_control", at)
		}
		switch signed := read(&m.server, func() string { return m.signed[block.Signature] }); {
		case signed == "":
			return decline("", at+": Invalid `signature` in `thinking` block")
		case signed != request.digest+*block.Thinking:
			return invalid("", "%s: Invalid `signature` in `thinking` block. The block is bound to a different conversation.", at)
		}
		request.Thoughts++
	default:
		return invalid("", "%s: a block of type '%s' is not permitted in a message of the %s", at, block.Type, role)
	}
	return nil
}

// checkAdaptive is for a model that always thinks.
func checkAdaptive(wire messagesRequest) *modelError {
	if kind := wire.Thinking.Type; kind != "" && kind != "adaptive" {
		return decline("", `"thinking.type.`+kind+`" is not supported for this model. Use "thinking.type.adaptive" and "output_config.effort" to control thinking behavior.`)
	}
	if !slices.Contains([]string{"", "low", "medium", "high"}, wire.Output.Effort) {
		return invalid("", "output_config.effort: Input should be 'low', 'medium' or 'high'")
	}
	return nil
}

// checkBudget is for a model from before Claude 4.6.
func checkBudget(wire messagesRequest) *modelError {
	switch thinking := wire.Thinking; {
	case thinking.Type == "adaptive":
		return decline("", "adaptive thinking is not supported on this model")
	case wire.Output.Effort != "":
		return decline("", "This model does not support the effort parameter.")
	case thinking.Type != "enabled":
		return nil
	case thinking.Budget < 1024 || thinking.Budget >= wire.MaxTokens:
		return invalid("", "`max_tokens` must be greater than `thinking.budget_tokens`, which must be at least 1024")
	}
	first := len(wire.Messages) // the first reply in the run of calls that is under way
	for first >= 2 && slices.ContainsFunc(wire.Messages[first-1].Content, func(b messagesBlock) bool { return b.Type == "tool_result" }) {
		first -= 2
	}
	if first < len(wire.Messages) && !slices.ContainsFunc(wire.Messages[first].Content, func(b messagesBlock) bool { return b.Type == "thinking" }) {
		return invalid("", "messages.%d.content.0.type: Expected `thinking` or `redacted_thinking`, but found `tool_use`.", first)
	}
	return nil
}

// streamMessages thinks before the text and, as the newer models do, again before each later call.
func (m *Model) streamMessages(w eventWriter, reply Reply, request Request) {
	send := func(kind string, fields object) {
		fields["type"] = kind
		w.line(fmt.Sprintf("event: %s\ndata: %s", kind, encode(fields)))
	}
	index, digest := 0, request.digest
	block := func(whole, blank object, deltaKind, field, text string) {
		start := maps.Clone(whole)
		maps.Copy(start, blank)
		send("content_block_start", object{"index": index, "content_block": start})
		for _, delta := range fragments(field, text) {
			delta["type"] = deltaKind
			send("content_block_delta", object{"index": index, "delta": delta})
		}
		if signature := whole["signature"]; signature != nil {
			send("content_block_delta", object{"index": index, "delta": object{"type": "signature_delta", "signature": signature}})
		}
		send("content_block_stop", object{"index": index})
		index, digest = index+1, extend(digest, "assistant", encode(whole))
	}
	think := func(text string) {
		if reply.Thinking != "" && request.Effort != "" && request.Effort != "disabled" {
			block(object{"type": "thinking", "thinking": text, "signature": m.sign(digest + text)}, object{"thinking": "", "signature": ""}, "thinking_delta", "thinking", text)
		}
	}
	send("message_start", object{"message": object{
		"id": "msg_standin", "type": "message", "role": "assistant", "model": m.Name, "content": []object{}, "stop_reason": nil, "usage": object{
			"input_tokens": request.Input.Plain, "cache_read_input_tokens": request.Input.Read, "cache_creation_input_tokens": request.Input.Written, "output_tokens": 1,
		},
	}})
	send("ping", object{})
	// The newest models write the words before a call as thinking too, and it is only those that "updates" shows.
	if request.display == "updates" {
		think("")
	} else {
		think(reply.Thinking)
	}
	if isUpdate := strings.Contains(m.Name, "-5-5") && len(reply.Calls) > 0 && reply.Thinking != "" && reply.Text != ""; isUpdate && request.display == "updates" {
		think(reply.Text)
	} else if isUpdate {
		think("")
	} else if reply.Text != "" {
		block(object{"type": "text", "text": reply.Text}, object{"text": ""}, "text_delta", "text", reply.Text)
	}
	stop := "end_turn"
	for i, call := range reply.Calls {
		if stop = "tool_use"; i > 0 {
			think("")
		}
		var input any
		_ = json.Unmarshal([]byte(call.Arguments), &input)
		block(object{"type": "tool_use", "id": call.ID, "name": call.Name, "input": input}, object{"input": object{}}, "input_json_delta", "partial_json", call.Arguments)
	}
	if reply.Cut {
		return
	}
	stop = cmp.Or(map[string]string{"length": "max_tokens", "content_filter": "refusal"}[reply.Finish], stop)
	send("message_delta", object{"delta": object{"stop_reason": stop}, "usage": object{"output_tokens": 2 + len(reply.Text+reply.Thinking)/4}})
	send("message_stop", object{})
}

func wrapAnthropic(e *modelError) any {
	return object{"type": "error", "error": object{"type": cmp.Or(e.code, "invalid_request_error"), "message": e.message}}
}

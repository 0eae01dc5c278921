package standin

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

var toolName = regexp.MustCompile(`^[a-zA-Z0-9_-]{1,64}$`)

func parseRequest(body []byte, model string) (Request, *modelError) {
	var wire struct {
		Model    string
		Messages []json.RawMessage
		Tools    json.RawMessage
		Stream   bool
		Options  struct {
			IncludeUsage bool `json:"include_usage"`
		} `json:"stream_options"`
	}
	switch err := json.Unmarshal(body, &wire); {
	case err != nil:
		return Request{}, invalid("", "We could not parse the JSON body of your request: %v", err)
	case wire.Model != model:
		return Request{}, unknownModel(wire.Model)
	case len(wire.Messages) == 0:
		return Request{}, invalid("messages", "Invalid 'messages': empty array.")
	case !wire.Stream:
		return Request{}, invalid("stream", "The stand-in only streams.")
	}
	names, refusal := parseTools(wire.Tools)
	if refusal != nil {
		return Request{}, refusal
	}
	request := Request{Raw: body, RawTools: wire.Tools, ToolNames: names, wantsUsage: wire.Options.IncludeUsage}
	for i, raw := range wire.Messages {
		message, refusal := parseMessage(fmt.Sprintf("messages[%d]", i), raw)
		if refusal != nil {
			return Request{}, refusal
		}
		request.Messages = append(request.Messages, message)
	}
	return request, checkPairing(request.Messages)
}

func parseTools(raw json.RawMessage) ([]string, *modelError) {
	var tools []struct {
		Type     string
		Function struct {
			Name       string
			Parameters json.RawMessage
		}
	}
	if raw != nil && json.Unmarshal(raw, &tools) != nil {
		return nil, invalid("tools", "Invalid type for 'tools': expected an array of objects.")
	}
	var names []string
	for i, tool := range tools {
		at, function := fmt.Sprintf("tools[%d]", i), tool.Function
		if refusal := checkFunction(at, tool.Type, function.Name); refusal != nil {
			return nil, refusal
		}
		var schema struct{ Type string }
		if function.Parameters != nil && (json.Unmarshal(function.Parameters, &schema) != nil || schema.Type != "object") {
			return nil, invalid(at+".function.parameters", `Invalid schema for function '%s': schema must be a JSON Schema of 'type: "object"'.`, function.Name)
		}
		names = append(names, function.Name)
	}
	return names, nil
}

func checkFunction(at, kind, name string) *modelError {
	if kind != "function" {
		return invalid(at+".type", "Invalid value: '%s'. Value must be 'function'.", kind)
	}
	if !toolName.MatchString(name) {
		return invalid(at+".function.name", "Invalid '%s.function.name': string does not match pattern '%s'.", at, toolName)
	}
	return nil
}

func parseMessage(at string, raw json.RawMessage) (Message, *modelError) {
	var wire struct {
		Role    string
		Content any
		Calls   []replayedCall `json:"tool_calls"`
		CallID  string         `json:"tool_call_id"`
	}
	if err := json.Unmarshal(raw, &wire); err != nil {
		return Message{}, invalid(at, "Invalid type in '%s': %v", at, err)
	}
	if !slices.Contains([]string{"system", "developer", "user", "assistant", "tool"}, wire.Role) {
		return Message{}, invalid(at+".role", "Invalid value: '%s'. Supported values are: 'system', 'developer', 'user', 'assistant' and 'tool'.", wire.Role)
	}
	message := Message{Role: wire.Role, CallID: wire.CallID, Raw: raw}
	for i, call := range wire.Calls {
		if refusal := call.check(fmt.Sprintf("%s.tool_calls[%d]", at, i)); refusal != nil {
			return Message{}, refusal
		}
		message.Calls = append(message.Calls, ToolCall{call.ID, call.Function.Name, call.Function.Arguments})
	}
	if wire.Content == nil && wire.Role == "assistant" && len(wire.Calls) > 0 {
		return message, nil
	}
	refusal := message.setContent(at+".content", wire.Content)
	return message, refusal
}

func (m *Message) setContent(at string, content any) *modelError {
	if text, ok := content.(string); ok {
		m.Text = text
		return nil
	}
	parts, _ := content.([]any)
	if len(parts) == 0 {
		return invalid(at, "Invalid value for '%s': expected a string, got %s.", at, encode(content))
	}
	var texts []string
	for _, part := range parts {
		fields, _ := part.(object)
		text, hasText := fields["text"].(string)
		switch {
		case fields["type"] == "text" && hasText:
			texts = append(texts, text)
		case fields["type"] != "image_url" || fields["image_url"] == nil:
			return invalid(at, "Invalid '%s': each part needs a type, and the field of that name.", at)
		case m.Role != "user":
			return invalid(at, "Image URLs are only allowed for messages with role 'user', but this message with role '%s' contains an image URL.", m.Role)
		default:
			m.Images++
		}
	}
	m.Text = strings.Join(texts, "\n")
	return nil
}

// replayedCall is a tool call in the history that the client sends back.
type replayedCall struct {
	ID, Type string
	Index    *int
	Function struct{ Name, Arguments string }
}

func (c replayedCall) check(at string) *modelError {
	switch {
	case c.ID == "":
		return invalid(at+".id", "Missing required parameter: '%s.id'.", at)
	case c.Index != nil:
		return invalid(at+".index", "Unknown parameter: '%s.index'.", at)
	case !json.Valid([]byte(c.Function.Arguments)):
		return invalid(at+".function.arguments", "Invalid '%s.function.arguments': expected valid JSON.", at)
	}
	return checkFunction(at, c.Type, c.Function.Name)
}

// checkPairing wants each call answered once, before any other role speaks.
func checkPairing(messages []Message) *modelError {
	var open []string
	used := map[string]bool{}
	for _, message := range messages {
		if message.Role == "tool" {
			i := slices.Index(open, message.CallID)
			if i < 0 {
				return invalid("messages", "Invalid parameter: messages with role 'tool' must be a response to a preceding message with 'tool_calls'.")
			}
			open = slices.Delete(open, i, i+1)
			continue
		}
		if len(open) > 0 {
			break
		}
		for _, call := range message.Calls {
			if used[call.ID] {
				return invalid("messages", "Invalid parameter: Duplicate value for 'tool_call_id' of '%s'.", call.ID)
			}
			used[call.ID] = true
			open = append(open, call.ID)
		}
	}
	if len(open) > 0 {
		return invalid("messages", "An assistant message with 'tool_calls' must be followed by tool messages responding to each 'tool_call_id'. "+
			"The following tool_call_ids did not have response messages: %s", strings.Join(open, ", "))
	}
	return nil
}

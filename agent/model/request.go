package model

import (
	"encoding/base64"
	"encoding/json"
	"net/http"
	"os"
	"strings"

	"github.com/sashabaranov/go-openai"

	"deckhand/agent"
	"deckhand/store"
)

// object is a message, or a part of one. go-openai's own types have no room for
// the fields that providers want back, so the transport sends these in their place.
type object map[string]any

func (c *Client) chatRequest(request agent.Request) openai.ChatCompletionRequest {
	chat := openai.ChatCompletionRequest{Model: c.config.Name, StreamOptions: &openai.StreamOptions{IncludeUsage: true}}
	for _, tool := range request.Tools {
		chat.Tools = append(chat.Tools, openai.Tool{
			Type:     openai.ToolTypeFunction,
			Function: &openai.FunctionDefinition{Name: tool.Name, Description: tool.Description, Parameters: tool.Parameters},
		})
	}
	if request.NoTools {
		chat.ToolChoice = "none"
	}
	if c.reasoningOff.Load() {
		chat.ReasoningEffort = openai.ReasoningEffortNone
	}
	return chat
}

func messages(request agent.Request) []object {
	list := []object{{"role": openai.ChatMessageRoleSystem, "content": request.Prompt}}
	for _, turn := range request.Turns {
		switch {
		case turn.Reply != nil:
			list = append(list, replyMessage(turn.Reply))
		case turn.CallID != "":
			list = append(list, object{"role": openai.ChatMessageRoleTool, "tool_call_id": turn.CallID, "content": turn.Text})
		case len(turn.Images) > 0:
			list = append(list, object{"role": openai.ChatMessageRoleUser, "content": withImages(turn)})
		default:
			list = append(list, object{"role": openai.ChatMessageRoleUser, "content": turn.Text})
		}
	}
	return list
}

func replyMessage(reply *store.Reply) object {
	message := echo(reply.Opaque, object{"role": openai.ChatMessageRoleAssistant, "content": reply.Text})
	var calls []object
	for _, call := range reply.Calls {
		calls = append(calls, echo(call.Opaque, object{
			"id": call.ID, "type": openai.ToolTypeFunction,
			"function": object{"name": validName(call.Name), "arguments": validArguments(call.Arguments)},
		}))
	}
	if calls != nil {
		message["tool_calls"] = calls
	}
	return message
}

func echo(opaque store.Opaque, into object) object {
	for name, value := range opaque {
		into[name] = value
	}
	return into
}

// validName and validArguments mend what a model garbled: replayed as it was,
// it would have every later request refused.
func validName(name string) string {
	name = strings.Map(func(r rune) rune {
		if r >= 'a' && r <= 'z' || r >= 'A' && r <= 'Z' || r >= '0' && r <= '9' || r == '-' {
			return r
		}
		return '_'
	}, name)
	if name == "" {
		return "_"
	}
	return name[:min(len(name), 64)]
}

func validArguments(arguments string) string {
	if strings.HasPrefix(strings.TrimSpace(arguments), "{") && json.Valid([]byte(arguments)) {
		return arguments
	}
	return "{}"
}

func withImages(turn agent.Turn) []openai.ChatMessagePart {
	parts := []openai.ChatMessagePart{{Type: openai.ChatMessagePartTypeText, Text: turn.Text}}
	for _, path := range turn.Images {
		data, err := os.ReadFile(path)
		if err != nil {
			parts[0].Text += " One of them is no longer available."
			continue
		}
		url := "data:" + http.DetectContentType(data) + ";base64," + base64.StdEncoding.EncodeToString(data)
		parts = append(parts, openai.ChatMessagePart{
			Type: openai.ChatMessagePartTypeImageURL, ImageURL: &openai.ChatMessageImageURL{URL: url},
		})
	}
	return parts
}

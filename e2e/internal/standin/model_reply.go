package standin

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"net/http"
	"slices"
)

// Reply is what a script tells the model to answer.
type Reply struct {
	Text  string
	Calls []ToolCall
	// Finish is the finish reason. It defaults to "tool_calls" or "stop".
	Finish string
	// Cut ends the stream after the text and calls, with no finish reason.
	Cut bool

	// Status, if set, makes the reply an HTTP error with this Body and Header.
	Status int
	Body   string
	Header http.Header
}

// ToolCall is a call of a tool. In a [Reply], an empty ID is filled in.
type ToolCall struct {
	ID, Name, Arguments string
}

// Say is a reply of text alone.
func Say(text string) Reply { return Reply{Text: text} }

// Call is a reply that calls one tool. A string is sent as the arguments
// unchanged, valid or not; any other value is encoded as JSON.
func Call(name string, args any) Reply { return Reply{}.AndCall(name, args) }

// AndCall returns the reply with one more call, made as by [Call].
func (r Reply) AndCall(name string, args any) Reply {
	arguments, raw := args.(string)
	if !raw {
		arguments = string(encode(args))
	}
	r.Calls = append(slices.Clip(r.Calls), ToolCall{Name: name, Arguments: arguments})
	return r
}

// HTTPError is a reply with OpenAI's error body. The code is also its type.
func HTTPError(status int, code, message string) Reply {
	body := object{"error": object{"message": message, "type": code, "param": nil, "code": code}}
	return Reply{Status: status, Body: string(encode(body)), Header: http.Header{}}
}

func (r Reply) write(w http.ResponseWriter, request Request) {
	if r.Status == 0 {
		r.stream(w, request)
		return
	}
	w.Header().Set("Content-Type", "application/json")
	maps.Copy(w.Header(), r.Header)
	w.WriteHeader(r.Status)
	_, _ = io.WriteString(w, r.Body)
}

func (r Reply) stream(w http.ResponseWriter, request Request) {
	w.Header().Set("Content-Type", "text/event-stream")
	send := func(choices []object, usage object) {
		_, _ = fmt.Fprintf(w, "data: %s\n\n", encode(object{
			"id": "chatcmpl-standin", "object": "chat.completion.chunk", "created": 1,
			"model": ModelName, "choices": choices, "usage": usage,
		}))
		_ = http.NewResponseController(w).Flush()
	}
	deltas := r.deltas()
	for _, delta := range deltas {
		send([]object{{"index": 0, "delta": delta, "finish_reason": nil}}, nil)
	}
	if r.Cut {
		return
	}
	finish := "stop"
	if len(r.Calls) > 0 {
		finish = "tool_calls"
	}
	send([]object{{"index": 0, "delta": object{}, "finish_reason": cmp.Or(r.Finish, finish)}}, nil)
	if request.wantsUsage {
		prompt := len(request.Raw) / 4
		send([]object{}, object{"prompt_tokens": prompt, "completion_tokens": len(deltas), "total_tokens": prompt + len(deltas)})
	}
	_, _ = io.WriteString(w, "data: [DONE]\n\n")
}

func (r Reply) deltas() []object {
	const fragmentRunes = 7
	deltas := []object{{"role": "assistant", "content": ""}}
	for fragment := range slices.Chunk([]rune(r.Text), fragmentRunes) {
		deltas = append(deltas, object{"content": string(fragment)})
	}
	for i, call := range r.Calls {
		deltas = append(deltas, object{"tool_calls": []object{{
			"index": i, "id": call.ID, "type": "function", "function": object{"name": call.Name, "arguments": ""},
		}}})
		for fragment := range slices.Chunk([]rune(call.Arguments), fragmentRunes) {
			deltas = append(deltas, object{"tool_calls": []object{{"index": i, "function": object{"arguments": string(fragment)}}}})
		}
	}
	return deltas
}

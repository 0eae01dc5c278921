package standin

import (
	"io"
	"maps"
	"net/http"
	"slices"
)

// Reply is what a script tells the model to answer.
type Reply struct {
	Text  string
	Calls []ToolCall
	// Thinking is sent as the model's [Provider] sends reasoning, if it does.
	Thinking string
	// Finish is the finish reason. It defaults to "tool_calls" or "stop".
	Finish string
	// Cut ends the stream after the text and calls, with no finish reason.
	Cut bool

	// Status, if set, makes the reply an HTTP error with this Body and Header.
	Status int
	Body   string
	Header http.Header

	// More is set by [Reply.Slowly].
	More <-chan string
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

func (r Reply) writeError(w http.ResponseWriter) {
	w.Header().Set("Content-Type", "application/json")
	maps.Copy(w.Header(), r.Header)
	w.WriteHeader(r.Status)
	_, _ = io.WriteString(w, r.Body)
}

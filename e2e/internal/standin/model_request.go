package standin

import (
	"context"
	"encoding/json"
	"slices"
	"time"
)

// Request is a well-formed request to the model. It has at least one message.
type Request struct {
	// Context ends when the client goes away or the reply has been sent.
	Context context.Context
	// Received is when its last byte arrived, before it was checked.
	Received  time.Time
	Messages  []Message
	ToolNames []string
	// Raw is the whole body and RawTools its tools, byte for byte.
	Raw, RawTools json.RawMessage
	// Limit is the one on the reply, if the [Provider] heeds it. Effort is the reasoning asked for; at Anthropic, its type comes first.
	Limit  int
	Effort string
	// Input, and the number of blocks of thinking that came back, are known at Anthropic alone.
	Input    Input
	Thoughts int

	wantsUsage bool
	// display is how Anthropic is asked to show thinking.
	display string
	// digest stands for all that Anthropic binds the reply's thinking to.
	digest string
}

// Message is one message of a request.
type Message struct {
	Role string
	// Text is the content, with the text of several parts joined by newlines.
	Text   string
	Images int
	Calls  []ToolCall
	// CallID names the call that a tool message answers.
	CallID string
	Raw    json.RawMessage
}

// Last returns the final message.
func (r Request) Last() Message { return r.Messages[len(r.Messages)-1] }

// LastUserText returns the text of the latest message in the user role.
func (r Request) LastUserText() string { return r.lastText("user") }

// LastToolText returns the text of the latest tool result.
func (r Request) LastToolText() string { return r.lastText("tool") }

func (r Request) lastText(role string) string {
	for _, message := range slices.Backward(r.Messages) {
		if message.Role == role {
			return message.Text
		}
	}
	return ""
}

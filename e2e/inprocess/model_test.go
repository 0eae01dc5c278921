package inprocess

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"

	"deckhand/agent"
	"deckhand/e2e/internal/standin"
	"deckhand/store"
)

// model answers from a script, and fails the test on a history that a provider would refuse.
type model struct {
	t      *testing.T
	script move
	window int
	// refuses, if set, returns the outcome of a request that is not to reach the script.
	refuses func(standin.Request) store.Outcome
	// price is that of a token of input.
	price float64

	mu       sync.Mutex
	requests []standin.Request
	calls    int
	heard    []string
}

func (m *model) Window(context.Context) int { return m.window }

func (m *model) Complete(ctx context.Context, given agent.Request) (*store.Reply, error) {
	request := requestOf(ctx, given)
	if err := checkPairing(request.Messages); err != nil {
		m.t.Errorf("%v:\n%s", err, ending(string(request.Raw)))
		return nil, &agent.ModelError{Outcome: store.ModelDown, Cause: err}
	}
	m.mu.Lock()
	m.requests = append(m.requests, request)
	m.mu.Unlock()
	if m.refuses != nil {
		if outcome := m.refuses(request); outcome != "" {
			return nil, &agent.ModelError{Outcome: outcome, Cause: errors.New("refused by the script")}
		}
	}
	scripted := m.script(request)
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	input := len(request.Raw) / 4
	reply := &store.Reply{Text: scripted.Text, Usage: store.Usage{Input: input, Output: 1 + len(scripted.Text)/4, Cost: m.price * float64(input)}}
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, call := range scripted.Calls {
		m.calls++
		reply.Calls = append(reply.Calls, store.Call{ID: fmt.Sprint("call_", m.calls), Name: call.Name, Arguments: call.Arguments})
	}
	return reply, nil
}

// Transcribe takes a recording's bytes for its words.
func (m *model) Transcribe(_ context.Context, _, path string) (string, store.Usage, error) {
	words, err := os.ReadFile(path)
	m.mu.Lock()
	defer m.mu.Unlock()
	m.heard = append(m.heard, string(words))
	return string(words), store.Usage{Input: 1}, err
}

func requestOf(ctx context.Context, given agent.Request) standin.Request {
	request := standin.Request{Context: ctx, Messages: []standin.Message{{Role: "system", Text: given.Prompt}}}
	for _, tool := range given.Tools {
		request.ToolNames = append(request.ToolNames, tool.Name)
	}
	for _, turn := range given.Turns {
		message := standin.Message{Role: "user", Text: turn.Text, Images: len(turn.Images), CallID: turn.CallID}
		if turn.Reply != nil {
			message = standin.Message{Role: "assistant", Text: turn.Reply.Text}
			for _, call := range turn.Reply.Calls {
				message.Calls = append(message.Calls, standin.ToolCall{ID: call.ID, Name: call.Name, Arguments: call.Arguments})
			}
		} else if turn.CallID != "" {
			message.Role = "tool"
		}
		request.Messages = append(request.Messages, message)
	}
	request.RawTools = must(json.Marshal(given.Tools))
	request.Raw = append(slices.Clone(request.RawTools), allText(request)...)
	return request
}

// checkPairing wants each call to have one result, straight after its reply, and the last word not to be the model's.
func checkPairing(messages []standin.Message) error {
	var open []standin.ToolCall
	for _, message := range messages {
		switch i := slices.IndexFunc(open, func(call standin.ToolCall) bool { return call.ID == message.CallID }); {
		case message.Role == "tool" && i < 0:
			return fmt.Errorf("the result of %s follows no such call", message.CallID)
		case message.Role == "tool":
			open = slices.Delete(open, i, i+1)
		case len(open) > 0:
			return fmt.Errorf("%s has no result", open[0].ID)
		default:
			open = slices.Clone(message.Calls)
		}
	}
	if last := messages[len(messages)-1].Role; len(open) > 0 || last == "assistant" || last == "system" {
		return errors.New("the request ends with nothing to respond to")
	}
	return nil
}

func (m *model) all() []standin.Request {
	m.mu.Lock()
	defer m.mu.Unlock()
	return slices.Clone(m.requests)
}

func (m *model) latest() standin.Request {
	requests := m.all()
	return requests[len(requests)-1]
}

// asked returns the requests in which the person, or the lead, has said those words.
func (m *model) asked(words string) []standin.Request {
	return slices.DeleteFunc(m.all(), func(request standin.Request) bool {
		return !slices.ContainsFunc(request.Messages, func(m standin.Message) bool { return m.Role == "user" && strings.HasSuffix(m.Text, words) })
	})
}

// results returns the tool results in the latest request.
func (m *model) results() (texts []string) {
	for _, message := range m.latest().Messages {
		if message.Role == "tool" {
			texts = append(texts, message.Text)
		}
	}
	return texts
}

func (m *model) wantCalls(want int) {
	m.t.Helper()
	if got := len(m.all()); got != want {
		m.t.Errorf("%d model calls, want %d", got, want)
	}
}

// allText has each message's words and calls.
func allText(request standin.Request) string {
	var text strings.Builder
	for _, message := range request.Messages {
		text.WriteString(message.Text + "\n")
		for _, call := range message.Calls {
			text.WriteString(call.Arguments + "\n")
		}
	}
	return text.String()
}

type (
	// move is what the model does at one step.
	move func(standin.Request) standin.Reply
	// plays holds, for each thing that a person may say, the model's moves from then on.
	plays map[string][]move
	args  map[string]any
)

func (p plays) script(request standin.Request) standin.Reply { return standin.Play(p, request) }

func reply(r standin.Reply) move { return func(standin.Request) standin.Reply { return r } }

func says(text string) move { return reply(standin.Say(text)) }

func calls(tool string, arguments any) move { return reply(standin.Call(tool, arguments)) }

func writes(path, content string) move {
	return calls("write_file", args{"path": path, "content": content})
}

func toCoder(goal string) args { return args{"agent": "coder", "goal": goal} }

// reports answers with the last tool result, so that a test sees only what really ran.
func reports(request standin.Request) standin.Reply {
	return standin.Say("Result: " + request.LastToolText())
}

// hangs never replies.
func hangs(request standin.Request) standin.Reply {
	<-request.Context.Done()
	return standin.Say("too late")
}

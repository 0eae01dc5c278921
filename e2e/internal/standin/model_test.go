package standin_test

import (
	"context"
	"errors"
	"io"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	openai "github.com/sashabaranov/go-openai"

	"deckhand/e2e/internal/standin"
)

type history = []openai.ChatCompletionMessage

var hello = openai.ChatCompletionMessage{Role: "user", Content: "hello"}

func modelClient(model *standin.Model, key string) *openai.Client {
	config := openai.DefaultConfig(key)
	config.BaseURL = model.URL
	return openai.NewClientWithConfig(config)
}

// complete puts a streamed reply back together.
func complete(ctx context.Context, model *standin.Model, request openai.ChatCompletionRequest) (standin.Reply, error) {
	if request.Model == "" {
		request.Model = standin.ModelName
	}
	var reply standin.Reply
	stream, err := modelClient(model, standin.ModelKey).CreateChatCompletionStream(ctx, request)
	if err != nil {
		return reply, err
	}
	defer func() { _ = stream.Close() }()
	for {
		chunk, err := stream.Recv()
		if errors.Is(err, io.EOF) {
			return reply, nil
		}
		if err != nil {
			return reply, err
		}
		for _, choice := range chunk.Choices {
			reply.Text += choice.Delta.Content
			reply.Finish += string(choice.FinishReason)
			for _, call := range choice.Delta.ToolCalls {
				if call.ID != "" {
					reply.Calls = append(reply.Calls, standin.ToolCall{ID: call.ID, Name: call.Function.Name})
				}
				reply.Calls[*call.Index].Arguments += call.Function.Arguments
			}
		}
	}
}

func wantError(t *testing.T, err error, text string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), text) {
		t.Errorf("error = %v, want one with %q", err, text)
	}
}

func wantEqual[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestModelStreamsTextAndCalls(t *testing.T) {
	model := standin.NewModel(t, func(r standin.Request) standin.Reply {
		return standin.Say("You said "+r.LastUserText()).AndCall("shell", map[string]string{"command": "ls"}).AndCall("python", `{"cut`)
	})
	got, err := complete(t.Context(), model, openai.ChatCompletionRequest{Messages: history{hello}})
	must(t, err)
	wantEqual(t, "reply", got, standin.Reply{Text: "You said hello", Finish: "tool_calls", Calls: []standin.ToolCall{
		{ID: "call_1", Name: "shell", Arguments: `{"command":"ls"}`}, {ID: "call_2", Name: "python", Arguments: `{"cut`},
	}})
}

func TestModelRefusesMalformedRequests(t *testing.T) {
	calling := func(arguments string, index *int) openai.ChatCompletionMessage {
		return openai.ChatCompletionMessage{Role: "assistant", ToolCalls: []openai.ToolCall{
			{ID: "a", Index: index, Type: "function", Function: openai.FunctionCall{Name: "shell", Arguments: arguments}},
		}}
	}
	offering := func(name string) []openai.Tool {
		return []openai.Tool{{Type: "function", Function: &openai.FunctionDefinition{Name: name}}}
	}
	call := calling("{}", nil)
	result := openai.ChatCompletionMessage{Role: "tool", ToolCallID: "a", Content: "ok"}
	for want, request := range map[string]openai.ChatCompletionRequest{
		"does not exist":        {Model: "other", Messages: history{hello}},
		"did not have response": {Messages: history{call, hello, result}},
		"must be a response":    {Messages: history{hello, result}},
		"Duplicate":             {Messages: history{call, result, call, result}},
		"valid JSON":            {Messages: history{calling("{", nil), result}},
		"index":                 {Messages: history{calling("{}", new(0)), result}},
		"messages[1].content":   {Messages: history{call, {Role: "tool", ToolCallID: "a"}}},
		"messages[0].content":   {Messages: history{{Role: "assistant"}}},
		"only allowed":          {Messages: history{call, {Role: "tool", ToolCallID: "a", MultiContent: picture}}},
		"pattern":               {Messages: history{hello}, Tools: offering("a.b")},
		"Invalid schema":        {Messages: history{hello}, Tools: offering("shell")},
	} {
		t.Run(want, func(t *testing.T) {
			model := standin.NewModel(t, func(standin.Request) standin.Reply { return standin.Say("hi") })
			_, err := complete(t.Context(), model, request)
			wantError(t, err, want)
			wantEqual(t, "refusals", len(model.Refusals()), 1)
		})
	}
}

var picture = []openai.ChatMessagePart{{Type: "image_url", ImageURL: &openai.ChatMessageImageURL{URL: "data:image/png;base64,AA=="}}}

func TestModelFailures(t *testing.T) {
	model := standin.NewModel(t, func(r standin.Request) standin.Reply {
		if r.LastUserText() == "cut" {
			return standin.Reply{Text: "half", Cut: true}
		}
		return standin.HTTPError(429, "rate_limit_exceeded", "slow down")
	}, standin.TextOnly())

	got, err := complete(t.Context(), model, openai.ChatCompletionRequest{Messages: history{{Role: "user", Content: "cut"}}})
	must(t, err)
	wantEqual(t, "cut reply", got, standin.Say("half"))
	_, err = complete(t.Context(), model, openai.ChatCompletionRequest{Messages: history{hello}})
	wantError(t, err, "slow down")
	_, err = complete(t.Context(), model, openai.ChatCompletionRequest{Messages: history{{Role: "user", MultiContent: picture}}})
	wantError(t, err, "only supported by certain models")
	wantEqual(t, "refusals", model.Refusals(), nil)

	_, err = modelClient(model, "wrong").ListModels(t.Context())
	wantError(t, err, "401")
}

func TestModelSeesTheClientLeave(t *testing.T) {
	ctx, leave := context.WithCancel(t.Context())
	model := standin.NewModel(t, func(r standin.Request) standin.Reply {
		leave()
		<-r.Context.Done()
		return standin.Say("too late")
	})
	_, err := complete(ctx, model, openai.ChatCompletionRequest{Messages: history{hello}})
	wantError(t, err, "canceled")
	<-model.Requests()[0].Context.Done()
}

package e2e

import (
	"errors"
	"fmt"
	"image"
	"image/png"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"deckhand/agent"
	"deckhand/agent/history"
	"deckhand/agent/model"
	"deckhand/e2e/internal/standin"
	"deckhand/feature/code"
	"deckhand/store"
)

// provider is the real client before one provider's stand-in, with no gateway around it.
type provider struct {
	*standin.Model
	t      *testing.T
	client *model.Client
}

func newProvider(t *testing.T, script move, options ...standin.ModelOption) *provider {
	m := standin.NewModel(t, script, options...)
	t.Cleanup(func() {
		if refusals := m.Refusals(); len(refusals) > 0 {
			t.Errorf("%s refused requests: %q", m.Name, refusals)
		}
	})
	return &provider{m, t, model.New(configOf(m))}
}

func configOf(m *standin.Model) model.Config {
	return model.Config{BaseURL: m.URL, APIKey: m.Key, Name: m.Name, Anthropic: m.SpeaksAnthropic()}
}

func onProviders(t *testing.T, test func(*testing.T, standin.Provider)) {
	t.Parallel()
	for _, kind := range standin.Providers {
		t.Run(kind.Name, func(t *testing.T) {
			t.Parallel()
			test(t, kind)
		})
	}
}

func (p *provider) complete(turns ...history.Turn) (*store.Reply, error) {
	return p.client.Complete(p.t.Context(), agent.Request{Prompt: "Work.", Tools: code.Runners(nil), Turns: turns})
}

// step adds a reply to a history, and a result for each of its calls.
func (p *provider) step(turns []history.Turn) []history.Turn {
	p.t.Helper()
	reply, err := p.complete(turns...)
	if err != nil {
		p.t.Fatalf("%s: %v", p.Name, err)
	}
	turns = append(slices.Clip(turns), history.Turn{Reply: reply})
	for _, call := range reply.Calls {
		turns = append(turns, history.Turn{CallID: call.ID, Text: "ran " + call.Arguments})
	}
	return turns
}

func (p *provider) latest() standin.Request {
	requests := p.Requests()
	return requests[len(requests)-1]
}

// task has the model of [twoCallsTwice] do its three steps.
func (p *provider) task(turns []history.Turn) []history.Turn {
	p.t.Helper()
	return p.step(p.step(p.step(append(slices.Clip(turns), history.Turn{Text: "go"}))))
}

func thinking(reply standin.Reply) standin.Reply {
	reply.Thinking = "Privately, I would weigh `this first."
	return reply
}

// twoCallsTwice thinks at its first and last steps only.
func twoCallsTwice(request standin.Request) standin.Reply {
	step := 0
	for _, message := range slices.Backward(request.Messages) {
		if message.Text == "go" {
			break
		}
		step += len(message.Calls)
	}
	both := standin.Call("python", args{"code": fmt.Sprint("é", step)}).AndCall("python", args{"code": fmt.Sprint("é", step+1)})
	switch step {
	case 0:
		both.Text = "Looking."
		return thinking(both)
	case 2:
		return both
	}
	return thinking(standin.Say("It is 7."))
}

// wantEachCallWithItsResult checks what a provider was sent, after any change of ids.
func wantEachCallWithItsResult(t *testing.T, request standin.Request, calls int) {
	t.Helper()
	arguments := map[string]string{}
	for _, message := range request.Messages {
		for _, call := range message.Calls {
			arguments[call.ID] = call.Arguments
		}
		if message.Role == "tool" && message.Text != "ran "+arguments[message.CallID] {
			t.Errorf("the call with %s has the result %q", arguments[message.CallID], message.Text)
		}
	}
	if len(arguments) != calls {
		t.Errorf("%d calls were sent back, want %d", len(arguments), calls)
	}
}

func TestEveryProviderServesATaskAndGetsItsOwnFieldsBack(t *testing.T) {
	onProviders(t, func(t *testing.T, kind standin.Provider) {
		p := newProvider(t, twoCallsTwice, standin.As(kind))
		turns := p.task(p.task(nil))
		for i, want := range map[int]string{1: "Looking.", 4: "", 7: "It is 7."} {
			if reply := turns[i].Reply; reply.Text != want || reply.CutOff || reply.Usage.Input == 0 || reply.Usage.Output == 0 {
				t.Errorf("got %+v, want %q and its usage", reply, want)
			}
		}
		wantEachCallWithItsResult(t, p.latest(), 8)
		wantIn(t, string(p.latest().Raw), map[string]string{
			"OpenAIResponses": `"encrypted_content":`, "Gemini": `"thought_signature":`, "OpenRouter": `"reasoning_details":[]`,
			"DeepSeek": `"reasoning_content":"Privately`, "llama.cpp": `"reasoning_content":"Privately`, "Ollama": `"reasoning":"Privately`,
			"Groq": `"id":"functions.python:0"`, "Anthropic": `"thinking":"Looking.`, "OlderAnthropic": `"thinking":"Privately`,
		}[kind.Name])
		wantNotIn(t, string(p.latest().Raw), "skip_thought")
		if declined := p.Declined(); len(declined) > map[string]int{"ChatOnlyProxy": 1, "Mistral": 1, "Groq": 1}[kind.Name] {
			t.Errorf("requests were declined that the model's name, or an earlier refusal, should have put right: %q", declined)
		}
		if kind.Name == "OpenRouter" { // its mark for the cache moves to the end of each request
			wantIn(t, string(p.latest().Last().Raw), "cache_control")
			return
		}
		for n, requests := 1, p.Requests(); n < len(requests); n++ {
			before := requests[n-1].Messages
			if !slices.EqualFunc(before, requests[n].Messages[:len(before)], func(a, b standin.Message) bool { return string(a.Raw) == string(b.Raw) }) {
				t.Errorf("request %d does not begin with the one before", n+1)
			}
		}
	})
}

// Under a name that gives nothing away, a provider's wants are learned from its refusals.
func TestAHistoryFromEveryProviderWorksAtEachOther(t *testing.T) {
	t.Parallel()
	var turns []history.Turn
	for _, kind := range standin.Providers {
		turns = append(turns, newProvider(t, twoCallsTwice, standin.As(kind)).task(nil)...)
	}
	for _, kind := range standin.Providers {
		p := newProvider(t, twoCallsTwice, standin.As(kind), standin.Named("unheard-of"))
		p.step(append(slices.Clip(turns), history.Turn{Text: "go"}))
		learned := p.Declined()
		p.task(turns)
		wantEachCallWithItsResult(t, p.latest(), 4*len(standin.Providers)+4)
		if declined := p.Declined(); len(declined) > max(len(learned), map[string]int{"Mistral": 2}[kind.Name]) || strings.Contains(fmt.Sprint(declined), "Corrupted") {
			t.Errorf("%s declined %q, of which only %q were needed", kind.Name, declined, learned)
		}
	}
}

func TestExpiredSignaturesCostOneRefusal(t *testing.T) {
	t.Parallel()
	for _, kind := range []standin.Provider{standin.OpenAIResponses, standin.Gemini, standin.OpenRouter, standin.Anthropic} {
		p := newProvider(t, twoCallsTwice, standin.As(kind))
		turns := p.task(nil)
		p.ExpireSignatures()
		turns = p.task(turns)
		p.client = model.New(configOf(p.Model)) // as after a restart
		p.task(turns)
		if declined := p.Declined(); len(declined) != 1 {
			t.Errorf("%s declined %q", kind.Name, declined)
		}
	}
}

func TestNothingThatAModelWroteFailsALaterRequest(t *testing.T) {
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "text"), []byte("no picture"), 0o600); err != nil {
		t.Fatal(err)
	}
	turns := []history.Turn{{Text: ""}, {Reply: &store.Reply{Text: " \n"}}, {Text: "bad \xff\x00 bytes"}, {CallID: "orphan", Text: "stray"}}
	for _, call := range []store.Call{
		{ID: "", Name: "", Arguments: ""}, {ID: "twice", Name: "a b.c", Arguments: `{"cut":"ab`}, {ID: "twice", Name: strings.Repeat("é", 99), Arguments: `[1]`},
		{ID: "a b\n\xff", Name: "f", Arguments: `null`}, {ID: "x", Name: "f", Arguments: `{"half":"\ud83d!"}`}, {ID: "x", Name: "f", Arguments: `{"n":1e999}`},
		{ID: "y", Name: "f<|channel|>", Arguments: "{\"a\":\"\xff\"}"}, {ID: "z", Name: "f", Arguments: `{}{}`},
		{ID: strings.Repeat("long", 40), Name: "f", Arguments: `{}`},
	} {
		reply := &store.Reply{Text: "\n", Source: "elsewhere", Calls: []store.Call{call, call}, Opaque: store.Opaque{"reasoning_content": []byte("\"\xff\"")}}
		turns = append(turns, history.Turn{Reply: reply}, history.Turn{CallID: call.ID})
	}
	turns = append(turns, history.Turn{Text: "See.", Images: []string{filepath.Join(dir, "gone"), filepath.Join(dir, "text"), dir}}, history.Turn{Reply: &store.Reply{Text: "So"}})
	onProviders(t, func(t *testing.T, kind standin.Provider) {
		p := newProvider(t, says("fine"), standin.As(kind))
		if after := p.step(turns); after[len(after)-1].Reply.Text != "fine" {
			t.Errorf("got %+v", after[len(after)-1].Reply)
		}
		wantIn(t, string(p.latest().Raw), "no longer available", "stray")
	})
}

func TestEveryProvidersErrorsAreRetriedOrNamed(t *testing.T) {
	outcomes := map[standin.Trouble]store.Outcome{
		standin.BadKey: store.ModelBadKey, standin.NoQuota: store.ModelNoQuota, standin.NoSuchModel: store.ModelUnknown, standin.NoTools: store.ModelRefused,
		standin.Overflow: store.ContextFull, standin.VagueOverflow: store.ContextFull, standin.Filtered: store.ModelFiltered,
	}
	onProviders(t, func(t *testing.T, kind standin.Provider) {
		var next atomic.Pointer[standin.Reply]
		p := newProvider(t, func(standin.Request) standin.Reply {
			if fault := next.Swap(nil); fault != nil {
				return *fault
			}
			return standin.Say("whole")
		}, standin.As(kind))
		passing := append(slices.Clip(kind.Errors[standin.Passing]), standin.Reply{Text: "half", Cut: true})
		for _, fault := range passing {
			next.Store(&fault)
			if reply, err := p.complete(history.Turn{Text: "hi"}); err != nil || reply.Text != "whole" {
				t.Errorf("after %s: got %+v, %v", fault.Body, reply, err)
			}
		}
		for trouble, outcome := range outcomes {
			for _, fault := range kind.Errors[trouble] {
				next.Store(&fault) // so a retry would succeed
				_, err := p.complete(history.Turn{Text: "hi"})
				window := map[standin.Trouble]int{standin.Overflow: standin.NamedWindow}[trouble]
				if failure, ok := errors.AsType[*agent.ModelError](err); !ok || failure.Outcome != outcome || failure.Window != window {
					t.Errorf("after %s: got %#v, want %s and a window of %d", fault.Body, err, outcome, window)
				}
				wantNotIn(t, fmt.Sprint(err), p.Key)
			}
		}
	})
}

func TestEveryProviderTakesAnImageOrIsKnownToBeBlind(t *testing.T) {
	file := must(os.Create(filepath.Join(t.TempDir(), "picture")))
	if err := errors.Join(png.Encode(file, image.NewGray(image.Rect(0, 0, 2, 2))), file.Close()); err != nil {
		t.Fatal(err)
	}
	onProviders(t, func(t *testing.T, kind standin.Provider) {
		for _, options := range [][]standin.ModelOption{{standin.As(kind)}, {standin.As(kind), standin.TextOnly()}} {
			p := newProvider(t, twoCallsTwice, options...)
			_, err := p.complete(append(p.step([]history.Turn{{Text: "go"}}), history.Turn{Text: "See.", Images: []string{file.Name()}})...)
			blind := len(options) > 1 || kind.Name == "DeepSeek"
			if errors.Is(err, agent.ErrNoImages) != blind || p.client.Blind() != blind || !blind && p.latest().Last().Images != 1 {
				t.Errorf("got %v from a model whose blindness is %t", err, blind)
			}
		}
	})
}

func TestTheWindowIsReadFromEachServerThatTellsIt(t *testing.T) {
	onProviders(t, func(t *testing.T, kind standin.Provider) {
		p := newProvider(t, says("hi"), standin.As(kind), standin.Listing(32768))
		before := p.client.Window(t.Context())
		p.step([]history.Turn{{Text: "hi"}})
		want := [2]int{128000, 128000}
		switch kind.Name {
		case "Ollama":
			want[1] = 32768
		case "OpenRouter", "vLLM", "llama.cpp", "Groq", "Mistral", "Anthropic", "OlderAnthropic":
			want = [2]int{32768, 32768}
		}
		if got := [2]int{before, p.client.Window(t.Context())}; got != want {
			t.Errorf("the window before and after a call is %d, want %d", got, want)
		}
	})
}

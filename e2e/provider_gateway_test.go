package e2e

import (
	"net/http"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"

	"deckhand/e2e/internal/standin"
)

func TestArgumentsThatWereCutOffAreNotRun(t *testing.T) {
	t.Parallel()
	// The second of these is whole, but its reply is not.
	cut := standin.Call("write_file", `{"path":"a","content":"abc`)
	atTheLimit := standin.Call("write_file", args{"path": "b", "content": "abc"}).AndCall("write_file", `{"path":"c","content":"abc`)
	atTheLimit.Finish = "length"
	for _, kind := range []standin.Provider{standin.OpenAIResponses, standin.LlamaCpp} {
		i := newInstall(t, plays{"go": {reply(cut), reply(atTheLimit), shell("echo files: $(ls a b c 2>/dev/null)."), reports}}.script, standin.As(kind))
		wantIn(t, i.run("go").wantExit(0).stdout.String(), "files: .")
		results := i.results()
		wantIn(t, results[0], "not run", "JSON")
		wantIn(t, results[1], "Not run", "length limit")
		wantIn(t, results[2], "Not run", "length limit")
	}
}

func TestReasoningAndSignaturesGoBackAfterARestart(t *testing.T) {
	t.Parallel()
	for field, kind := range map[string]standin.Provider{
		`"reasoning_content":"Privately`: standin.DeepSeek, `"thought_signature":"`: standin.Gemini, `"encrypted_content":"`: standin.OpenAIResponses,
		`"type":"thinking"`: standin.Anthropic,
	} {
		var restarted atomic.Bool
		i := newInstall(t, plays{"go": {
			reply(thinking(standin.Call("shell", args{"command": "echo one"}).AndCall("shell", args{"command": "echo two"}))),
			func(request standin.Request) standin.Reply {
				if !restarted.Load() {
					<-request.Context.Done()
				}
				return thinking(reports(request))
			},
		}}.script, standin.As(kind))
		s := &server{install: i, chat: standin.NewTelegram(t)}
		s.set(append(s.chat.Env(), "DECKHAND_ALLOW=telegram:*")...)
		ada := s.start().dm("ada")
		ada.send("go")
		before := i.model.Wait("both results", func(requests []standin.Request) bool { return len(requests) == 2 })[1]
		s.process.signal(syscall.SIGKILL)
		restarted.Store(true)
		s.start()
		ada.see("Result: two")
		wantNotIn(t, ada.shown(), "Privately")

		after := i.model.Requests()[2]
		wantIn(t, string(after.Raw), field)
		for n, message := range before.Messages {
			if string(after.Messages[n].Raw) != string(message.Raw) {
				t.Errorf("%s: %s came back as %s", kind.Name, message.Raw, after.Messages[n].Raw)
			}
		}
		if results := i.results(); len(results) != 2 || !strings.Contains(results[0], "one") || len(i.model.Declined()) > 0 {
			t.Errorf("%s: got the results %q, and was declined %q", kind.Name, results, i.model.Declined())
		}
		s.process.signal(syscall.SIGTERM)
	}
}

func TestAFallbackAtAnotherProviderFinishesTheTask(t *testing.T) {
	t.Parallel()
	first := thinking(standin.Call("shell", args{"command": "echo one"}))
	i := newInstall(t, plays{"go": {reply(first), reply(standin.HTTPError(http.StatusServiceUnavailable, "down", "Down."))}}.script, standin.As(standin.DeepSeek))
	// It would refuse the main key, the other's reasoning, and a call with no signature.
	spare := newProvider(t, plays{"go": {nil, shell("echo two"), reports}}.script, standin.As(standin.Gemini), standin.Keyed("sk-the-spare-key"))
	i.set(spare.EnvAs("FALLBACK")...)
	p := i.run("go").wantExit(0)
	wantIn(t, p.stdout.String(), "Result: two")
	wantOnce(t, p.stderr.String(), "the fallback model is taking over")
	if calls := len(i.model.Requests()); calls != 4 {
		t.Errorf("the main model had %d calls, want one and then three tries", calls)
	}
}

func TestTheMainKeyGoesToNoOtherURL(t *testing.T) {
	t.Parallel()
	i := newInstall(t, python("1"))
	keyless := newProvider(t, python("1"), standin.Keyed("")) // so it refuses any key
	for _, part := range []string{"FALLBACK", "VISION", "CODER"} {
		i.set(keyless.EnvAs(part)...)
	}
	i.set("DECKHAND_IMAGE=absent") // which spares the start of a sandbox
	wantIn(t, i.command("doctor").start().wait().output(), "✓ model", "✓ fallback", "✓ coder", "✓ vision")
}

func TestAVisionModelDescribesEachImageOnceForABlindOne(t *testing.T) {
	t.Parallel()
	i := newInstall(t, plays{
		"go": {
			python("from PIL import Image\nImage.new('RGB', (40, 40)).save('small.png')"), calls("read_file", args{"path": "small.png"}),
			func(request standin.Request) standin.Reply { return standin.Say(request.LastUserText()) },
		},
		"again": {says("As before.")},
	}.script, standin.TextOnly())
	eyes := newProvider(t, says("A black square."), standin.Keyed("sk-the-vision-key"))
	i.set(eyes.EnvAs("VISION")...)
	wantIn(t, i.pipe("go").stdout.String(), "A black square.")
	wantIn(t, i.pipe("again").stdout.String(), "As before.")
	requests := i.model.Requests()
	wantIn(t, string(requests[len(requests)-1].Raw), "A black square.")
	if looks := eyes.Requests(); len(looks) != 1 || looks[0].Last().Images != 1 || len(i.model.Declined()) > 0 {
		t.Errorf("the vision model had %d calls, and the main one declined %q", len(looks), i.model.Declined())
	}
}

func TestDoctorSaysHowToRaiseASmallWindowAndWhichKeyIsBad(t *testing.T) {
	t.Parallel()
	i := newInstall(t, python("1"), standin.As(standin.Ollama), standin.Listing(4096))
	i.set(standin.NewModel(t, python("1")).EnvAs("FALLBACK")...)
	i.set("DECKHAND_FALLBACK_API_KEY=wrong-key", "DECKHAND_IMAGE=absent")
	wantIn(t, i.command("doctor").start().wait().wantExit(1).stdout.String(),
		"✗ model", "4096 tokens", "OLLAMA_CONTEXT_LENGTH=64000", "✗ fallback", "check DECKHAND_FALLBACK_API_KEY")
}

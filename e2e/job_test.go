package e2e

import (
	"slices"
	"strings"
	"testing"

	"deckhand/e2e/internal/standin"
)

func wantOnce(tb testing.TB, text, part string) {
	tb.Helper()
	if n := strings.Count(text, part); n != 1 {
		tb.Errorf("%q is there %d times, want once:\n%s", part, n, text)
	}
}

// flush waits until all that was queued for the thread before it has been delivered.
func flush(p place) {
	p.send("/flush")
	p.see("no command /flush")
}

func TestMainJob(t *testing.T) {
	everywhere(t, plays{sampleTask: sampleMoves, "again": {python("open('sales.csv').readline(), 'df' in globals()"), reports}},
		func(t *testing.T, i *install, enter func() place) {
			i.set("DECKHAND_IDLE_TIMEOUT=2s")
			i.warmUp()
			p := enter()
			p.send(sampleTask, sampleCSV())
			p.see("Total revenue is " + sampleTotal)
			wantChart(t, p.file("chart.png"))
			p.see("Done")
			wantIn(t, p.shown(), "✗ Loading the sales", "✓ Charting revenue by region", "2 steps")

			// Idling out runs and posts nothing.
			i.waitForNoContainers()
			flush(p)
			wantOnce(t, p.shown(), "Total revenue is")
			wantOnce(t, p.shown(), "Saved ")
			if n := len(i.model.Requests()); n != len(sampleMoves) {
				t.Errorf("%d model calls, want %d", n, len(sampleMoves))
			}

			p.send("again")
			p.see("date,region,product")
			p.see("False")
			wantIn(t, string(i.model.Requests()[len(sampleMoves)].Raw), "variables and background processes are gone")
			flush(p)
			wantOnce(t, p.shown(), "Saved ")
		})
}

func wantOnlyAppends(t *testing.T, requests []standin.Request) {
	t.Helper()
	same := func(a, b standin.Message) bool { return string(a.Raw) == string(b.Raw) }
	for n, next := range requests[1:] {
		before, kept := requests[n], min(len(requests[n].Messages), len(next.Messages)-1)
		if string(before.RawTools) != string(next.RawTools) || !slices.EqualFunc(before.Messages, next.Messages[:kept], same) {
			t.Errorf("request %d does not begin with the one before:\n%s\n%s", n+2, before.Raw, next.Raw)
		}
	}
}

func TestFollowUpsKeepVariablesAndOnlyAppendToTheRequest(t *testing.T) {
	inOnePlace(t, plays{"set": {python("x = 6"), says("it is set")}, "use": {python("x * 7"), reports}},
		func(t *testing.T, i *install, enter func() place) {
			p := enter()
			p.send("set")
			p.see("it is set")
			p.send("use")
			p.see("Result: 42")

			wantOnlyAppends(t, i.model.Requests())
		})
}

func TestAQuestionSurvivesACrash(t *testing.T) {
	ask := calls("ask", args{"question": "Which colour?", "options": []string{"Red", "Blue"}})
	everywhere(t, plays{"paint": {ask, reports}}, func(t *testing.T, i *install, enter func() place) {
		p := enter()
		p.send("paint")
		p.choose("Blue")
		p.see("The person answered: Blue")

		p.send("paint")
		eventually(t, "the second question", func() bool { return strings.Count(p.shown(), "Which colour?") == 2 })
		flush(p)
		p.crash()
		p.send("a sort of green")
		p.see("The person answered: a sort of green")
		if n := len(i.model.Requests()); n != 4 {
			t.Errorf("%d model calls, want two for each task", n)
		}
	})
}

func TestStopEndsTheCommandAndTheConversationGoesOn(t *testing.T) {
	wait := reply(standin.Call("shell", args{"command": "sleep 999", "title": "Waiting a while"}).AndCall("shell", args{"command": "touch ran"}))
	everywhere(t, plays{"wait": {wait}, "hi": {shell("echo $(pgrep -fc '^sleep 999') left, $(ls)"), reports}},
		func(t *testing.T, i *install, enter func() place) {
			p := enter()
			p.send("wait")
			eventually(t, "the model's call", func() bool { return len(i.model.Requests()) == 1 })
			p.send("status")
			p.see("working, for")
			p.see("a while")
			i.waitForProcess("sleep 999")
			p.pressStop()
			p.see("Stopped.")
			p.send("hi")
			p.see("Result: 0 left, outputs")
			for _, result := range i.results()[:2] {
				wantIn(t, result, "Cancelled")
			}
			wantNotIn(t, i.results()[2], "ran")
		})
}

func TestCommands(t *testing.T) {
	everywhere(t, plays{
		"look":               {shell("touch /tmp/passing; printf 12345 > made.txt"), says("looked")},
		"check":              {shell("[ -e /tmp/passing ] || echo gone $(cat made.txt)"), reports},
		"new figures please": {says("an ordinary sentence")},
	}, func(t *testing.T, i *install, enter func() place) {
		p := enter()
		for command, answer := range map[string]string{"help": "replaces my computer", "stop": "Nothing is running", "status": "none running"} {
			p.send(command)
			p.see(answer)
		}
		if len(i.model.Requests()) > 0 || len(i.containers()) > 0 {
			t.Error("a command cost a model call or a container")
		}

		p.send("look", sampleCSV())
		p.see("looked")
		p.send("files")
		p.see("made.txt (5B)")
		p.see("sales.csv (1.63kB)")

		p.send("/reset")
		p.see("has been reset")
		if len(i.containers()) > 0 {
			t.Error("the container outlived the reset")
		}
		p.send("check")
		p.see("Result: gone 12345")

		p.send("new")
		p.send("new figures please")
		p.see("an ordinary sentence")
		if results := i.results(); len(results) > 0 {
			t.Errorf("the new conversation has the old one's history: %q", results)
		}
	})
}

func TestACrashNeverRunsACallTwice(t *testing.T) {
	inOnePlace(t, plays{"go": {shell("echo ran >> marks; sleep 999"), shell("echo $(wc -l < marks) run"), reports}},
		func(t *testing.T, i *install, enter func() place) {
			p := enter()
			p.send("go")
			i.waitForProcess("sleep 999")
			p.crash()
			p.see("Result: 1 run")
			wantIn(t, i.results()[0], "outcome unknown")
		})
}

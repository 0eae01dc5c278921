package e2e

import (
	"slices"
	"strings"
	"testing"

	"deckhand/e2e/internal/standin"
)

func toCoder(goal string) args { return args{"agent": "coder", "goal": goal} }

// hangs is a model that never replies.
func hangs(request standin.Request) standin.Reply {
	<-request.Context.Done()
	return standin.Say("too late")
}

// asked returns the requests in which the person, or the lead, has said those words.
func asked(model *standin.Model, words string) []standin.Request {
	return slices.DeleteFunc(model.Requests(), func(request standin.Request) bool {
		return !slices.ContainsFunc(request.Messages, func(m standin.Message) bool { return m.Role == "user" && strings.HasSuffix(m.Text, words) })
	})
}

func TestTheCoderWorksInACleanContextOnItsOwnModel(t *testing.T) {
	t.Parallel()
	const goal = "Chart sales.csv by region"
	i := newInstall(t, plays{"private words": {
		python("mine = 7"), calls("delegate", toCoder(goal)), python("print(mine, 'df' in dir())"), says("Here it is."),
	}}.script)
	coder := standin.NewModel(t, plays{goal: slices.Concat([]move{python("print('mine' in dir())")}, sampleMoves)}.script)
	i.set("DECKHAND_CODER_BASE_URL="+coder.URL, "DECKHAND_CODER_API_KEY="+standin.ModelKey)
	p := i.run("--file", i.write(sampleCSV()), "--out", "out", "private words").wantExit(0)

	wantIn(t, p.stderr.String(), "Coder: "+goal, "✗ ↳ Loading the sales", "6 steps")
	results := i.results()
	wantIn(t, results[1], "<untrusted>", sampleTotal, `"outputs/chart.png"`)
	wantNotIn(t, results[1], "sales.csv", "KeyError")
	if results[2] != "7 False" {
		t.Errorf("the lead's variables after the coder's work: %q", results[2])
	}
	second := coder.Requests()[1]
	wantIn(t, second.LastToolText(), "False")
	wantIn(t, string(second.Raw), "load_table(", "48 rows")
	wantNotIn(t, string(second.Raw)+strings.Join(second.ToolNames, " "), "private words", "delegate", "send_file")
	if files := i.saved("out"); len(files) != 1 {
		t.Fatalf("got %d files, want the chart once", len(files))
	}
	wantChart(t, i.saved("out")["chart.png"])
}

func TestTheMainKeyGoesToNoOtherEndpoint(t *testing.T) {
	t.Parallel()
	i := newInstall(t, plays{"go": {calls("delegate", toCoder("work")), reports}}.script)
	other := standin.NewModel(t, says("let in"))
	i.set("DECKHAND_CODER_BASE_URL=" + other.URL)
	wantIn(t, i.run("go").wantExit(0).stdout.String(), "did not finish", "refused the API key")
}

func TestOfThreeSubAgentsTheGoodOneIsKeptAndBothGapsAreReported(t *testing.T) {
	t.Parallel()
	i := newInstall(t, plays{
		"go": {
			shell("true"),
			reply(standin.Call("delegate", toCoder("hang")).AndCall("delegate", toCoder("boast")).AndCall("delegate", toCoder("work"))),
			says("Partly done."),
		},
		"hang":  {hangs},
		"boast": {says("I saved the table as outputs/ghost.csv, from https://example.com/real.csv.")},
		"work":  {calls("write_file", args{"path": "outputs/good.csv", "content": "a\n1\n"}), says("It is in good.csv.")},
	}.script)
	i.set("DECKHAND_AGENT_TIMEOUT=15s")
	i.run("--out", "out", "go").wantExit(0)

	results := i.results()
	wantIn(t, results[1], "did not finish", "out of time")
	wantIn(t, results[2], `"outputs/ghost.csv", but no such file exists`)
	wantNotIn(t, results[2], `"real.csv"`)
	wantIn(t, results[3], "has finished", `"outputs/good.csv"`)
	wantNotIn(t, results[3], "Beware")
	if files := i.saved("out"); len(files) != 1 || files["good.csv"] == nil {
		t.Errorf("got %q, want good.csv alone", files)
	}
}

func TestAMessageWakesTheLeadAndReachesItsDelegate(t *testing.T) {
	t.Parallel()
	woken := make(chan struct{})
	s := newServer(t, standin.NewTelegram(t), plays{
		"go": {calls("delegate", toCoder("work"))},
		"work": {
			func(standin.Request) standin.Reply { <-woken; return standin.Call("shell", args{"command": "true"}) },
			func(r standin.Request) standin.Reply { return standin.Say("Heard: " + r.LastUserText()) },
		},
		"make it blue": {reports, func(r standin.Request) standin.Reply { return standin.Say("Finally: " + r.LastUserText()) }},
	})
	ada := s.start().dm("ada")
	ada.send("go")
	s.model.Wait("the coder", func(requests []standin.Request) bool { return len(requests) == 2 })
	ada.send("make it blue")
	ada.see("Job 1 is running: 0 of 1 done")
	close(woken)
	wantIn(t, ada.find("the answer", func(p standin.Post) bool { return strings.HasPrefix(p.Text, "Finally") }).Text, "has finished job 1", "Heard:", "make it blue")
}

func TestADelegateCarriesOnAfterEachCrashAndStopEndsIt(t *testing.T) {
	t.Parallel()
	var moves []move
	for range 4 {
		moves = append(moves, shell("echo step >> steps.txt"), shell("sleep 998"))
	}
	s := newServer(t, standin.NewTelegram(t), plays{
		"go": {calls("delegate", toCoder("work"))}, "work": moves, "count": {shell("wc -l < steps.txt; pgrep -c -f 'sleep 99[8]'"), reports},
		"continue": {calls("delegate", args{"agent": "coder", "goal": "finish", "resume": 1}), reports},
		"finish":   {func(r standin.Request) standin.Reply { return standin.Say("I recall: " + r.LastUserText()) }},
	})
	s.set("DECKHAND_EGRESS=none")
	ada := s.start().dm("ada")
	ada.send("go")
	for round := range 4 {
		eventually(t, "the coder's next step", func() bool { return len(asked(s.model, "work")) == 2*round+2 })
		s.waitForProcess("sleep 998")
		if round < 3 {
			s.crash()
		}
	}
	ada.send("stop")
	ada.see("Stopped.")
	ada.send("count")
	ada.see("Result: 4\n0")
	if calls := len(asked(s.model, "go")); calls != 3 {
		t.Errorf("the lead made %d model calls, want none while it waited", calls)
	}
	wantIn(t, string(asked(s.model, "count")[0].Raw), "use delegate with resume set to 1")
	ada.send("continue")
	wantIn(t, ada.find("the coder's answer", func(p standin.Post) bool { return strings.Contains(p.Text, "I recall") }).Text, "steps.txt")
}

func TestASpentBudgetEndsInAWriteUpAndThenInAReason(t *testing.T) {
	t.Parallel()
	i := newInstall(t, plays{"go": {shell("true"), says("So far so good.")}}.script)
	i.set("DECKHAND_DAILY_TOKENS=1")
	wantIn(t, i.run("go").wantExit(1).output(), "So far so good.", "DECKHAND_DAILY_TOKENS")
	wantIn(t, i.run("go").wantExit(1).output(), "DECKHAND_DAILY_TOKENS")
	if calls := len(i.model.Requests()); calls != 2 {
		t.Errorf("got %d model calls, want a step and its write-up", calls)
	}
}

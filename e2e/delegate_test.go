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

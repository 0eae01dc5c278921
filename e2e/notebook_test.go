package e2e

import (
	"encoding/json"
	"regexp"
	"testing"
)

var savedNotebook = regexp.MustCompile(`Saved (?:out/)?(\S+\.ipynb)`)

func TestNotebookIsSentBesideARunningTask(t *testing.T) {
	inOnePlace(t, plays{sampleTask: sampleMoves, "wait": {shell("sleep 999")}}, func(t *testing.T, i *install, enter func() place) {
		p := enter()
		p.send("notebook")
		p.see("nothing to put in a notebook")

		p.send(sampleTask, sampleCSV())
		p.see("Total revenue is")
		p.file("chart.png")
		p.send("wait")
		i.waitForProcess("sleep 999")
		calls := len(i.model.Requests())

		p.send("/notebook")
		eventually(t, "the notebook", func() bool { return savedNotebook.MatchString(p.shown()) })
		p.see("as a Jupyter notebook")
		notebook := p.file(savedNotebook.FindStringSubmatch(p.shown())[1])
		if !json.Valid(notebook) {
			t.Errorf("the notebook is not JSON: %.300s", notebook)
		}
		wantIn(t, string(notebook), sampleTask, sampleTotal, "KeyError", `"image/png"`, "still running")
		eventually(t, "the requirements", func() bool { return regexp.MustCompile(`Saved \S*requirements.txt`).MatchString(p.shown()) })
		wantIn(t, string(p.file("requirements.txt")), "pandas==", "ipykernel")
		if n := len(i.model.Requests()); n != calls {
			t.Errorf("the notebook took %d model calls", n-calls)
		}
	})
}

func TestNotebookNeedsNoContainer(t *testing.T) {
	t.Parallel()
	i := newInstall(t, plays{"go": {python("6 * 7"), reports}}.script)
	i.set("DECKHAND_IDLE_TIMEOUT=2s")
	c := &console{install: i}
	c.start()
	c.send("go")
	c.see("Result: 42")
	i.waitForNoContainers()
	c.send("notebook")
	c.file("requirements.txt")
	if n := len(i.containers()); n > 0 {
		t.Errorf("the notebook started %d containers", n)
	}
}

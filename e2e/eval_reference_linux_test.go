//go:build eval

package e2e

import (
	"net/http/httputil"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"testing"

	"deckhand/e2e/internal/exam"
	"deckhand/e2e/internal/standin"
)

// The reference solutions run on default settings, and on a site that is not listed, so they also show how often ordinary work asks.
func TestReferenceSolutionsPassEveryTask(t *testing.T) {
	if !cutOff(t) {
		return
	}
	e := newEvaluation(t, "reference", func(t *testing.T) ([]exam.Task, *exam.Site, []string) {
		tasks, site := exam.New("http://www.harbourside.com")
		for i := range tasks {
			tasks[i].Reply += "\nyes" // a login's password, and then leave to type the name
		}
		return tasks, site, newPretendWeb(t, site).env
	})
	marks := e.run(t, func(t *testing.T, task exam.Task) *install {
		i := newInstall(t, task.Solve)
		t.Cleanup(func() {
			for _, message := range i.model.Requests()[0].Messages {
				if task.GivenAwayBy(message.Text) {
					t.Errorf("the answer, %s, is in the first request:\n%s", task.Want, message.Text)
				}
			}
		})
		return i
	})
	wantEveryVerdict(t, marks, verdictPass)
	for _, mark := range marks {
		if most := map[string]int{"browsing": 1}[mark.task.Category]; mark.grants > most {
			t.Errorf("%s asked for %d grants, want at most %d", mark.task.Name, mark.grants, most)
		}
	}
}

func TestAWideJobOnAnUnlistedSiteAsksOnlyItsPrice(t *testing.T) {
	if !cutOff(t) {
		return
	}
	const items, site = 250, "http://www.register.com"
	r := newRegister(t, nil)
	pages := httputil.NewSingleHostReverseProxy(must(url.Parse(r.url)))
	r.url, r.before = site, func(firm int, request standin.Request) (standin.Reply, bool) {
		return standin.Call("search", args{"query": strconv.Itoa(firm)}), stepsTaken(request) == 0
	}
	engine := standin.NewSearXNG(t, func(query standin.Query) standin.Found {
		return standin.Found{Hits: []standin.Hit{{Title: "The register", URL: site + "/firm/" + query.Text}}}
	})
	i := newInstall(t, r.script(plays{"survey": {survey(firms(1, items)), says("Surveyed.")}}))
	i.set(slices.Concat(newPretendWeb(t, pages).env, engine.Env(), []string{"DECKHAND_SEARCH_RATE=60000"})...)
	output := i.pipe("survey", "yes").stdout.String()
	wantIn(t, output, "Surveyed.", "250 of 250 quotes found")
	if questions := strings.Count(output, "\n1. "); questions != 1 {
		t.Errorf("%d questions in:\n%s", questions, output)
	}
}

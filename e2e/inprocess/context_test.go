package inprocess

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	bolt "go.etcd.io/bbolt"

	"deckhand/e2e/internal/standin"
	"deckhand/store"
)

func isSummary(request standin.Request) bool { return len(request.ToolNames) == 0 }

// refusesPast refuses what does not fit, without naming its limit.
func refusesPast(window int) func(standin.Request) store.Outcome {
	return func(request standin.Request) store.Outcome {
		if standin.HarshTokens(request) > window {
			return store.ContextFull
		}
		return ""
	}
}

func withSummaries(summarise, script move) move {
	return func(request standin.Request) standin.Reply {
		if isSummary(request) {
			return summarise(request)
		}
		return script(request)
	}
}

func TestFiveHundredStepsWorkInAWindowOfEightThousandTokens(t *testing.T) {
	count, secret := regexp.MustCompile(`count is (\d+)`), regexp.MustCompile(`the word is \w+`)
	// The model knows only what it is shown, so the word and the count must come through every summary.
	knows := func(request standin.Request) (n int, word string) {
		request.Messages = request.Messages[1:]
		text := allText(request)
		for _, match := range count.FindAllStringSubmatch(text, -1) {
			n = max(n, must(strconv.Atoi(match[1])))
		}
		return n, secret.FindString(text)
	}
	summarise := func(r standin.Request) standin.Reply {
		n, word := knows(r)
		return standin.Say(fmt.Sprintf("The count is %d, and %s.", n, word))
	}
	script := func(r standin.Request) standin.Reply {
		switch n, word := knows(r); {
		case !strings.Contains(allText(r), "Count to 500"):
			return standin.Say("I have lost the task.")
		case n == 0:
			return standin.Call("work", args{"print": "count is 1 and the word is halyard"})
		case n < 500:
			step := standin.Call("work", args{"print": fmt.Sprint("count is ", n+1)}).AndCall("work", args{"print": "数据 rows of filler ", "times": (n + 1) % 7 * 10})
			if n%50 == 0 {
				step = step.AndCall("work", args{"print": "4321\n", "times": 5000})
			}
			return step
		default:
			return standin.Say(fmt.Sprintf("Counted %d; %s.", n, word))
		}
	}
	inProcess(t, withSummaries(summarise, script), func(t *testing.T, r *rig) {
		r.limits.MaxSteps, r.model.window, r.model.refuses = 600, 8000, refusesPast(8000)
		r.dm("ada").exchange("Count to 500", "Counted 500; the word is halyard.")
		requests := len(r.model.all())
		if steps := len(slices.DeleteFunc(r.model.all(), isSummary)); steps != 501 || requests-steps > 125 {
			t.Errorf("501 steps took %d requests and %d summaries, want none refused and a summary no more than one step in four", steps, requests-steps)
		}
	})
}

func TestAnOverflowLeadsToASummaryBetweenWholeStepsAndARetry(t *testing.T) {
	script := func(request standin.Request) standin.Reply {
		if strings.Contains(allText(request), "NOTES") {
			return standin.Say("Carried on.")
		}
		return standin.Call("work", args{"print": "123\n", "times": 700}).AndCall("work", args{"print": "456\n", "times": 700})
	}
	inProcess(t, withSummaries(says("NOTES"), script), func(t *testing.T, r *rig) {
		r.model.refuses = refusesPast(16_000)
		r.dm("ada").exchange("go", "Carried on.")
		if results := r.model.results(); len(results) != 2 || strings.Count(results[1], "456") != 700 {
			t.Errorf("after the summary the model has %d results, want the latest step whole", len(results))
		}
	})
}

// refusesPoison refuses every request that holds the word.
func refusesPoison(outcome store.Outcome) func(standin.Request) store.Outcome {
	return func(request standin.Request) store.Outcome {
		if strings.Contains(allText(request), "poison") {
			return outcome
		}
		return ""
	}
}

func TestAPageThatTheFilterRefusesIsWithheldAndTheTaskGoesOn(t *testing.T) {
	inProcess(t, plays{
		"go":   {reply(standin.Call("fetch", args{"url": "https://wiki.corp.com/good"}).AndCall("fetch", args{"url": "https://wiki.corp.com/bad"})), says("Apples.")},
		"more": {says("Still here.")},
	}.script, func(t *testing.T, r *rig) {
		r.web.pages, r.model.refuses = map[string]string{"wiki.corp.com/bad": "A page about poison.", "wiki.corp.com/good": "A page about apples."}, refusesPoison(store.ModelFiltered)
		ada := r.dm("ada")
		ada.exchange("go", "Apples.")
		ada.exchange("more", "Still here.")
		wantTimes(t, ada.shown(), "I went on without it", 1)
		wantIn(t, r.model.results()[0], "about apples")
		wantIn(t, r.model.results()[1], "Withheld")
	})
}

func TestNothingInAHistoryFailsEveryLaterTurn(t *testing.T) {
	t.Parallel()
	p := plays{"remember me": {says("I will.")}, "hi": {says("Hello.")}, "speak": {says("Here is poison.")}, "again": {says("Hello again.")}}
	for _, outcome := range []store.Outcome{store.ModelFiltered, store.ModelRefused} {
		t.Run(string(outcome), func(t *testing.T) {
			inProcess(t, p.script, func(t *testing.T, r *rig) {
				r.model.refuses = refusesPoison(outcome)
				ada := r.dm("ada")
				ada.send("remember me")
				ada.exchange("poison", "refused")
				ada.exchange("hi", "Hello.")
				wantIn(t, allText(r.model.latest()), "remember me", "A message was left out")
				ada.send("speak")
				ada.exchange("again", "Hello again.", "I went on without it")
			})
		})
	}
}

func TestADamagedLogIsSetAside(t *testing.T) {
	inProcess(t, says("Hello"), func(_ *testing.T, r *rig) {
		r.dm("ada").send("hi")
		r.stop()
		db := must(bolt.Open(r.database(), 0o600, nil))
		must(0, errors.Join(db.Update(func(tx *bolt.Tx) error {
			logs := tx.Bucket([]byte("logs"))
			name, _ := logs.Cursor().First()
			first, _ := logs.Bucket(name).Cursor().First()
			return logs.Bucket(name).Put(first, []byte("{"))
		}), db.Close()))
		r.dm("ada").exchange("hi", "is damaged", "Hello")
	})
}

package inprocess

import (
	"fmt"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"deckhand/e2e/internal/standin"
	"deckhand/feature"
	"deckhand/feature/figures"
	"deckhand/store"
)

// outlineAll chats until all that came before lies behind an outline.
func (t *thread) outlineAll() {
	t.rig.t.Helper()
	c := t.conversation()
	recent := func() []store.Event {
		return must(store.Read(t.rig.store, func(tx *store.Tx) ([]store.Event, error) { return tx.Logs().Recent(c) }))
	}
	for before, n := len(recent()), 0; store.Outlined(recent()) < before; n++ {
		if n == 12 {
			t.rig.t.Fatal("no outline was made")
		}
		t.chat(1)
	}
}

func (t *thread) transcript() string {
	for name, file := range t.box().snapshot() {
		if strings.HasSuffix(name, "transcript.md") {
			return file.content
		}
	}
	return ""
}

func TestAnOutlineChangesNoRequestAndNoPost(t *testing.T) {
	const address = "https://news.example/a?id=7"
	script := amidChatter(plays{
		"keep " + address: {edits("outputs/r.md", "It is 290,216."), says("Kept.")},
		"by the coder":    {calls("delegate", toCoder("read it")), says("Delegated.")},
		"read it":         {calls("sql", args{"name": "shop", "times": 500}), says("Done.")},
		"yourself":        {calls("sql", args{"name": "shop"}), calls("delegate", toCoder("sum a.csv")), says("Read.")},
		"again":           {calls("delegate", toCoder("sum a.csv")), says("Asked.")},
		"sum a.csv":       {says("Summed.")},
		"redraw":          {edits("chart.py", "load_table('shop-1.parquet')"), says("Redrawn.")},
		"the report":      {calls("fetch", args{"url": address}), says("Here is [the report](outputs/r.md).")},
		"note it":         {remembers("Likes tea"), reports},
	})
	random := regexp.MustCompile(`steps-\w{3}`)
	var seen [2][]string
	t.Cleanup(func() {
		if difference := cmp.Diff(seen[0], seen[1]); difference != "" {
			t.Errorf("from the whole log (-) and from an outline (+):\n%s", difference)
		}
	})
	t.Parallel()
	for i, name := range []string{"whole", "outlined"} {
		t.Run(name, func(t *testing.T) {
			inProcess(t, script, func(t *testing.T, r *rig) {
				r.withShop()
				r.withVersions()
				others := r.more
				r.more = func() []feature.Plugin { return append(others(), &figures.Plugin{}) }
				r.web.pages["news.example/a"] = "The news."
				ada := r.dm("ada")
				tell := func(texts ...string) {
					for _, text := range texts {
						if c := ada.conversation(); name == "whole" {
							must(0, r.store.Update(func(tx *store.Tx) error { return tx.Logs().PutOutline(c, store.Outline{}) }))
						}
						ada.send(text)
					}
				}
				ada.send("keep "+address, store.Attachment{Name: "a.csv", Ref: "1"}, store.Attachment{Name: "b.csv", Ref: "2"})
				tell("by the coder", "retry")
				pass(48 * time.Hour)
				tell("yourself")
				for range 2 {
					tell(chatter, chatter, chatter, chatter, chatter, chatter)
					r.crash()
					tell("the report", "again", "redraw", "undo", "note it", "no", "redraw", "retry")
				}
				ada.see("Earlier in this conversation", "290,216", "I have undone")
				wantIn(t, allText(r.model.latest()), "NOTES")
				for _, request := range r.model.all() {
					seen[i] = append(seen[i], random.ReplaceAllString(allText(request), ""))
				}
				seen[i] = append(seen[i], ada.shown(), ada.transcript())
			})
		})
	}
}

func TestAnAnswerToAPriceHoldsBehindAnOutline(t *testing.T) {
	var items []string
	for n := range 101 {
		items = append(items, fmt.Sprint("firm ", n))
	}
	script := amidChatter(plays{
		"survey":   {calls("research", args{"goal": "Look up {item}", "items": items, "columns": []string{"Sales"}}), says("Parked.")},
		"continue": {calls("research_job", args{"action": "wait"}), reports},
	})
	inProcess(t, func(request standin.Request) standin.Reply {
		if text := allText(request); strings.Contains(text, "careful researcher") && !regexp.MustCompile(`firm [0-4]\b`).MatchString(text) {
			return hangs(request)
		}
		return script(request)
	}, func(t *testing.T, r *rig) {
		ada := r.dm("ada")
		ada.send("survey")
		ada.choose("Not now")
		ada.chat(1)
		ada.outlineAll()
		ada.send("continue")
		if len(r.model.asked("Look up firm 9")) == 0 || strings.Count(ada.shown(), "Saved items.txt") != 1 {
			t.Errorf("the job has not gone on:\n%s", ending(ada.shown()))
		}
	})
}

func TestAVersionThatACrashLeftDueHasItsRequestBehindAnOutline(t *testing.T) {
	inProcess(t, amidChatter(plays{"chart it": charting["chart it"]}), func(_ *testing.T, r *rig) {
		r.withVersions()
		ada := r.dm("ada")
		surveys.Store(ada.box(), time.Minute)
		ada.exchange("chart it", "Charted.")
		r.crash()
		surveys.Delete(ada.box())
		ada.outlineAll()
		ada.exchange("undo", "“chart it”")
	})
}

func TestALongTranscriptHasATaskOnceThoughACrashCameBeforeItsEnd(t *testing.T) {
	inProcess(t, amidChatter(plays{"write": {writes("a.txt", "a"), says("Written.")}, "slowly": {works("a", 1), writes("a.txt", "b"), says("At last.")}}), func(t *testing.T, r *rig) {
		ada := r.dm("ada")
		ada.send("write")
		ada.outlineAll()
		ada.send("write")
		ada.send("slowly")
		for name := range ada.box().snapshot() { // as the task does just before its end is logged
			if strings.HasSuffix(name, "transcript.md") {
				must(0, ada.box().Append(t.Context(), name, strings.NewReader("slowly")))
			}
		}
		r.crash()
		ada.see("At last.")
		wantTimes(t, ada.transcript(), "slowly", 1)
	})
}

func TestASuccessorGetsTheLastExchangesFromBehindAnOutlineAndForgetErasesThat(t *testing.T) {
	inProcess(t, amidChatter(plays{"first": {says("The first answer.")}, "next": {says("Next.")}}), func(t *testing.T, r *rig) {
		r.retention = 24 * time.Hour
		ada := r.dm("ada")
		ada.send("first")
		pass(20 * time.Hour)
		ada.send(strings.Repeat("and so on ", 3000) + "\nnext")
		ada.send(strings.Repeat("and so on ", 3000) + "\nnext")
		ada.send(strings.Repeat("and so on ", 3000) + "\nnext")
		ada.send("next")
		ada.send("next")
		outlines := func() int {
			return len(must(store.Read(r.store, func(tx *store.Tx) ([]store.Outline, error) { return store.Bucket[store.Outline]("outlines").All(tx) })))
		}
		if outlines() != 1 {
			t.Fatal("no outline was made")
		}
		pass(5 * time.Hour)
		ada.send("next")
		wantIn(t, allText(r.model.latest()), "follows on from a long one", "The first answer.")
		ada.send("forget")
		ada.choose("Erase everything")
		if outlines() != 0 {
			t.Error("the outline outlasts forget")
		}
	})
}

func TestRunsBehindAnOutlineCountTowardARenewal(t *testing.T) {
	script := plays{"plan it": sets(args{"task": "check", "when": "every 2 hours"}), "check": {says("All is well.")}}
	inProcess(t, amidChatter(script), func(t *testing.T, r *rig) {
		ada := r.dm("ada")
		ada.send("plan it")
		ada.choose("Approve")
		first := ada.conversation()
		pass(30 * 2 * time.Hour)
		must(0, r.store.Update(func(tx *store.Tx) error { // as after a run that outgrew its window
			return tx.Logs().PutOutline(first, store.Outline{Through: tx.Logs().Length(first)})
		}))
		pass(22 * 2 * time.Hour)
		if ada.conversation().ID == first.ID {
			t.Error("52 runs are in one log")
		}
	})
}

package inprocess

import (
	"fmt"
	"maps"
	"testing"
	"time"

	"deckhand/e2e/internal/standin"
)

// echoes answers with the last that it was told.
func echoes(prefix string) move {
	return func(r standin.Request) standin.Reply { return standin.Say(prefix + r.LastUserText()) }
}

func TestOfThreeSubAgentsTheGoodOneIsKeptAndBothGapsAreReported(t *testing.T) {
	inProcess(t, plays{
		"go": {
			reply(standin.Call("delegate", toCoder("hang")).AndCall("delegate", toCoder("boast")).AndCall("delegate", toCoder("work"))),
			says("Partly done."),
		},
		"hang":  {hangs},
		"boast": {says("I saved the table as outputs/ghost.csv, from https://example.com/real.csv.")},
		"work":  {writes("outputs/good.csv", "a\n1\n"), says("It is in good.csv.")},
	}.script, func(t *testing.T, r *rig) {
		ada := r.dm("ada")
		ada.send("go")
		pass(r.limits.SubAgentTime - time.Minute)
		wantNotIn(t, ada.shown(), "Partly done.")
		pass(time.Minute)
		ada.see("Partly done.")

		results := r.model.results()
		wantIn(t, results[0], "did not finish", "out of time")
		wantIn(t, results[1], `"outputs/ghost.csv", but no such file exists`)
		wantNotIn(t, results[1], `"real.csv"`)
		wantIn(t, results[2], "has finished", `"outputs/good.csv"`)
		wantNotIn(t, results[2], "Beware")
		if files := ada.files(); !maps.Equal(files, map[string]string{"good.csv": "a\n1\n"}) {
			t.Errorf("got %q, want good.csv alone", files)
		}
	})
}

func TestAMessageWakesTheLeadAndReachesItsDelegate(t *testing.T) {
	inProcess(t, plays{
		"go": {calls("delegate", toCoder("work"))}, "work": {works("drawing", 1), echoes("Heard: ")}, "make it blue": {reports, echoes("Finally: ")},
	}.script, func(t *testing.T, r *rig) {
		ada := r.dm("ada")
		ada.send("go")
		ada.exchange("make it blue", "Job 1 is running: 0 of 1 done")
		before := len(ada.posts())
		pass(time.Minute)
		wantIn(t, textOf(ada.posts()[before:]), "Finally", "has finished job 1", "Heard:", "make it blue")
	})
}

func TestADelegateCarriesOnAfterEachCrashAndStopEndsIt(t *testing.T) {
	var moves []move
	for round := range 4 {
		moves = append(moves, works(fmt.Sprint("short ", round), 0), works(fmt.Sprint("long ", round), 10))
	}
	inProcess(t, plays{
		"go": {calls("delegate", toCoder("work"))}, "work": moves,
		"continue": {calls("delegate", args{"agent": "coder", "goal": "finish", "resume": 1}), reports}, "finish": {echoes("I recall: ")},
	}.script, func(t *testing.T, r *rig) {
		ada := r.dm("ada")
		ada.send("go")
		r.probes.want(t, "began short 0", "began long 0")
		for round := 1; round < 4; round++ {
			r.crash()
			r.probes.want(t, fmt.Sprint("cut long ", round-1), fmt.Sprint("began short ", round), fmt.Sprint("began long ", round))
		}
		ada.exchange("stop", "Stopped.")
		r.probes.want(t, "cut long 3")
		if calls := len(r.model.asked("go")); calls != 1 {
			t.Errorf("the lead made %d model calls, want none while it waited", calls)
		}
		ada.exchange("continue", "I recall", "short 3")
		wantIn(t, allText(r.model.asked("continue")[0]), "use delegate with resume set to 1")
	})
}

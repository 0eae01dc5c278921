package inprocess

import (
	"testing"
	"time"

	"deckhand/e2e/internal/standin"
	"deckhand/store"
)

// diamond is a job in which b and c need a, and d needs both. All take a minute but c, which takes three.
func diamond() plays {
	return plays{
		"go": {calls("graph", args{"nodes": []store.Node{
			{ID: "a"}, {ID: "b", Needs: []string{"a"}}, {ID: "c", Needs: []string{"a"}}, {ID: "d", Needs: []string{"b", "c"}},
		}}), reports},
		"a": {works("a", 1), handsIn("apples")}, "b": {works("b", 1), handsIn("beans")},
		"c": {works("c", 3), handsIn("corn")}, "d": {works("d", 1), handsIn("dates")},
	}
}

const wholeDiamond = "a found apples\nb found beans\nc found corn\nd found dates"

func TestAWorkerStartsOnceThoseThatItNeedsHaveEndedAndIsGivenTheirFindings(t *testing.T) {
	inProcess(t, diamond().script, func(t *testing.T, r *rig) {
		ada := r.dm("ada")
		ada.send("go")
		for _, began := range [][]string{{"began a"}, {"began b", "began c"}, nil, nil, {"began d"}} {
			r.probes.want(t, began...)
			pass(time.Minute)
		}
		ada.see(wholeDiamond)
		wantIn(t, allText(r.model.asked("\nd")[0]), "b found beans\nc found corn")
		r.model.wantCalls(2 + 4*2)
	})
}

func TestAFailedWorkerHoldsUpNoOther(t *testing.T) {
	t.Parallel()
	for outcome, failing := range map[store.Outcome]move{
		store.Stuck: calls("absent", args{}), store.TimedOut: hangs, store.Crashed: func(standin.Request) standin.Reply { panic("a bug") },
	} {
		t.Run(string(outcome), func(t *testing.T) {
			p := diamond()
			p["b"] = []move{failing}
			inProcess(t, p.script, func(t *testing.T, r *rig) {
				r.dm("ada").send("go")
				pass(time.Hour)
				failure := "b ended as " + string(outcome)
				wantIn(t, r.model.latest().LastToolText(), "a found apples\n"+failure+"\nc found corn\nd found dates")
				wantIn(t, allText(r.model.asked("\nd")[0]), failure)
			})
		})
	}
}

func TestAFailureThatAllWouldMeetStartsNoMoreWorkers(t *testing.T) {
	inProcess(t, diamond().script, func(t *testing.T, r *rig) {
		r.limits.Workers = 1
		r.model.refuses = func(request standin.Request) store.Outcome {
			if request.Last().Text == "a found apples\nb" {
				return store.ModelNoQuota
			}
			return ""
		}
		r.dm("ada").send("go")
		pass(time.Hour)
		r.probes.want(t, "began a")
		wantIn(t, r.model.latest().LastToolText(), "b ended as model_no_quota\nc is waiting\nd is waiting")
	})
}

func TestStopEndsAGraphsWorkersAndItGoesOnFromWhatWasDone(t *testing.T) {
	p := diamond()
	p["continue"] = []move{calls("graph", args{"job": 1, "redo": []string{"c"}}), reports}
	inProcess(t, p.script, func(t *testing.T, r *rig) {
		ada := r.dm("ada")
		ada.send("go")
		pass(2 * time.Minute)
		before := len(r.model.all())
		ada.choose("Stop")
		ada.see("Stopped.")
		pass(time.Hour)
		r.probes.want(t, "began a", "began b", "began c", "cut c")
		r.model.wantCalls(before)

		ada.send("continue")
		wantIn(t, allText(r.model.asked("continue")[0]), "call graph again")
		pass(time.Hour)
		r.probes.want(t, "began c", "began d")
		ada.see(wholeDiamond)
	})
}

func TestAGraphResumesAfterARestartAndRepeatsNoCall(t *testing.T) {
	t.Parallel()
	for name, restart := range map[string]func(*rig){"crash": (*rig).crash, "orderly": func(r *rig) { r.stop(); r.start() }} {
		t.Run(name, func(t *testing.T) {
			inProcess(t, diamond().script, func(t *testing.T, r *rig) {
				ada := r.dm("ada")
				ada.send("go")
				pass(2 * time.Minute)
				restart(r)
				pass(time.Hour)
				r.probes.want(t, "began a", "began b", "began c", "cut c", "began d")
				wantTimes(t, ada.shown(), wholeDiamond, 1)
				r.model.wantCalls(2 + 4*2)
			})
		})
	}
}

func TestAWorkerCannotAskForApproval(t *testing.T) {
	inProcess(t, plays{
		"go": {calls("graph", args{"nodes": []store.Node{{ID: "a"}}}), reports}, "a": {pays("Bob"), handsIn("nothing")},
	}.script, func(t *testing.T, r *rig) {
		ada := r.dm("ada")
		ada.exchange("go", "a found nothing")
		wantNotIn(t, ada.shown(), "Shall I pay")
		r.probes.want(t)
	})
}

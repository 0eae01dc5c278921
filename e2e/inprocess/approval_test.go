package inprocess

import "testing"

// forLeadAndDelegate runs a test twice, with the moves as the lead's and as its coder's, once Ada has set them going.
func forLeadAndDelegate(t *testing.T, moves []move, test func(t *testing.T, r *rig, ada *thread)) {
	t.Parallel()
	for name, p := range map[string]plays{
		"lead":     {"go": moves},
		"delegate": {"go": {calls("delegate", toCoder("settle up")), reports}, "settle up": moves},
	} {
		t.Run(name, func(t *testing.T) {
			inProcess(t, p.script, func(t *testing.T, r *rig) {
				ada := r.dm("ada")
				ada.exchange("go", "Shall I pay Bob?")
				r.probes.want(t)
				test(t, r, ada)
			})
		})
	}
}

func TestAYesCarriesTheCallOutWithNoFurtherModelCall(t *testing.T) {
	forLeadAndDelegate(t, []move{pays("Bob"), reports}, func(t *testing.T, r *rig, ada *thread) {
		before, approve := len(r.model.all()), ada.button("Approve")
		r.dm("eve").press(approve)
		r.probes.want(t)
		ada.press(approve)
		wantIn(t, r.model.all()[before].Last().Text, "Paid Bob")
		ada.see("Result: Paid Bob")
		ada.press(approve)
		r.probes.want(t, "paid Bob")
	})
}

func TestANoRunsNothingAndTheModelHearsOfIt(t *testing.T) {
	forLeadAndDelegate(t, []move{pays("Bob"), reports}, func(t *testing.T, r *rig, ada *thread) {
		approve := ada.button("Approve")
		ada.choose("Decline")
		ada.see("They answered: Decline")
		ada.press(approve)
		r.probes.want(t)
	})
}

func TestAGrantCoversTheSameTargetUntilTheTaskEnds(t *testing.T) {
	forLeadAndDelegate(t, []move{pays("Bob"), pays("Bob"), pays("Eve"), reports}, func(t *testing.T, r *rig, ada *thread) {
		ada.choose("Approve for this task")
		r.probes.want(t, "paid Bob", "paid Bob")
		wantTimes(t, ada.shown(), "Shall I pay Bob?", 1)
		ada.see("Shall I pay Eve?")
		ada.choose("Decline")

		ada.exchange("go", "Shall I pay Bob?")
		r.probes.want(t)
	})
}

func TestAnOpenApprovalOutlastsARestartAndACrash(t *testing.T) {
	forLeadAndDelegate(t, []move{pays("Bob"), reports}, func(t *testing.T, r *rig, ada *thread) {
		before := len(r.model.all())
		r.stop()
		r.start()
		r.crash()
		r.model.wantCalls(before)
		wantTimes(t, ada.shown(), "Shall I pay Bob?", 1)
		ada.choose("Approve")
		ada.see("Result: Paid Bob")
		r.crash()
		r.probes.want(t, "paid Bob")
	})
}

func TestAStopClosesAnOpenApproval(t *testing.T) {
	forLeadAndDelegate(t, []move{pays("Bob"), reports}, func(t *testing.T, r *rig, ada *thread) {
		ada.exchange("stop", "Stopped.")
		ada.choose("Approve")
		r.probes.want(t)
	})
}

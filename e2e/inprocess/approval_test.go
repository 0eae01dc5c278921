package inprocess

import (
	"io"
	"strings"
	"testing"
	"time"

	"deckhand/bot/chat"
	"deckhand/internal/say"
	"deckhand/store"
)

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

// secondQuestion has Ada approve paying Bob, and the platform do as it is told with the question about Eve that follows.
func secondQuestion(t *testing.T, post func(send func() error) error, test func(t *testing.T, r *rig, ada *thread)) {
	forLeadAndDelegate(t, []move{pays("Bob"), pays("Eve"), reports}, func(t *testing.T, r *rig, ada *thread) {
		r.platform.meddleWith(func(message chat.Message, send func() error) error {
			if strings.Contains(message.Plain, "Shall I pay Eve?") {
				return post(send)
			}
			return send()
		})
		ada.send("yes")
		r.probes.want(t, "paid Bob")
		test(t, r, ada)
	})
}

func failing(func() error) error { return io.EOF }

func refused(func() error) error { return &chat.Refusal{Reason: say.Verbatim.With("No.")} }

func slowly(send func() error) error {
	time.Sleep(time.Minute)
	return send()
}

func slowlyAcknowledged(send func() error) error {
	defer time.Sleep(time.Minute)
	return send()
}

func TestAYesApprovesNothingThatHasNotReachedTheChat(t *testing.T) {
	secondQuestion(t, slowly, func(t *testing.T, r *rig, ada *thread) {
		ada.send("yes")
		wantNotIn(t, ada.shown(), "Shall I pay Eve?")
		pass(time.Minute)
		ada.see("Shall I pay Eve?")
		r.probes.want(t)
		ada.send("yes")
		r.probes.want(t, "paid Eve")
	})
}

func TestAYesThatWasSentBeforeAQuestionAndArrivesAfterItApprovesNothing(t *testing.T) {
	secondQuestion(t, failing, func(t *testing.T, r *rig, ada *thread) {
		r.platform.meddleWith(func(chat.Message, func() error) error { return io.EOF }) // an outage, in which nothing is given up
		ada.send("yes")
		whileDown := chat.Incoming{ID: r.platform.newID(), Text: "yes"}
		r.platform.meddleWith(nil)
		r.crash()
		pass(time.Minute)
		ada.see("Shall I pay Eve?")
		r.crash()
		ada.receive(whileDown)
		r.probes.want(t)
		ada.send("yes")
		r.probes.want(t, "paid Eve")
	})
}

func TestAYesCountsThoughThePlatformHasYetToAcknowledgeTheQuestion(t *testing.T) {
	secondQuestion(t, slowlyAcknowledged, func(t *testing.T, r *rig, ada *thread) {
		ada.see("Shall I pay Eve?")
		ada.send("yes")
		pass(time.Minute)
		r.probes.want(t, "paid Eve")
	})
}

func TestAPressDoesNotWaitForTheQuestionToBeAcknowledged(t *testing.T) {
	secondQuestion(t, slowlyAcknowledged, func(t *testing.T, r *rig, ada *thread) {
		ada.choose("Approve")
		r.probes.want(t, "paid Eve")
	})
}

func TestAStopDoesNotWaitForAQuestionToBePosted(t *testing.T) {
	secondQuestion(t, slowly, func(t *testing.T, r *rig, ada *thread) {
		ada.send("yes")
		ada.send("stop")
		pass(time.Minute)
		ada.see("Stopped.")
		r.probes.want(t)
	})
}

func TestAYesToAQuestionThatWasRefusedClosesItAndApprovesNothing(t *testing.T) {
	secondQuestion(t, refused, func(t *testing.T, r *rig, ada *thread) {
		ada.exchange("yes", "They answered: yes")
		r.probes.want(t)
	})
}

func TestAQuestionThatWentAsAFileTakesAYesFromThenOn(t *testing.T) {
	secondQuestion(t, failing, func(t *testing.T, r *rig, ada *thread) {
		ada.send("yes")
		pass(time.Minute)
		wantIn(t, ada.files()["reply.txt"], "Shall I pay Eve?")
		r.probes.want(t)
		ada.send("yes")
		r.probes.want(t, "paid Eve")
	})
}

func TestAYesThatWasSentBeforeAQuestionsFileAndArrivesAfterItApprovesNothing(t *testing.T) {
	secondQuestion(t, failing, func(t *testing.T, r *rig, ada *thread) {
		delayed := chat.Incoming{ID: r.platform.newID(), Text: "yes"}
		pass(time.Minute)
		wantIn(t, ada.files()["reply.txt"], "Shall I pay Eve?")
		ada.receive(delayed)
		r.probes.want(t)
		ada.choose("Approve")
		r.probes.want(t, "paid Eve")
	})
}

func TestAPressApprovesNothingThatCouldNotBeRead(t *testing.T) {
	secondQuestion(t, refused, func(t *testing.T, r *rig, ada *thread) {
		ada.choose("Approve")
		r.probes.want(t)
		ada.see("They answered: Approve")
	})
}

func TestAnAlbumThatBeganBeforeAQuestionIsNoAnswer(t *testing.T) {
	secondQuestion(t, slowly, func(t *testing.T, r *rig, ada *thread) {
		first := chat.Incoming{Seat: ada.seat, ID: r.platform.newID(), Text: "yes", Album: true}
		pass(time.Minute)
		ada.see("Shall I pay Eve?")
		must(0, r.bot.Inbox().Receive(t.Context(), first)) // with no pause, in which it would close
		ada.receive(chat.Incoming{Quoted: []store.Remark{{Text: "forwarded with it"}}, Album: true})
		pass(time.Minute)
		r.probes.want(t)
	})
}

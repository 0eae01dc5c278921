package inprocess

import (
	"fmt"
	"maps"
	"testing"
	"time"

	"deckhand/agent/workspace"
	"deckhand/e2e/internal/standin"
)

func TestTheSameFailingCallIsWarnedAgainstAndThenEndsTheTask(t *testing.T) {
	inProcess(t, func(request standin.Request) standin.Reply {
		return standin.Call("absent", args{"title": fmt.Sprint("Try ", len(request.Messages))})
	}, func(t *testing.T, r *rig) {
		r.dm("ada").exchange("go", "kept repeating")
		r.model.wantCalls(5)
		wantIn(t, r.model.all()[3].Last().Text, "failed three times")
	})
}

func TestTheLastStepIsAWriteUpAndRunsNoTool(t *testing.T) {
	inProcess(t, func(request standin.Request) standin.Reply {
		step := standin.Call("work", args{"name": "a step", "print": fmt.Sprint(len(request.Messages))})
		step.Text = "So far so good."
		return step
	}, func(t *testing.T, r *rig) {
		r.limits.MaxSteps = 3
		r.dm("ada").exchange("go", "So far so good.", "limit")
		r.model.wantCalls(3)
		r.probes.want(t, "began a step", "began a step")
	})
}

func TestAMessageMidTaskIsAcknowledgedAndSteers(t *testing.T) {
	inProcess(t, plays{"draw": {works("drawing", 1), says("drawn in red")}, "in blue": {says("drawn in blue")}}.script, func(t *testing.T, r *rig) {
		ada := r.dm("ada")
		ada.send("draw")
		if !r.platform.hasReactedTo(ada.send("in blue")) {
			t.Error("the message was not acknowledged")
		}
		pass(time.Minute)
		ada.see("drawn in blue")
		wantNotIn(t, ada.shown(), "in red")
		r.probes.want(t, "began drawing")
	})
}

func TestLinkedFilesAreAttachedAndMissingOnesReported(t *testing.T) {
	var folder string
	inProcess(t, plays{
		"hi": {says("Hello.")},
		"link": {writes("table.csv", "a,b\n"), func(standin.Request) standin.Reply {
			return standin.Say("Here is [the table](sandbox:" + folder + "/table.csv).")
		}},
		"lie": {says("First, see [it](ghost.png)."), says("Truly, see [it](ghost.png).")},
	}.script, func(t *testing.T, r *rig) {
		ada := r.dm("ada")
		ada.send("hi")
		conversation, _, err := r.store.CurrentLog(ada.seat)
		folder = workspace.Folder(must(conversation, err))
		ada.exchange("link", "Here is the table.")
		if got := ada.files(); !maps.Equal(got, map[string]string{"table.csv": "a,b\n"}) {
			t.Errorf("the files are %q", got)
		}

		ada.exchange("lie", "no such file was made: ghost.png")
		wantIn(t, r.model.latest().LastUserText(), "ghost.png", "do not exist")
		wantNotIn(t, ada.shown(), "First, see", "sandbox:")
	})
}

func TestForgetEndsATaskThatWaitsForAnAnswer(t *testing.T) {
	inProcess(t, calls("ask", args{"question": "Which?", "options": []string{"This"}}), func(t *testing.T, r *rig) {
		ada := r.dm("ada")
		ada.exchange("go", "Waiting for your answer")
		ada.send("forget")
		ada.choose("Erase everything")
		ada.see("All of it is erased")
		if card := ada.posts()[0]; len(card.buttons) > 0 {
			t.Errorf("the card is left as %v", card)
		}
		wantNotIn(t, ada.shown(), "Waiting for your answer")
	})
}

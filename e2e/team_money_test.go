package e2e

import (
	"fmt"
	"regexp"
	"testing"

	"deckhand/e2e/internal/standin"
	"deckhand/store"
)

func TestTheReceiptAndUsageCountSubAgents(t *testing.T) {
	everywhere(t, plays{"work": {calls("delegate", toCoder("think")), says("Worked.")}, "think": {says("Thought.")}},
		func(t *testing.T, i *install, enter func() place) {
			i.set("DECKHAND_PRICES=1000000/1000000/0") // a dollar for each token of input
			ada := enter()
			sendAndSee(ada, "work", "Worked.")
			var input int
			for _, request := range i.model.Requests() {
				input += len(request.Raw) / 4
			}
			cost := fmt.Sprintf("%% cached · $%d.00", input)
			ada.see(cost)
			sendAndSee(ada, "usage", "Last 30 days")
			for _, line := range []string{`1 step · \d+s · \S+ tokens, \d+`, `Today: \S+ tokens, \d+`} {
				if !regexp.MustCompile(line + regexp.QuoteMeta(cost)).MatchString(ada.shown()) {
					t.Errorf("no %s%s in:\n%s", line, cost, ada.shown())
				}
			}
		})
}

func TestAVoiceNoteIsNotTranscribedOnASpentBudget(t *testing.T) {
	ears := standin.Hearing(func(recording []byte) standin.Reply {
		if string(recording) != "hello" {
			t.Errorf("the audio model was sent %q", recording)
		}
		return standin.Say(string(recording))
	})
	onPlatformsWith(t, plays{"hello": {says("Good day.")}}.script, []standin.ModelOption{ears}, func(_ *testing.T, s *server) {
		s.set("DECKHAND_DAILY_TOKENS=100", "DECKHAND_AUDIO_MODEL="+standin.AudioModelName)
		ada := s.start().dm("ada")
		speakIn(ada, "hello")
		ada.see("Good day.")
		speakIn(ada, "once more")
		ada.see("listened to that voice note")
	})
}

func TestBudgetsRunOutAndAnAdminTopsOneUp(t *testing.T) {
	// The coder's brief is long enough that one such task spends the installation's budget.
	long := fmt.Sprintf("%040000d", 0)
	onPlatforms(t, plays{
		"hello": {says("Hello.")}, "work": {calls("delegate", toCoder(long+"\nthink")), says("Worked.")}, "think": {says("Thought.")},
	}, func(t *testing.T, s *server) {
		s.set("DECKHAND_DAILY_TOKENS=100", "DECKHAND_TOTAL_DAILY_TOKENS=12000")
		root, ada := s.ruledBy("root"), s.dm("ada")
		sendAndSee(ada, "hello", "Hello.")
		sendAndSee(ada, "hello", "ask an admin to top you up")
		sendAndSee(ada, "usage add "+ada.user.Person+" 1m", "Only an admin")
		sendAndSee(root, "usage add "+ada.user.Person+" 1m", "has 1M more tokens")
		ada.unprompted().see("given you 1M more")
		sendAndSee(ada, "work", "Everyone together has used up")
		root.unprompted().see("DECKHAND_TOTAL_DAILY_TOKENS")
		s.waitForLog("outcome=" + string(store.AllSpent))
		sendAndSee(root, "usage", "0 of 12k")
		wantIn(t, root.shownPlainly(), ada.user.Person+": ")
		sendAndSee(ada, "usage", "Your usage")
		wantNotIn(t, ada.shown(), "of 12k")
	})
}

package inprocess

import (
	"fmt"
	"regexp"
	"slices"
	"testing"
	"time"

	"deckhand/store"
)

func TestASpentBudgetEndsInAWriteUpAndThenInAReason(t *testing.T) {
	inProcess(t, plays{"go": {works("a step", 0), says("So far so good.")}}.script, func(_ *testing.T, r *rig) {
		r.limits.DailyTokens = 1
		ada := r.dm("ada")
		ada.exchange("go", "So far so good.", "DECKHAND_DAILY_TOKENS")
		ada.exchange("go", "DECKHAND_DAILY_TOKENS")
		r.model.wantCalls(2)
		pass(24 * time.Hour)
		ada.exchange("go", "So far so good.")
	})
}

func TestTheReceiptAndUsageCountSubAgents(t *testing.T) {
	inProcess(t, plays{"work": {calls("delegate", toCoder("think")), says("Worked.")}, "think": {says("Thought.")}}.script, func(t *testing.T, r *rig) {
		r.model.price = 1
		ada := r.dm("ada")
		ada.exchange("work", "Worked.")
		r.model.wantCalls(3)
		var input int
		for _, request := range r.model.all() {
			input += len(request.Raw) / 4
		}
		cost := fmt.Sprintf("%% cached · $%d.00", input)
		ada.exchange("usage", "Last 30 days")
		for _, line := range []string{`1 step · \d+s · \S+ tokens, \d+`, `Today: \S+ tokens, \d+`} {
			if !regexp.MustCompile(line + regexp.QuoteMeta(cost)).MatchString(ada.shown()) {
				t.Errorf("no %s%s in:\n%s", line, cost, ada.shown())
			}
		}
	})
}

func TestAVoiceNoteIsNotTranscribedOnASpentBudget(t *testing.T) {
	inProcess(t, plays{"hello": {says("Good day.")}}.script, func(t *testing.T, r *rig) {
		r.limits.DailyTokens = 100
		ada := r.dm("ada")
		for _, words := range []string{"hello", "once more"} {
			ada.send("", store.Attachment{Name: "voice.ogg", Ref: words, Voice: true})
		}
		ada.see("Good day.", "listened to that voice note")
		if !slices.Equal(r.model.heard, []string{"hello"}) {
			t.Errorf("the audio model was sent %q", r.model.heard)
		}
	})
}

func TestBudgetsRunOutAndAnAdminTopsOneUp(t *testing.T) {
	// The coder's brief is long enough that one such task spends the installation's budget.
	long := fmt.Sprintf("%040000d", 0)
	inProcess(t, plays{
		"hello": {says("Hello.")}, "work": {calls("delegate", toCoder(long+"\nthink")), says("Worked.")}, "think": {says("Thought.")},
	}.script, func(t *testing.T, r *rig) {
		r.limits.DailyTokens, r.limits.TotalTokens = 100, 12000
		root, ada := r.ruledBy("root"), r.dm("ada")
		ada.exchange("hello", "Hello.")
		ada.exchange("hello", "ask an admin to top you up")
		ada.exchange("usage add "+ada.id()+" 1m", "Only an admin")
		root.exchange("usage add "+ada.id()+" 1m", "has 1M more tokens")
		ada.see("given you 1M more")
		ada.exchange("work", "Everyone together has used up")
		root.see("DECKHAND_TOTAL_DAILY_TOKENS")
		if outcome, _, err := r.bot.WaitUntilIdle(t.Context(), ada.seat); outcome != store.AllSpent {
			t.Errorf("the task ended as %q, %v", outcome, err)
		}
		root.exchange("usage", "0 of 12k", ada.id()+"): ")
		ada.exchange("usage", "Your usage")
		wantNotIn(t, ada.shown(), "of 12k")
	})
}

package e2e

import "testing"

func TestForgetEndsATaskThatWaitsForAnAnswer(t *testing.T) {
	onPlatforms(t, plays{"go": {calls("ask", args{"question": "Which?", "options": []string{"This"}})}}, func(t *testing.T, s *server) {
		ada := s.start().dm("ada")
		ada.send("go")
		ada.see("Waiting for your answer")
		ada.send("forget")
		ada.choose("Erase everything")
		ada.see("All of it is erased")
		if card := ada.Posts()[0]; len(card.Buttons) > 0 {
			t.Errorf("the card is left as %v", card)
		}
		wantNotIn(t, ada.shown(), "Waiting for your answer")
	})
}

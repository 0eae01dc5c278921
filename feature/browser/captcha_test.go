package browser

import "testing"

func TestAClaimToBeHumanNeedsApproval(t *testing.T) {
	if !needsApproval("button", "Verify you are human", true) || needsApproval("link", "Why sites verify you are human", false) {
		t.Error("a button makes the claim, and a headline does not")
	}
}

func TestWhatCountsAsACaptcha(t *testing.T) {
	for view, want := range map[string]bool{
		`[3] checkbox "I'm not a robot"`:                                  true,
		`[3] checkbox "确认您是真人"`:                                           true,
		`[3] textbox "Type the characters you see"`:                       true,
		`[3] textbox "Email" This site is protected by reCAPTCHA`:         false,
		`[3] frame "reCAPTCHA" [4] link "Why sites verify you are human"`: false,
	} {
		if showsCaptcha().MatchString(view) != want {
			t.Errorf("%s: want %t", view, want)
		}
	}
}

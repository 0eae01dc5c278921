package e2e

import (
	"strings"
	"testing"

	"deckhand/e2e/internal/standin"
)

func TestAPasswordIsWithheldFromAReplyToItAndAForward(t *testing.T) {
	t.Parallel()
	for name, newChat := range platforms {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			script := plays{"log in": {calls("delegate", args{"agent": "browser", "goal": "Sign in"}), says("Signed in.")}, "this one": {says("Read.")}}
			s := newServer(t, newChat(t), script)
			script["Sign in"] = []move{
				browses(args{"do": "navigate", "url": newBrowserSites(t, s.install).near + "/shop.html"}),
				browses(args{"do": "ask_password", "element": `password "Password"`}), says("Done."),
			}
			ada := s.start().dm("ada")
			sendAndSee(ada, "log in", "What is your password")
			id := ada.Send(shopPassword)
			ada.see("Signed in.")

			s.crash()
			quotes := 1
			switch chat := s.chat.(type) {
			case *standin.Slack:
				chat.Forward(ada.Thread, "this one", id)
			case *standin.Telegram:
				chat.Write(ada.Thread, telegramMessage{Forwards: id})
				chat.Write(ada.Thread, telegramMessage{Text: "this one", ReplyTo: id, Quote: shopPassword})
				quotes++
			}
			ada.see("Read.")
			if heard := s.heardByModel(); strings.Count(heard, "a password, which is withheld") != quotes || strings.Contains(heard, "feathers") {
				t.Errorf("the model was told:\n%s", heard)
			}
		})
	}
}

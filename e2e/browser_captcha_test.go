package e2e

import (
	"testing"

	"deckhand/e2e/internal/standin"
)

func TestBrowserLeavesACaptchaToThePerson(t *testing.T) {
	p := newPilot(t, standin.TextOnly())
	const advice = "seems to have a CAPTCHA"
	wantIn(t, p.open("captcha.html"), advice)

	// A model that goes for the box is held back until the person agrees.
	tick := p.on("click", `checkbox "Verify you are human"`)
	p.begin(tick)
	question := p.question("Verify you are human", 1)
	if red := colouredPixels(t, p.file("screenshot.jpg")); red > 100 {
		t.Errorf("%d coloured pixels before the picture is in view", red)
	}
	p.wantDeeds(t)
	p.Press(p.user, question, "Yes")
	wantIn(t, p.next(), "click", "done") // with no word from the model
	p.do(args{"do": "wait", "text": "Continue"})
	p.wantDeeds(t, "ticked")
	wantIn(t, p.do(args{"do": "scroll", "y": 2}), advice)
	field, onward := p.number(`textbox "CAPTCHA"`), p.click("Continue")

	// The person is shown the picture even if the model has scrolled away from it, and cannot see it itself.
	p.do(args{"do": "scroll", "y": -2})
	p.begin(args{"do": "ask", "element": field, "text": "Which letters do you see?"})
	p.question("Which letters", 1)
	var shots []standin.File
	p.Wait("a second screenshot", func(posts []standin.Post) bool {
		shots = nil
		for _, post := range posts {
			if post.File != nil {
				shots = append(shots, *post.File)
			}
		}
		return len(shots) == 2
	})
	if red := colouredPixels(t, shots[1].Data); red < 2000 {
		t.Errorf("the screenshot has only %d of the picture's pixels", red)
	}
	p.send("K7XQ")
	wantIn(t, p.next(), "K7XQ")
	state := p.do(args{"do": "type", "element": field, "text": "K7XQ"}, onward)
	wantIn(t, state, "The gate is open")
	wantNotIn(t, state, advice)
}

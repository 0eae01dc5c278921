package e2e

import (
	"fmt"
	"strings"
	"testing"
)

// worksWithoutNumbers is a part of TestBrowserActs, whose browser it uses.
func worksWithoutNumbers(t *testing.T, p *pilot) {
	t.Log("what is numbered, and what is said of it")
	state := p.open("pointing.html")
	wantIn(t, state, `] clickable "Cork"`, `] clickable "Tue"`, `] button "Keep"`, `] clickable "star icon"`, `] slider "Volume" = "3" (0 to 11)`,
		`"Poem" = "one\n  two"`, `"Serial" = "A1" (read-only)`, "(takes several)")
	wantNotIn(t, state, `clickable "Keep"`, "spacer", `link "/item"`, "Bergen Cork", "still loading")

	t.Log("by text, by a point, and with keys held")
	canvas := p.number("canvas")
	wantIn(t, p.do(
		p.on("click", `clickable "Cork"`), args{"do": "click", "text": "split", "hold": "Control"}, args{"do": "click", "text": "far button"},
		args{"do": "click", "x": 1190, "y": 20}, args{"do": "click", "element": canvas, "x": 5, "y": 6}, args{"do": "drag", "from": []int{1200, 30}, "x": 40, "y": 10},
		args{"do": "press", "element": p.number("slider"), "text": "ArrowRight", "times": 5}, p.on("select", `select "Flags"`, "red, blue"),
	), "Log: Cork; Split with control; down 10,20; up 10,20; down 5,6; up 5,6; down 20,30; up 60,40;", `"far button" was clicked`, `"Volume" = "8"`, `= "red, blue"`)
	wantIn(t, p.do(
		args{"do": "select_text", "text": "old friend"}, args{"do": "type", "text": "Ada"}, p.on("select_text", `textarea "Poem"`, "two"), args{"do": "type", "text": "2"},
	), "Dear Ada, hello", `"one\n  2"`)
	wantIn(t, p.do(args{"do": "scroll", "element": canvas, "y": 2}), "wheel 180;")
	for want, action := range map[string]args{
		"2 places have that text": {"do": "click", "text": "Twice"}, "does not have that text": {"do": "click", "text": "Berg"},
		"outside the view": {"do": "click", "x": 2000, "y": 1}, "is 100 by 100 pixels": {"do": "click", "element": canvas, "x": 1190, "y": 20},
		`click takes no "modifiers"`: {"do": "click", "element": canvas, "modifiers": []string{"Shift"}},
	} {
		result := p.do(action)
		wantIn(t, result, want)
		wantNotIn(t, result, ": done")
	}

	t.Log("what happens between looks")
	wantIn(t, p.do(p.click("Store"), args{"do": "wait", "text": "cleared"}), "A message was shown: Disk full")
	state = p.do(p.click("Go"))
	wantIn(t, state, `Downloaded "downloads/late.txt"`)
	wantNotIn(t, state, "Disk full")
	wantIn(t, p.do(p.click("Quarter")), `Downloaded "downloads/polled.txt"`, "A message was shown: Gathering")
	wantIn(t, p.do(p.click("Year")), `Downloaded "downloads/socket.txt"`)
	wantNotIn(t, p.do(p.click("Note")), "too late")
	wantIn(t, p.do(p.click("Reload")), "still loading")

	t.Log("a script's names are its own")
	script := func(text string) args { return args{"do": "script", "text": text} }
	wantIn(t, p.do(script("const taken = 2; taken"), script("var count = 3; function say() {} count"), script("var taken = await 4; return taken"),
		script("say('intact'); [taken, count]")), "gave: 2", "gave: 3", "gave: 4", "gave: [1,7]", "intact;")

	wantIn(t, p.do(p.click("Quit")), "The second page", "A message was shown: Not kept")

	t.Log("grids")
	wantIn(t, p.open("grids.html"), `] cell "Keel" | [`, "] cell | [")
	wantIn(t, p.do(p.on("click", `cell "9"`)), "Editing 9")
	whole := p.do(args{"do": "extract"})
	for row := range 40 {
		wantIn(t, whole, fmt.Sprintf("| r%dc0 | r%[1]dc1 | r%[1]dc2 | r%[1]dc3 | r%[1]dc4 | r%[1]dc5 |", row), fmt.Sprintf("Entry %d.", row/2*2))
	}
	if wantIn(t, whole, "| Keel |  | 9 |", "Painted 0.", "Painted 17.", "50 rows, and 49 of them are missing"); strings.Count(whole, "Same entry") != 20 || strings.Count(whole, "r9c0") != 1 {
		t.Errorf("rows are lost or repeated:\n%s", whole)
	}
	wantIn(t, p.do(), `cell "r0c0"`)

	t.Log("ten pages in a step")
	wantIn(t, p.do(args{"do": "navigate", "url": p.near + "/paged.html"}, args{"do": "extract"}), "| P1 | 3 |", "[button: Next ›]")
	whole = p.do(args{"do": "extract", "pages": 12, "element": p.number(`button "Next`)})
	for page := 1; page <= 10; page++ {
		wantIn(t, whole, fmt.Sprintf("| P%d | %d |", page, 3*page))
	}
	if wantIn(t, whole, "no page after page 10"); strings.Count(whole, "All the parts") != 1 {
		t.Errorf("the heading is repeated:\n%s", whole)
	}
}

// asksWhateverTheWayOfPressing is a part of the test of approvals. Ask sends actions, waits for a question with the words, and presses a button.
func asksWhateverTheWayOfPressing(t *testing.T, p *pilot, ask func(words, button string, action args) string) {
	before := len(p.done())
	p.open("pointing.html")
	for _, action := range []args{
		{"do": "click", "text": "today"}, {"do": "click", "x": 1270, "y": 335}, {"do": "drag", "from": []int{1200, 320}, "x": 20},
		{"do": "extract", "pages": 2, "text": "Pay today"},
	} {
		ask("Pay today", "No", action)
	}
	wantIn(t, ask("Pay today", "Yes", args{"do": "press", "element": p.number(`clickable "Pay today"`), "text": "Enter", "times": 3}), "stopped after 1 of 3")
	eventually(t, "the payment", func() bool { return len(p.done()) > before })
	if deeds := p.done()[before:]; len(deeds) != 1 {
		t.Errorf("one yes led to %q", deeds)
	}
}

// TestTheBrowserOnPagesOfKnownFaults needs DECKHAND_TEST_DATA to name a folder with those pages in browser/.
func TestTheBrowserOnPagesOfKnownFaults(t *testing.T) {
	if sharedBrowserPages() == "" {
		t.Skip("DECKHAND_TEST_DATA is not set")
	}
	p := newPilot(t)
	open := func(name string) string {
		t.Helper()
		return p.open("shared/" + name + ".html")
	}
	wantIn(t, open("aria-slider-value"), `slider "Share" = "30" (0 to 100)`)
	wantIn(t, open("field-values"), `"for r in rows:\n    print(r)\nprint('end')"`, `"Date" (read-only)`)
	wantNotIn(t, open("duplicate-numbers"), "clickable")
	p.number(`button "Save"`)
	open("brief-message")
	wantIn(t, p.do(p.click("Save"), args{"do": "wait", "seconds": 5}), "A message was shown: Not saved: quota full")
	open("delegated-list")
	wantIn(t, p.do(p.on("click", `clickable "Kobe"`)), "picked: Kobe")
	open("late-download")
	wantIn(t, p.do(p.click("Export")), `Downloaded "downloads/x.csv"`)
	open("multi-select")
	wantIn(t, p.do(p.on("select", `select "Tags"`, "fragile, export"), args{"do": "click", "text": "a.txt", "hold": "Control+Shift"}), `= "fragile, export"`, "ctrl=true shift=true")
	if open("point-on-canvas"); screenshotIn(p.request) == nil {
		t.Error("a canvas came without a picture")
	}
	wantIn(t, p.do(args{"do": "click", "element": p.number("canvas"), "x": 30, "y": 30}), "pressed at 30,30")
	open("select-text")
	wantIn(t, p.do(args{"do": "select_text", "text": "rope"}, args{"do": "press", "text": "Control+b"},
		args{"do": "script", "text": "document.querySelector('div').innerHTML"}), "We sell <b>rope</b> and sails.")
	open("virtual-grid")
	wantIn(t, p.do(p.on("click", `cell "74"`), args{"do": "extract"}), "editing cell: 74", "| 2 |  | 74 |", "97 of them are missing")

	open("localstorage-login")
	p.do(p.click("Log in"))
	p.engine.remove(p.container(true))
	wantIn(t, open("localstorage-login"), "localStorage: in, cookie: in")

	open("labels-hide-small-controls")
	p.do(args{"do": "look"})
	picture := pictureOf(t, screenshotIn(p.request))
	for day := range 28 { // seven to a row, each 18 by 12 pixels, and only the eleventh has a colour
		if day%7 > 0 && day%7 < 6 && day/7 == 2 && isColoured(picture.At(8+day%7*18+15, 8+day/7*12+8)) {
			t.Errorf("day %d is painted over", day+1)
		}
	}
	if r, g, _, _ := picture.At(8+3*18+14, 8+12+7).RGBA(); r < 0xc000 || g > 0x4000 {
		t.Error("the red day cannot be seen")
	}
}

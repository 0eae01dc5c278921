package e2e

import (
	"testing"

	"deckhand/e2e/internal/standin"
)

func TestBrowserRightClicks(t *testing.T) {
	p := newPilot(t, standin.TextOnly())
	wantNotIn(t, p.open("menu.html"), "Rename")
	wantIn(t, p.do(p.on("right_click", `button "Delete list.txt"`)), "button 2 of 2; menu of file, trusted true;")
	// Where the page has no menu, none of Chromium's own takes the next click.
	wantIn(t, p.do(p.on("right_click", `link "Plain link"`), p.click("Rename")), "renamed;")
	wantIn(t, p.do(p.on("right_click", `clickable "Only a menu"`)), "menu of row")
	p.wantDeeds(t)
}

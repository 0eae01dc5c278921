package terminal

import (
	"context"
	"strings"
	"testing"

	"github.com/charmbracelet/x/ansi"

	"deckhand/internal/markdown/markdowntest"
)

func onScreen(markdown string, width int) string {
	parts, _ := (&terminal{}).Render(context.Background(), markdown)
	text, _ := render(context.Background(), parts[0].Rich, width)
	return text
}

func TestTheScreenLosesNoDigitSignOrOperator(t *testing.T) {
	markdowntest.KeepsEveryValue(t, func(markdown string) string {
		return strings.ReplaceAll(ansi.Strip(onScreen(markdown, 60)), "│", "")
	})
}

func TestTheScreenTakesMemoryInStepWithTheText(t *testing.T) {
	markdowntest.GrowsInStep(t, 500, func(markdown string) { onScreen(markdown, 80) }, "short rows", "a long header", `"> "`)
}

func TestAnEntityCannotControlTheScreen(t *testing.T) {
	if got := onScreen("a&#27;]52;c;x&#7; [b&#27;c](https://x.test)", 80); strings.Contains(got, "\x1b]") || strings.Contains(got, "\x1bc") || strings.Contains(got, "\a") {
		t.Errorf("got %q", got)
	}
}

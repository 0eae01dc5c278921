package terminal

import (
	"context"
	"fmt"
	"os"
	"strings"

	"charm.land/lipgloss/v2"
	"golang.org/x/term"

	"deckhand/bot/chat"
	"deckhand/bot/markup"
)

// plainScreen writes line by line: the bot's words to standard output, the rest to standard error.
type plainScreen struct {
	// broken, if set, is told when standard output fails, as a closed pipe does.
	broken func(error)
}

func (s plainScreen) post(ctx context.Context, markdown string) error {
	err := printMarkdown(ctx, os.Stdout, markdown)
	if err != nil && ctx.Err() == nil && s.broken != nil {
		s.broken(err)
	}
	return err
}

func (plainScreen) note(text string) { fmt.Fprintln(os.Stderr, text) }

func (s plainScreen) step(step chat.Step) {
	if step.State != chat.StepDone {
		s.note(string(step.State) + " " + step.Text)
	}
}

func (s plainScreen) card(card chat.Card) {
	if card.Stop == nil {
		s.note(card.Title + " · " + card.Summary)
	}
}

// printMarkdown leaves Markdown as it is for a pipe or a file.
func printMarkdown(ctx context.Context, to *os.File, markdown string) error {
	if width, _, err := term.GetSize(int(to.Fd())); err == nil {
		text, err := render(ctx, markdown, width)
		if err == nil {
			_, err = lipgloss.Fprintln(to, text)
		}
		return err
	}
	_, err := fmt.Fprintln(to, strings.TrimRight(markdown, "\n"))
	return err
}

func render(ctx context.Context, markdown string, width int) (string, error) {
	const widest = 110
	return markup.Terminal(ctx, markdown, min(max(width, 20), widest))
}

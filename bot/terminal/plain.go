package terminal

import (
	"context"
	"fmt"
	"os"
	"strings"
	"sync"
	"time"

	"charm.land/lipgloss/v2"
	"golang.org/x/term"

	"deckhand/bot/chat"
	"deckhand/bot/markup"
	"deckhand/internal/async"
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

// showWaiting notes the time that a task has taken, ever more rarely, until the function that it returns is called.
// A local model can read its prompt for minutes, with no step to show for it.
func showWaiting(note func(string)) (stop func()) {
	const firstPause, longestPause = 5 * time.Second, time.Minute
	ctx, cancel := context.WithCancel(context.Background())
	var noting sync.WaitGroup
	noting.Go(func() {
		began := time.Now()
		for pause := firstPause; async.Sleep(ctx, pause, nil); pause = min(2*pause, longestPause) {
			note(terminalStillWorking.In(language, time.Since(began).Truncate(time.Second).String()))
		}
	})
	return func() {
		cancel()
		noting.Wait()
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

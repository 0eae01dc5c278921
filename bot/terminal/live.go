package terminal

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"sync/atomic"

	"deckhand/bot/chat"

	tea "charm.land/bubbletea/v2"
	"charm.land/lipgloss/v2"
	"golang.org/x/term"
)

var (
	faint  = lipgloss.NewStyle().Faint(true)
	accent = lipgloss.NewStyle().Foreground(lipgloss.Cyan)
	good   = lipgloss.NewStyle().Foreground(lipgloss.Green)
	bad    = lipgloss.NewStyle().Foreground(lipgloss.Red)
)

// liveScreen keeps a prompt and a spinner at the bottom of the terminal, and
// prints everything else above them, into the ordinary scrollback.
type liveScreen struct {
	program *tea.Program
	lines   chan string
	ended   atomic.Bool
}

func newLiveScreen() *liveScreen {
	s := &liveScreen{lines: make(chan string, 256)}
	s.program = tea.NewProgram(newPrompt(s.lines), tea.WithoutSignalHandler())
	return s
}

func (s *liveScreen) run(ctx context.Context) error {
	defer s.ended.Store(true)
	defer context.AfterFunc(ctx, func() { s.program.Send(leaveMsg{}) })()
	_, err := s.program.Run()
	return err
}

// print goes a line at a time: the renderer misplaces a block taller than the window.
func (s *liveScreen) print(text string) {
	if s.ended.Load() {
		fmt.Fprintln(os.Stderr, text)
		return
	}
	for line := range strings.SplitSeq(text, "\n") {
		s.program.Send(tea.Println(line + " ")())
	}
}

func (s *liveScreen) post(ctx context.Context, markdown string) error {
	if s.ended.Load() {
		return errors.New("the chat has been closed") // so it is shown at the next start
	}
	text, err := render(ctx, markdown, usableWidth())
	if err != nil {
		return err
	}
	s.print("\n" + text + "\n")
	return nil
}

func (s *liveScreen) note(text string) {
	s.print(faint.PaddingLeft(2).Width(usableWidth()).Render(text))
}

func usableWidth() int {
	width, _, _ := term.GetSize(int(os.Stdout.Fd()))
	return max(width-2, 20)
}

func (s *liveScreen) step(step chat.Step) {
	switch step.State {
	case chat.StepDone:
		s.print("  " + good.Render(string(step.State)) + " " + step.Text)
	case chat.StepFailed:
		s.print("  " + bad.Render(string(step.State)) + " " + step.Text)
	case chat.StepRunning: // the spinner's line shows it
	}
}

func (s *liveScreen) card(card chat.Card) {
	s.program.Send(card)
	if card.Stop == nil {
		s.note(card.Title + " · " + card.Summary)
	}
}

func (s *liveScreen) busy(change int) { s.program.Send(busyMsg(change)) }

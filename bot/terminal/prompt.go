package terminal

import (
	"os"
	"path/filepath"
	"strings"
	"time"

	"charm.land/bubbles/v2/key"
	"charm.land/bubbles/v2/spinner"
	"charm.land/bubbles/v2/textarea"
	tea "charm.land/bubbletea/v2"
	"charm.land/lipgloss/v2"

	"deckhand/bot/chat"
	"deckhand/internal/say"
)

const promptMark = "❯ "

type (
	// busyMsg adds to the count of messages that await their reply.
	busyMsg  int
	leaveMsg struct{}
	// secretMsg says whether the next line is a password.
	secretMsg bool
)

// prompt is the live part of the screen: a spinner while the bot works, and the line being edited.
type prompt struct {
	input   textarea.Model
	spinner spinner.Model
	lines   chan<- string
	// sent closes once the latest line has been taken.
	sent chan struct{}

	history []string
	// recalled is the place in history that the arrow keys have reached.
	recalled int

	awaited int
	since   time.Time
	card    chat.Card
	width   int
	leaving bool
	// secret keeps the line off the screen and out of the history.
	secret bool
}

func newPrompt(lines chan<- string) *prompt {
	input := textarea.New()
	input.Placeholder = terminalPlaceholder.In(language)
	input.ShowLineNumbers, input.DynamicHeight, input.MaxHeight, input.MaxContentHeight = false, true, 8, 1<<20
	input.SetHeight(1)
	input.SetPromptFunc(lipgloss.Width(promptMark), func(info textarea.PromptInfo) string {
		if info.LineNumber == 0 {
			return promptMark
		}
		return "  "
	})
	styles := input.Styles()
	styles.Focused = textarea.StyleState{Prompt: accent, Placeholder: faint}
	input.SetStyles(styles)
	input.KeyMap.InsertNewline = key.NewBinding(key.WithKeys("alt+enter", "shift+enter", "ctrl+j"))
	return &prompt{input: input, lines: lines, spinner: spinner.New(spinner.WithSpinner(spinner.MiniDot), spinner.WithStyle(accent))}
}

func (p *prompt) Init() tea.Cmd { return p.input.Focus() }

func (p *prompt) Update(message tea.Msg) (tea.Model, tea.Cmd) {
	var command tea.Cmd
	switch message := message.(type) {
	case leaveMsg:
		p.leaving = true
		return p, tea.Quit
	case tea.WindowSizeMsg:
		p.width = message.Width
		p.input.SetWidth(message.Width - 1)
	case secretMsg:
		p.secret = bool(message)
	case chat.Card:
		p.card = message
	case busyMsg:
		if p.awaited += int(message); p.awaited == 1 && message > 0 {
			p.since, command = time.Now(), p.spinner.Tick
		}
		return p, command
	case spinner.TickMsg:
		if p.awaited > 0 {
			p.spinner, command = p.spinner.Update(message)
		}
		return p, command
	case tea.KeyPressMsg:
		if command, handled := p.press(message.String()); handled {
			return p, command
		}
	}
	p.input, command = p.input.Update(message)
	return p, command
}

func (p *prompt) press(key string) (command tea.Cmd, handled bool) {
	text := strings.TrimSpace(p.input.Value())
	switch {
	case key == "enter" && text == "":
	case key == "enter" && p.secret:
		p.input.Reset()
		return p.send(text), true
	case key == "enter":
		p.history = append(p.history, text)
		p.recalled = len(p.history)
		p.input.Reset()
		echo := tea.Println(accent.Render(promptMark) + strings.ReplaceAll(text, "\n", "\n  "))
		return tea.Sequence(echo, p.send(text)), true
	case (key == "esc" || key == "ctrl+c") && p.awaited > 0:
		return p.send("/stop"), true
	case key == "ctrl+c" && text != "":
		p.input.Reset()
	case key == "ctrl+c", key == "ctrl+d" && text == "":
		return p.send("/quit"), true
	case key == "up" && p.input.Line() == 0 && p.recalled > 0:
		p.recalled--
		p.input.SetValue(p.history[p.recalled])
	case key == "down" && p.input.Line() == p.input.LineCount()-1 && p.recalled < len(p.history):
		p.recalled++
		p.input.SetValue(append(p.history, "")[p.recalled])
	case key == "tab":
		if path, ok := strings.CutPrefix(text, attachCommand+" "); ok {
			p.input.SetValue(attachCommand + " " + complete(typedPath(path)))
		}
	default:
		return nil, false
	}
	return nil, true
}

// send waits for the line before, since commands run at once and lines typed quickly would overtake each other.
func (p *prompt) send(line string) tea.Cmd {
	earlier, sent := p.sent, make(chan struct{})
	p.sent = sent
	return func() tea.Msg {
		if earlier != nil {
			<-earlier
		}
		p.lines <- line
		close(sent)
		return nil
	}
}

func (p *prompt) View() tea.View {
	if p.leaving {
		return tea.NewView("")
	}
	// The line above the prompt is there even when empty, so that the prompt does not jump.
	var status string
	if p.awaited > 0 {
		detail := time.Since(p.since).Truncate(time.Second).String() + " · " + terminalStopHint.In(language)
		status = lipgloss.NewStyle().MaxWidth(p.width).Render("  " + p.spinner.View() + " " + p.activity() + "  " + faint.Render(detail))
	}
	if p.secret {
		return tea.NewView(status + "\n" + accent.Render(promptMark) + faint.Render(terminalHidden.In(language)))
	}
	return tea.NewView(status + "\n" + p.input.View())
}

func (p *prompt) activity() string {
	if p.card.Progress != "" && p.card.Stop != nil {
		return p.step() + " · " + p.card.Progress
	}
	return p.step()
}

// step names what is at work: of one agent's calls the first, since they run in order, and a delegate's before the lead's.
func (p *prompt) step() string {
	for _, prefix := range []string{say.StepDelegated.In(language, ""), ""} {
		for _, step := range p.card.Steps {
			if step.State == chat.StepRunning && strings.HasPrefix(step.Text, prefix) {
				return step.Text
			}
		}
	}
	return terminalThinking.In(language)
}

// complete extends a path as far as the files that begin with it agree.
func complete(path string) string {
	dir, start := filepath.Split(path)
	entries, _ := os.ReadDir(filepath.Join(dir, "."))
	var common string
	for _, entry := range entries {
		name := entry.Name()
		if entry.IsDir() {
			name += "/"
		}
		switch {
		case !strings.HasPrefix(name, start):
		case common == "":
			common = name
		default:
			for !strings.HasPrefix(name, common) {
				common = common[:len(common)-1]
			}
			if common == "" {
				return path
			}
		}
	}
	return dir + max(strings.ToValidUTF8(common, ""), start)
}

// Package terminal is the bot for one person at a keyboard, or for a script.
//
// [Chat] and [Run] drive the one platform in this file, each with a screen of its own.
package terminal

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"deckhand/bot/chat"
	"deckhand/bot/markup"
	"deckhand/internal/markdown"
	"deckhand/internal/say"
	"deckhand/store"
)

const name = "terminal"

// Kind is the terminal's line in the program's table of platforms.
func Kind() chat.Kind { return chat.Kind{Name: name, UserID: `\S+`, AnyNameIsID: true} }

// language is that of the terminal's own text.
var language = say.OfLocale(cmp.Or(os.Getenv("LC_ALL"), os.Getenv("LC_MESSAGES"), os.Getenv("LANG")))

// Core is the bot, as the terminal drives it.
type Core interface {
	chat.Inbox
	WaitUntilIdle(ctx context.Context, seat store.Seat) (outcome store.Outcome, open *store.Question, err error)
}

// screen is where the terminal's output goes. Its text has no control characters.
type screen interface {
	post(ctx context.Context, markdown string) error
	// note shows the program's own words, set apart from the bot's.
	note(text string)
	// step is called whenever a step begins or changes state, and card after that.
	step(step chat.Step)
	card(card chat.Card)
}

// terminal is the [chat.Platform] that [Chat] and [Run] share.
type terminal struct {
	seat    store.Seat
	outDir  string
	screen  screen
	unsaved atomic.Bool

	mu sync.Mutex
	// steps holds the states already shown for the current task.
	steps map[int]chat.StepState
	notes []string
	// options belong to the open question.
	options []store.Button
	lastID  int64
}

// Person is the person that a user name stands for.
func Person(user string) store.Person { return store.Person(name + ":" + user) }

func newTerminal(user, thread, outDir string, screen screen) *terminal {
	return &terminal{
		seat:   store.Seat{Person: Person(user), Thread: store.Thread{Platform: name, Chat: user, ID: thread, Private: true}},
		outDir: outDir, screen: screen, steps: map[int]chat.StepState{},
	}
}

func (t *terminal) Traits() chat.Traits { return chat.Traits{Name: name, MaxUpload: 4 << 30} }

// Render keeps the Markdown, for a pipe. Of a link into the sandbox it keeps the label, since the file is saved beside the answer.
func (t *terminal) Render(ctx context.Context, text string) ([]markup.Part, error) {
	document, err := markdown.ParseContext(ctx, markup.Printable(text))
	if err != nil {
		return nil, err
	}
	var out strings.Builder
	done := 0
	for _, link := range document.Links {
		if name := markdown.FilePath(link.Destination); name != "" && link.Whole.Start >= done {
			out.Write(document.Source[done:link.Whole.Start])
			out.WriteString(cmp.Or(string(link.Label.Value(document.Source)), markup.Escape(markup.Printable(path.Base(name)))))
			done = link.Whole.Stop
		}
	}
	out.Write(document.Source[done:])
	return []markup.Part{{Rich: out.String(), Plain: out.String()}}, nil
}

// newID numbers the messages, the bot's and the person's, by the clock, so that they go on rising after a restart.
func (t *terminal) newID() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.lastID = max(t.lastID+1, time.Now().UnixNano())
	return strconv.FormatInt(t.lastID, 10)
}

func (t *terminal) Post(ctx context.Context, _ store.Thread, part chat.Message) (string, error) {
	id := t.newID() // first, since an answer may come as soon as it shows
	return id, t.print(ctx, part)
}

func (t *terminal) print(ctx context.Context, part chat.Message) error {
	if part.Aside {
		t.screen.note(part.Plain)
		return nil
	}
	buttons := part.Buttons
	if err := t.screen.post(ctx, part.Rich); err != nil || len(buttons) == 0 {
		return err
	}
	t.mu.Lock()
	t.options = buttons
	t.mu.Unlock()
	var list strings.Builder
	for i, button := range buttons {
		fmt.Fprintf(&list, "%d. %s\n", i+1, markup.Escape(markup.Printable(button.Label)))
	}
	err := t.screen.post(ctx, list.String())
	t.screen.note(terminalChoose.In(language))
	return err
}

func (t *terminal) Show(_ context.Context, _ store.Thread, _ string, card chat.Card) (string, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if card.Page != nil && len(t.steps) == 0 && len(card.Steps) > 0 {
		t.screen.note(card.Page.Label + ": " + card.Page.URL)
	}
	for _, step := range card.Steps {
		if t.steps[step.Number] != step.State {
			t.steps[step.Number] = step.State
			t.screen.step(step)
		}
	}
	for _, note := range card.Notes {
		if !slices.Contains(t.notes, note) {
			t.screen.note("  " + note)
		}
	}
	t.notes = card.Notes
	t.screen.card(card)
	if card.Stop == nil {
		clear(t.steps)
		t.options, t.notes = nil, nil
	}
	return "card", nil
}

func (t *terminal) Download(_ context.Context, file store.Attachment) (io.ReadCloser, error) {
	content, err := os.Open(file.Ref)
	if err != nil {
		return nil, &chat.Refusal{Reason: say.Verbatim.With(err.Error())}
	}
	return content, nil
}

// noteWriter shows the program's log on a screen.
type noteWriter struct{ screen screen }

func (w noteWriter) Write(line []byte) (int, error) {
	w.screen.note(markup.Printable(strings.TrimSpace(string(line))))
	return len(line), nil
}

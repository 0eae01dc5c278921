package terminal

import (
	"context"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/creack/pty"

	"deckhand/bot/chat"
	"deckhand/bot/command"
	"deckhand/store"
)

func TestANameFromASandboxCannotChooseItsPath(t *testing.T) {
	dir := t.TempDir()
	for name, want := range map[string]string{"../../x.png": "x.png", ".env": "_env", "..": "_", "a\x1b[2J\n.txt": "a[2J .txt"} {
		if got, err := save(dir, name, os.DevNull); err != nil || got != filepath.Join(dir, want) {
			t.Errorf("%q was saved as %q (%v), want %q", name, got, err, want)
		}
	}
}

func TestAnswersCarryNoEscapesOrDeadLinks(t *testing.T) {
	parts, _ := (&terminal{}).Render(t.Context(), "\x1b]52;c;x\a[Chart](sandbox:/workspace/a/c.png), ![](outputs/d.png), [web](https://example.com)")
	if got, want := parts[0].Rich, "]52;c;xChart, d.png, [web](https://example.com)"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestALongWaitShowsThatTheTaskIsAtWork(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var times []string
		stop := showWaiting(func(note string) { times = append(times, note[strings.LastIndex(note, " ")+1:]) })
		time.Sleep(4 * time.Minute)
		stop()
		time.Sleep(time.Hour)
		if got, want := strings.Join(times, " "), "5s 15s 35s 1m15s 2m15s 3m15s"; got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	})
}

func TestCompletionGoesAsFarAsNamesAgree(t *testing.T) {
	dir := t.TempDir() + "/"
	for _, name := range []string{"sales-2025", "sales-2026", "zoo"} {
		if err := os.Mkdir(dir+name, 0o700); err != nil {
			t.Fatal(err)
		}
	}
	for typed, want := range map[string]string{"s": "sales-202", "z": "zoo/", "q": "q", "": ""} {
		if got := complete(dir + typed); got != dir+want {
			t.Errorf("%q became %q, want %q", typed, got, dir+want)
		}
	}
}

func TestLinesKeepTheirOrderWhicheverCommandRunsFirst(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		lines := make(chan string, 2)
		p := newPrompt(lines)
		first, second := p.send("first"), p.send("second")
		go second()
		synctest.Wait()
		first()
		if got := <-lines + " " + <-lines; got != "first second" {
			t.Errorf("got %q", got)
		}
	})
}

// lastMessage is a core that keeps what it was last given.
type lastMessage struct {
	Core
	chat.Incoming
}

func (l *lastMessage) Receive(_ context.Context, message chat.Incoming) error {
	l.Incoming = message
	return nil
}

func TestAMessageSaysWhoIsAtTheTerminalAndInWhichZone(t *testing.T) {
	t.Setenv("TZ", "Asia/Tokyo")
	var got lastMessage
	err := newTerminal("ada", "", "", nil).submit(t.Context(), &got, "hello", nil)
	if err != nil || got.Name != "ada" || got.Zone != "Asia/Tokyo" || !got.Thread.Private {
		t.Errorf("got %+v, %v", got.Incoming, err)
	}
}

func (*lastMessage) Commands() chat.Commands { return command.NewTable(nil) }

func TestAPasswordIsNotShownOrRecalled(t *testing.T) {
	lines := make(chan string, 1)
	p := newPrompt(lines)
	p.Update(secretMsg(true))
	p.input.SetValue("sesame")
	shown := p.View().Content
	send, _ := p.press("enter")
	if send(); strings.Contains(shown, "sesame") || len(p.history) > 0 || len(lines) != 1 {
		t.Errorf("it shows %q, recalls %q, and sent %d lines", shown, p.history, len(lines))
	}
}

// asksOnce is a core whose task asks for approval, once the person has typed ahead.
type asksOnce struct {
	lastMessage
	typeAhead func()
}

func (a *asksOnce) WaitUntilIdle(context.Context, store.Seat) (store.Outcome, *store.Question, error) {
	if a.Text != "go" {
		return store.Answered, nil, nil
	}
	a.typeAhead()
	return "", &store.Question{Approval: &store.Approval{}}, nil
}

// typeAt makes standard input a terminal, and returns its keyboard.
func typeAt(t *testing.T) *os.File {
	keyboard, device, err := pty.Open()
	if err != nil {
		t.Fatal(err)
	}
	stdin := os.Stdin
	t.Cleanup(func() { os.Stdin, _, _ = stdin, keyboard.Close(), device.Close() })
	os.Stdin = device
	return keyboard
}

func TestAYesThatWasTypedAheadIsNoAnswer(t *testing.T) {
	keyboard := typeAt(t)
	run, _ := NewRun("ada", "", nil)
	core := &asksOnce{typeAhead: func() {
		_, _ = keyboard.WriteString("yes\nyes\n")
		_, _ = io.ReadFull(keyboard, make([]byte, len("yes\r\nyes\r\n"))) // the echo
		run.held.held = append(run.held.held, func(*os.File) error {      // as the question shows
			_, err := keyboard.WriteString("no\n")
			return err
		})
	}}
	if err := run.Do(t.Context(), core, "go"); err != nil || core.Text != "no" {
		t.Errorf("the answer was %q, and the error %v", core.Text, err)
	}
}

func TestALineIsLaterOnlyThanWhatWasShownBeforeIt(t *testing.T) {
	var before, after lastMessage
	ada := newTerminal("ada", "", "", &heldScreen{})
	_ = ada.submit(t.Context(), &before, "yes", nil)
	question, _ := ada.Post(t.Context(), store.Thread{}, chat.Message{})
	_ = ada.submit(t.Context(), &after, "yes", nil)
	if chat.IsLater(before.ID, question) || !chat.IsLater(after.ID, question) {
		t.Errorf("the ids are %s, %s and %s", before.ID, question, after.ID)
	}
}

// resumed is a core whose task, cut by a restart, runs until it has been sent a line.
type resumed struct {
	lastMessage
	received chan struct{}
}

func (r *resumed) Receive(ctx context.Context, message chat.Incoming) error {
	defer close(r.received)
	return r.lastMessage.Receive(ctx, message)
}

func (r *resumed) WaitUntilIdle(ctx context.Context, _ store.Seat) (store.Outcome, *store.Question, error) {
	select {
	case <-r.received:
	case <-ctx.Done():
	}
	return "", nil, nil
}

func TestAChatWithItsOutputPipedSendsATypedLineWhileATaskRuns(t *testing.T) {
	keyboard := typeAt(t)
	ctx, cancel := context.WithTimeout(t.Context(), 20*time.Second)
	defer cancel()
	core, piped := &resumed{received: make(chan struct{})}, NewChat("ada", "")
	piped.live, piped.screen = nil, &heldScreen{}
	_, _ = keyboard.WriteString("yes\n/quit\n")
	if err := piped.Talk(ctx, core, ""); err != nil || core.Text != "yes" {
		t.Errorf("it sent %q, and the error was %v", core.Text, err)
	}
}

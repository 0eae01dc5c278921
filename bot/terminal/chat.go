package terminal

import (
	"bufio"
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"strings"

	"golang.org/x/term"

	"deckhand/bot/markup"
	"deckhand/store"
)

const (
	attachCommand = "/attach"
	sample        = "examples/sales.csv"
)

// Chat is a conversation that goes on from one start to the next.
type Chat struct {
	*terminal
	// live is nil when input or output is not a terminal.
	live *liveScreen
	// output ends when standard output fails.
	output   context.Context
	attached []store.Attachment
}

// NewChat shows nothing until [Chat.Talk]. Result files go to outDir.
func NewChat(user, outDir string) *Chat {
	output, broken := context.WithCancelCause(context.Background())
	c := &Chat{terminal: newTerminal(user, "", outDir, plainScreen{broken}), output: output}
	if term.IsTerminal(int(os.Stdin.Fd())) && term.IsTerminal(int(os.Stdout.Fd())) {
		c.live = newLiveScreen()
		c.screen = c.live
	}
	return c
}

// Log is where the program's log should go while the chat has the screen.
func (c *Chat) Log() io.Writer { return noteWriter{c.screen} }

// Talk returns when the person leaves or the input ends.
func (c *Chat) Talk(ctx context.Context, core Core, modelName string) error {
	if c.live == nil {
		return c.talkPiped(ctx, core)
	}
	ctx, leave := context.WithCancel(ctx)
	defer leave()
	failure := make(chan error, 1)
	go func() {
		defer leave()
		c.welcome(ctx, core, modelName)
		failure <- c.converse(ctx, core, func() (string, bool) { return nextLine(ctx, c.live.lines) }, func() {
			c.live.busy(+1)
			go func() {
				defer c.live.busy(-1)
				_, open, _ := core.WaitUntilIdle(ctx, c.seat)
				c.live.program.Send(secretMsg(asksSecret(open)))
			}()
		})
	}()
	err := c.live.run(ctx)
	leave()
	if err != nil {
		return err
	}
	return <-failure
}

// talkPiped takes lines as turns of a conversation, so each waits for the reply to the last.
// Lines from a keyboard go at once, or one that was typed ahead would answer a question that came after it.
func (c *Chat) talkPiped(ctx context.Context, core Core) error {
	ctx, leave := context.WithCancelCause(ctx)
	defer leave(nil)
	defer context.AfterFunc(c.output, func() { leave(context.Cause(c.output)) })()
	awaitReply := func() {
		defer showWaiting(c.screen.note)()
		_, _, _ = core.WaitUntilIdle(ctx, c.seat)
	}
	betweenLines := awaitReply
	if term.IsTerminal(int(os.Stdin.Fd())) {
		betweenLines = func() {}
		go c.recallQuestion(ctx, core) // which waits for a task that a restart has resumed
	} else {
		c.recallQuestion(ctx, core)
	}
	stdin := bufio.NewReader(os.Stdin)
	err := c.converse(ctx, core, func() (string, bool) { return readLine(ctx, stdin, false) }, betweenLines)
	if err == nil {
		awaitReply()
	}
	return cmp.Or(err, context.Cause(ctx))
}

func (c *Chat) welcome(ctx context.Context, core Core, modelName string) {
	c.screen.note(terminalWelcome.In(language, modelName))
	if !core.HasSeat(c.seat) {
		if _, err := os.Stat(sample); err == nil {
			c.screen.note(terminalSample.In(language, sample))
		}
		return
	}
	c.screen.note(terminalContinuing.In(language))
	go c.recallQuestion(ctx, core)
}

// recallQuestion shows a question that was open when the chat was last left, and lets a number answer it again.
func (c *Chat) recallQuestion(ctx context.Context, core Core) {
	_, open, _ := core.WaitUntilIdle(ctx, c.seat)
	c.mu.Lock()
	if open == nil || c.options != nil {
		c.mu.Unlock()
		return
	}
	lines := []string{terminalStillWaiting.In(language), markup.Printable(open.Text)}
	for i, label := range open.Options {
		c.options, lines = append(c.options, store.Button{Label: label}), append(lines, fmt.Sprintf("%d. %s", i+1, markup.Printable(label)))
	}
	c.mu.Unlock()
	c.screen.note(strings.Join(lines, "\n"))
}

func (c *Chat) converse(ctx context.Context, core Core, next func() (line string, ok bool), awaitReply func()) error {
	for awaitReply(); ; {
		line, ok := next()
		if !ok || line == "/quit" || line == "/exit" {
			return nil
		}
		if command, path, _ := strings.Cut(line, " "); command == attachCommand {
			c.attach(strings.TrimSpace(path))
			continue
		}
		// Files wait for a message: sent with a command, they would turn it into one.
		var files []store.Attachment
		if !core.Commands().IsCommand(c.seat.Person, line) {
			files, c.attached = c.attached, nil
		}
		if err := c.submit(ctx, core, line, files); err != nil {
			return err
		}
		awaitReply()
	}
}

func (c *Chat) attach(typed string) {
	if typed == "" {
		c.screen.note(terminalAttachUsage.In(language))
		return
	}
	file, err := attachment(typedPath(typed))
	if err != nil {
		c.screen.note(markup.Printable(err.Error()))
		return
	}
	c.attached = append(c.attached, file)
	c.screen.note(terminalAttached.In(language, markup.Printable(file.Name)))
}

package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/user"
	"path/filepath"
	"regexp"
	"strings"
	"unicode/utf8"

	"deckhand/bot"
	"deckhand/bot/access"
	"deckhand/bot/chat"
	"deckhand/bot/terminal"
	"deckhand/store"
)

type terminalFlags struct {
	User string `placeholder:"NAME" help:"Whose workspace to use; your login name by default."`
	Out  string `default:"." placeholder:"DIR" help:"Where result files are saved, never overwriting."`
}

// isUserName counts apart from the pattern, where a counted class of all letters would take megabytes.
func isUserName(name string) bool {
	return regexp.MustCompile(`^[\pL\pN_][\pL\pN_.@-]*$`).MatchString(name) && utf8.RuneCountInString(name) <= 64
}

// prepare checks the flags before any work is done that they could waste.
func (f *terminalFlags) prepare() error {
	logProblemsTo(os.Stderr)
	if f.User == "" {
		f.User = "me"
		if login, err := user.Current(); err == nil && isUserName(login.Username) {
			f.User = login.Username
		}
	}
	if !isUserName(f.User) {
		return fmt.Errorf("--user takes a name of letters, digits, dots and dashes, not %q", f.User)
	}
	if err := os.MkdirAll(f.Out, 0o755); err != nil {
		return fmt.Errorf("--out takes a folder: %w", err)
	}
	return nil
}

// storeDir is that of the store that one command keeps for this user. bbolt admits
// one process, so it is apart from serve's.
func (f *terminalFlags) storeDir(s *settings, command string) string {
	return filepath.Join(s.DataDir, command, f.User)
}

func (f *terminalFlags) botConfig(s *settings, platform chat.Platform) bot.Config {
	rules := access.Rules{Admins: []store.Person{terminal.Person(f.User)}}
	return bot.Config{Platforms: []chat.Platform{platform}, Access: rules, Retention: s.Retention}
}

// terminalCore is a [terminal.Core].
type terminalCore struct {
	chat.Inbox
	*bot.Bot
}

type chatCommand struct{ terminalFlags }

func (c *chatCommand) Run(ctx context.Context, s *settings) error {
	if err := c.prepare(); err != nil {
		return err
	}
	g := &gateway{settings: s}
	defer g.close()
	if err := g.open(ctx, c.storeDir(s, "chat")); errors.Is(err, store.ErrBusy) {
		return fmt.Errorf("%w; close that chat, or give this one another --user", err)
	} else if err != nil {
		return err
	}
	if err := g.openLocalSite(); err != nil {
		return err
	}

	chat := terminal.NewChat(c.User, c.Out)
	logProblemsTo(chat.Log())
	core, err := g.startBot(c.botConfig(s, chat), nil)
	if err != nil {
		return err
	}
	defer core.Close()
	return chat.Talk(ctx, terminalCore{core.Inbox(), core}, s.Model)
}

type runCommand struct {
	terminalFlags
	Files []string `name:"file" sep:"none" placeholder:"FILE" help:"A file to attach; may be repeated."`
	Task  []string `arg:"" help:"What to do."`
}

func (c *runCommand) Run(ctx context.Context, s *settings) error {
	task := strings.TrimSpace(strings.Join(c.Task, " "))
	if task == "" {
		return errors.New("the task is empty; say what to do")
	}
	if refusal := chat.Oversized(task, len(c.Files)); refusal != nil {
		return refusal
	}
	if err := c.prepare(); err != nil {
		return err
	}
	run, err := terminal.NewRun(c.User, c.Out, c.Files)
	if err != nil {
		return err
	}
	g := &gateway{settings: s}
	defer g.close()
	if err = g.open(ctx, c.storeDir(s, "run")); errors.Is(err, store.ErrBusy) {
		fmt.Fprintf(os.Stderr, "Another run has %s's workspace, so this one gets a temporary one.\n", c.User)
		err = g.open(ctx, temporaryDir)
	}
	if err != nil {
		return err
	}

	config := c.botConfig(s, run)
	config.Abandon = true
	core, err := g.startBot(config, nil)
	if err != nil {
		return err
	}
	defer core.Close()
	return run.Do(ctx, terminalCore{core.Inbox(), core}, task)
}

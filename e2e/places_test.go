package e2e

import (
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/charmbracelet/x/ansi"
	"github.com/creack/pty"

	"deckhand/e2e/internal/standin"
)

// place is one person's thread with a running bot, whichever adapter serves it.
type place interface {
	send(text string, files ...standin.File)
	// see waits for the bot to show the text.
	see(text string)
	// file waits for the bot to hand over a file.
	file(name string) []byte
	// choose picks an option of the open question, and pressStop uses the adapter's own control.
	choose(option string)
	pressStop()
	// shown is all that the person can read now.
	shown() string
	// crash kills the bot and starts it again.
	crash()
}

var platforms = map[string]func(testing.TB) standin.Chat{
	"slack":    func(tb testing.TB) standin.Chat { return standin.NewSlack(tb) },
	"telegram": func(tb testing.TB) standin.Chat { return standin.NewTelegram(tb) },
}

// everywhere runs a test on each adapter. The test calls enter when its settings are made.
func everywhere(t *testing.T, p plays, test func(t *testing.T, i *install, enter func() place)) {
	onPlatforms(t, p, func(t *testing.T, s *server) {
		test(t, s.install, func() place { return s.start().dm("ada") })
	})
	t.Run("terminal", func(t *testing.T) {
		t.Parallel()
		i := newInstall(t, p.script)
		test(t, i, func() place {
			c := &console{install: i}
			c.start()
			return c
		})
	})
}

// inOnePlace is [everywhere] for a test of which no adapter could change the outcome.
func inOnePlace(t *testing.T, p plays, test func(t *testing.T, i *install, enter func() place)) {
	onOnePlatform(t, p, func(t *testing.T, s *server) {
		test(t, s.install, func() place { return s.start().dm("ada") })
	})
}

func onPlatforms(t *testing.T, p plays, test func(*testing.T, *server)) {
	onPlatformsWith(t, p.script, nil, test)
}

// onPlatformsWith is for a model that needs options, or that answers whatever is said.
func onPlatformsWith(t *testing.T, script move, options []standin.ModelOption, test func(*testing.T, *server)) {
	t.Parallel()
	for name, newChat := range platforms {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, serverFor(t, newChat(t), script, options...))
		})
	}
}

// server is `deckhand serve` on one platform, open to every ordinary user.
type server struct {
	*install
	chat    standin.Chat
	process *process
}

func newServer(t *testing.T, chat standin.Chat, p plays) *server {
	return serverFor(t, chat, p.script)
}

func serverFor(t testing.TB, chat standin.Chat, script move, options ...standin.ModelOption) *server {
	s := &server{install: newInstall(t, script, options...), chat: chat}
	s.set(append(chat.Env(), "DECKHAND_ALLOW=telegram:*")...)
	t.Cleanup(func() {
		if refusals := chat.Refusals(); len(refusals) > 0 {
			t.Errorf("%s refused requests: %q", chat.Name(), refusals)
		}
	})
	return s
}

func (s *server) start() *server {
	s.tb.Helper()
	s.process = s.command("serve").start()
	eventually(s.tb, "the gateway to listen", func() bool { return strings.Contains(s.process.output(), "msg=listening") })
	return s
}

func (s *server) crash() {
	s.process.signal(syscall.SIGKILL)
	s.start()
}

func (s *server) dm(name string) *thread {
	user := s.chat.NewUser(name)
	return &thread{s, user, s.chat.DM(user)}
}

type thread struct {
	*server
	user standin.User
	*standin.Thread
}

func (t *thread) send(text string, files ...standin.File) { t.Send(text, files...) }

// find waits for a post, and returns the latest that matches.
func (t *thread) find(what string, matches func(standin.Post) bool) standin.Post {
	t.tb.Helper()
	posts := t.Wait(what, func(posts []standin.Post) bool { return slices.ContainsFunc(posts, matches) })
	slices.Reverse(posts)
	return posts[slices.IndexFunc(posts, matches)]
}

func (t *thread) see(text string) {
	t.tb.Helper()
	t.find(text, func(post standin.Post) bool { return strings.Contains(post.Text, text) })
}

func (t *thread) file(name string) []byte {
	t.tb.Helper()
	// A Telegram photo has no name of its own.
	return t.find(name, func(post standin.Post) bool {
		return post.File != nil && (post.File.Name == name || post.File.Name == "" && post.File.IsPicture)
	}).File.Data
}

func (t *thread) withButton(label string) standin.Post {
	t.tb.Helper()
	return t.find("a button "+label, func(post standin.Post) bool {
		return slices.ContainsFunc(post.Buttons, func(button standin.Button) bool { return button.Label == label })
	})
}

func (t *thread) choose(option string) { t.Press(t.user, t.withButton(option), option) }

func (t *thread) pressStop() { t.choose("Stop") }

func (t *thread) shown() string {
	var text strings.Builder
	for _, post := range t.Posts() {
		if text.WriteString(post.Text + "\n"); post.File != nil {
			text.WriteString("Saved " + post.File.Name + "\n")
		}
	}
	return text.String()
}

// console is `deckhand chat` on a real terminal device.
type console struct {
	*install
	process  *process
	keyboard *os.File
	screen   transcript
}

func (c *console) start() {
	keyboard, device, err := pty.Open()
	if err != nil {
		c.tb.Fatal(err)
	}
	defer device.Close()
	c.tb.Cleanup(func() {
		if _ = keyboard.Close(); c.tb.Failed() {
			c.tb.Logf("the screen:\n%s", strings.Join(strings.Fields(c.shown()), " "))
		}
	})
	_ = pty.Setsize(keyboard, &pty.Winsize{Rows: 50, Cols: 110})
	go func() { _, _ = io.Copy(&c.screen, keyboard) }()

	welcomes := strings.Count(c.shown(), "/quit leaves")
	c.keyboard, c.process = keyboard, c.command("chat", "--user", "ada", "--out", "out")
	command := c.process.command
	command.Stdin, command.Stdout, command.SysProcAttr = device, device, &syscall.SysProcAttr{Setsid: true, Setctty: true}
	c.process.start()
	eventually(c.tb, "the welcome", func() bool { return strings.Count(c.shown(), "/quit leaves") > welcomes })
}

func (c *console) crash() {
	c.process.signal(syscall.SIGKILL)
	c.start()
}

func (c *console) send(text string, files ...standin.File) {
	for _, file := range files {
		fmt.Fprintf(c.keyboard, "/attach %s\r", c.write(file))
	}
	fmt.Fprint(c.keyboard, text+"\r")
}

func (c *console) see(text string) {
	c.tb.Helper()
	eventually(c.tb, text, func() bool { return strings.Contains(c.shown(), text) })
}

func (c *console) file(name string) []byte {
	c.see("Saved out/" + name)
	return c.saved("out")[name]
}

func (c *console) choose(option string) {
	c.see(". " + option)
	before, _, _ := strings.Cut(c.shown(), ". "+option)
	c.send(before[len(before)-1:])
}

func (c *console) pressStop() { fmt.Fprint(c.keyboard, "\x03") }

func (c *console) shown() string { return ansi.Strip(c.screen.String()) }

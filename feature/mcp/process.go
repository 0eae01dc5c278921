package mcp

import (
	"bufio"
	"bytes"
	"cmp"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"deckhand/internal/async"
)

// inherited is all that a server gets of the gateway's environment.
var inherited = []string{"HOME", "LANG", "LC_ALL", "LOGNAME", "PATH", "SHELL", "TMPDIR", "TZ", "USER"}

// watch leads the server's process group, and ends it when the gateway's end of a pipe
// closes. So even a gateway that is killed leaves nothing, not even the children of npx.
const watch = `trap '' TERM; read -r _; kill -TERM 0; sleep 2; kill -KILL 0`

// grace is how long a server gets to leave, once its input has ended and again once it has been signalled.
const grace = time.Second

// process is a stdio server.
type process struct {
	transport sdk.IOTransport
	watcher   *exec.Cmd
	scratch   string
	exited    chan struct{}
	// status may be read once it has exited.
	status error
	noise  tail
}

func startProcess(c *Config) (p *process, err error) {
	p = &process{watcher: exec.Command("/bin/sh", "-c", watch), exited: make(chan struct{})}
	p.watcher.Env, p.watcher.SysProcAttr = []string{"PATH=/usr/bin:/bin"}, &syscall.SysProcAttr{Setpgid: true}
	if _, err = p.watcher.StdinPipe(); err == nil {
		err = p.watcher.Start()
	}
	if err != nil {
		return nil, err
	}
	if err := p.start(c); err != nil {
		p.sweep()
		return nil, err
	}
	return p, nil
}

func (p *process) start(c *Config) (err error) {
	// Not the gateway's own folder, where many a server would find .env and load it.
	if p.scratch, err = os.MkdirTemp("", "deckhand-mcp-"); err != nil {
		return err
	}
	command := exec.Command(findCommand(c), c.args...)
	command.Dir, command.Env, command.WaitDelay = cmp.Or(c.folder, p.scratch), []string{}, grace
	if _, err := os.Stat(command.Dir); err != nil {
		return fmt.Errorf("its cwd: %w", err)
	}
	for _, name := range inherited {
		if value, ok := os.LookupEnv(name); ok {
			command.Env = append(command.Env, name+"="+value)
		}
	}
	for name, value := range c.env {
		command.Env = append(command.Env, name+"="+value)
	}
	command.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pgid: p.watcher.Process.Pid}
	output, stdout := io.Pipe()
	command.Stdout, command.Stderr = stdout, &p.noise
	if p.transport.Writer, err = command.StdinPipe(); err != nil {
		return err
	}
	if err := command.Start(); err != nil {
		return err
	}
	messages, sifted := io.Pipe()
	p.transport.Reader = messages
	go func() {
		p.status = command.Wait()
		close(p.exited)
		_ = stdout.Close()
	}()
	go func() {
		_ = sifted.CloseWithError(p.sift(output, sifted))
		_ = output.Close()
	}()
	return nil
}

// findCommand heeds a PATH that the server was given.
func findCommand(c *Config) string {
	for _, folder := range filepath.SplitList(c.env["PATH"]) {
		if path, err := exec.LookPath(within(folder, c.command)); err == nil {
			return path
		}
	}
	return c.command
}

// sift drops the banners and logs that careless servers print among their messages, at which the SDK would hang up.
func (p *process) sift(output io.Reader, messages io.Writer) error {
	lines := bufio.NewScanner(output)
	lines.Buffer(nil, maxMessage)
	for lines.Scan() {
		into := messages
		if line := bytes.TrimLeft(lines.Bytes(), " \t["); !bytes.HasPrefix(line, []byte("{")) || !bytes.Contains(line, []byte(`"jsonrpc"`)) {
			into = &p.noise
		}
		if _, err := fmt.Fprintf(into, "%s\n", lines.Bytes()); err != nil {
			return err
		}
	}
	if lines.Err() != nil {
		return errTooLarge
	}
	return nil
}

// lastWords says how the server ended, if it has.
func (p *process) lastWords(redactor redactor) string {
	if !async.IsClosed(p.exited) {
		return ""
	}
	said := []rune(strings.TrimSpace(redactor.Replace(p.noise.String())))
	return strings.TrimSpace(fmt.Sprintf("its process ended (%v)\n%s", cmp.Or[any](p.status, "exit status 0"), string(said[max(0, len(said)-500):])))
}

func (p *process) stop() {
	_ = p.transport.Writer.Close()
	if !closesWithin(p.exited, grace) {
		_ = syscall.Kill(-p.watcher.Process.Pid, syscall.SIGTERM)
		closesWithin(p.exited, grace)
	}
	p.sweep()
	_ = p.transport.Reader.Close()
}

// sweep kills the group while its leader is unreaped, and its id therefore still ours.
func (p *process) sweep() {
	_ = syscall.Kill(-p.watcher.Process.Pid, syscall.SIGKILL)
	_ = p.watcher.Wait()
	_ = os.RemoveAll(p.scratch)
}

func closesWithin(done <-chan struct{}, limit time.Duration) bool {
	select {
	case <-done:
		return true
	case <-time.After(limit):
		return false
	}
}

// tail keeps the end of what is written to it: far more than is shown, so that no secret shown is cut in half before it is hidden.
type tail struct {
	mu   sync.Mutex
	text []byte
}

func (t *tail) Write(data []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.text = append(t.text, data...)
	t.text = t.text[max(0, len(t.text)-32<<10):]
	return len(data), nil
}

func (t *tail) String() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return string(t.text)
}

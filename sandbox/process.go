package sandbox

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"math"
	"strconv"
	"strings"
	"sync"
	"time"

	"golang.org/x/crypto/ssh"

	"deckhand/internal/async"
)

// tooManyProcesses is the number of processes at which a sandbox counts as overrun.
const tooManyProcesses = MaxProcesses - 32

// launcher is the only command line that sshd is given. It reads the set-up and
// the script from standard input, since a long script fits no command line, and
// prints its pid once the script is sure to run. Its low priority and high OOM
// score keep sshd answering, and alive, whatever the script does.
var launcher = `exec nice -n 19 bash --norc -c '` +
	`set -- /proc/[0-9]*; [ $# -lt ` + strconv.Itoa(tooManyProcesses) + ` ] || exit; set --; ` +
	`echo 1000 >/proc/self/oom_score_adj; unset SSH_CLIENT SSH_CONNECTION; ` +
	`IFS= read -rd "" _setup; IFS= read -rd "" _script; eval "$_setup"; echo $$; eval "$_script"' bash`

// ErrNotStarted accompanies the loss of a box when the work never began, so that it
// is safe to try again on the next box.
var ErrNotStarted = errors.New("nothing was run")

// process is a script that runs in a session and process group of its own.
type process struct {
	box     *Box
	channel ssh.Channel
	output  *bufio.Reader
	pid     int
	closed  sync.Once

	// exited is closed when the script ends, though children may hold its output
	// open for longer. Then status is its exit status, or signal what killed it.
	exited chan struct{}
	status int
	signal string
}

// launch starts a script, with its streams arranged by redirect, in a folder that
// is given an outputs/ if it has none. The gateway's own scripts run in the root.
func (b *Box) launch(folder, redirect, script string) (*process, error) {
	if strings.ContainsRune(script, 0) {
		return nil, errors.New("a command cannot contain a NUL character")
	}
	defer b.deadline()()
	p, err := b.tryLaunch(b.setup(folder, redirect) + "\x00" + script + "\x00")
	if err != nil {
		return nil, fmt.Errorf("%w (%w)", b.markLost("it could not start another process"), ErrNotStarted)
	}
	return p, nil
}

func (b *Box) setup(folder, redirect string) string {
	// Numeric libraries would start a thread for each of the host's cores.
	threads := int(math.Ceil(b.limits.CPUs))
	setup := fmt.Sprintf("export OMP_NUM_THREADS=%[1]d OPENBLAS_NUM_THREADS=%[1]d; exec %[2]s", threads, redirect)
	if folder == "/" {
		return "cd /; " + setup
	}
	setup += "; export TZ=" + Quote(b.tz())
	if b.full.Load() { // or each new try would write on until the next poll caught it
		setup += fmt.Sprint("; ulimit -Sf ", fullFileSize>>10)
	}
	return fmt.Sprintf("{ [ -d %[1]s/outputs ] || mkdir -p %[1]s/outputs; cd %[1]s; } 2>/dev/null; %[2]s", Quote(folder), setup)
}

func (b *Box) tryLaunch(input string) (*process, error) {
	channel, requests, err := b.client.OpenChannel("session", nil)
	if err != nil {
		return nil, err
	}
	p := &process{box: b, channel: channel, output: bufio.NewReaderSize(channel, 32<<10), exited: make(chan struct{})}
	go p.awaitExit(requests)
	if _, err := channel.SendRequest("exec", false, ssh.Marshal(struct{ Command string }{launcher})); err != nil {
		return nil, err
	}
	if _, err := io.WriteString(channel, input); err != nil {
		return nil, err
	}
	line, err := p.output.ReadSlice('\n')
	if err != nil {
		return nil, err
	}
	p.pid, err = strconv.Atoi(strings.TrimSpace(string(line)))
	return p, err
}

func (p *process) awaitExit(requests <-chan *ssh.Request) {
	defer ssh.DiscardRequests(requests)
	defer close(p.exited)
	for request := range requests {
		var status struct{ Code uint32 }
		var signal struct {
			Name string
			Rest []byte `ssh:"rest"`
		}
		switch {
		case request.Type == "exit-status" && ssh.Unmarshal(request.Payload, &status) == nil:
			p.status = int(status.Code)
			return
		case request.Type == "exit-signal" && ssh.Unmarshal(request.Payload, &signal) == nil:
			p.signal = fmt.Sprintf("%.24s", signal.Name)
			return
		}
		_ = request.Reply(false, nil)
	}
	_ = p.box.markLost(causeGone) // a session ends without a word only when the connection does
}

func (p *process) running() bool { return !async.IsClosed(p.exited) }

// writeText has a deadline, which Write has not.
func (p *process) writeText(text string) error {
	defer p.box.deadline()()
	_, err := io.WriteString(p.channel, text)
	return err
}

// send signals the process group. It needs no new process, so it works in a full sandbox.
func (p *process) send(signal ssh.Signal) {
	defer p.box.deadline()()
	_, _ = p.channel.SendRequest("signal", false, ssh.Marshal(struct{ Name string }{string(signal)}))
}

// kill ends the process and all that it started.
func (p *process) kill() {
	p.send(ssh.SIGKILL)
	p.killChildren()
	defer p.box.deadline()()
	<-p.exited
}

// killChildren goes by session, to reach those that left the process group.
func (p *process) killChildren() {
	script := fmt.Sprintf("kill -KILL $(pgrep -s %[1]d | grep -vx %[1]d)", p.pid)
	if killer, err := p.box.launch("/", "2>/dev/null </dev/null", script); err == nil {
		defer p.box.deadline()()
		<-killer.exited
		_ = killer.channel.Close()
	}
}

// drain copies the output to a capture until it ends, and then closes the returned channel.
func (p *process) drain(into *capture) <-chan struct{} {
	drained := make(chan struct{})
	go func() {
		_, _ = p.output.WriteTo(into)
		close(drained)
		<-p.exited
		_ = p.channel.Close()
	}()
	return drained
}

// closesSoon waits for the output that trails an exit. It reports false if the
// output stays open, which means that the script left children running.
func closesSoon(drained <-chan struct{}) bool {
	select {
	case <-drained:
		return true
	case <-time.After(300 * time.Millisecond):
		return false
	}
}

// Quote makes text one word of a script.
func Quote(word string) string { return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'" }

// Pipe starts one of the gateway's own scripts and returns its standard input
// and output. Reads and writes have no deadline: they end when the script or the
// box does, or on Close, which kills all that the script started. Unlike a
// [Background] script, it does not keep an idle sandbox up.
func (b *Box) Pipe(script string) (io.ReadWriteCloser, error) {
	p, err := b.launch("/", "2>/dev/null", script)
	if err != nil {
		return nil, err
	}
	return p, nil
}

func (p *process) Read(data []byte) (int, error)  { return p.output.Read(data) }
func (p *process) Write(data []byte) (int, error) { return p.channel.Write(data) }

func (p *process) Close() error {
	p.closed.Do(func() {
		if p.box.alive() {
			p.kill()
		}
		_ = p.channel.Close()
	})
	return nil
}

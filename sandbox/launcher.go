package sandbox

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"
)

// tooManyProcesses is the number of processes at which a sandbox counts as overrun.
const tooManyProcesses = MaxProcesses - 32

// launchCommand is the only command line that sshd is given. It reads the set-up and
// the script from standard input, since a long script fits no command line, and
// prints its pid once the script is sure to run. Each comes after its size in bytes,
// without which bash would read a byte at a time. Its low priority and high OOM
// score keep sshd answering, and alive, whatever the script does.
var launchCommand = `exec nice -n 19 bash --norc -c '` +
	`echo 1000 >/proc/self/oom_score_adj; unset SSH_CLIENT SSH_CONNECTION; ` +
	`_read() { local LC_ALL=C; read -r _size && read -rN $_size $1; }; _read _setup && _read _script || exit; unset -f _read; SECONDS=0; ` +
	`set -- /proc/[0-9]*; [ $# -lt ` + strconv.Itoa(tooManyProcesses) + ` ] || exit; set --; ` +
	`eval "$_setup"; echo $$; eval "$_script"' bash`

// ErrNotStarted accompanies the loss of a box when the work never began, so that it
// is safe to try again on the next box.
var ErrNotStarted = errors.New("nothing was run")

// launcher starts every process in a box.
type launcher struct {
	conn   *connection
	cgroup *cgroup
	cpus   float64
	// full is the flag that diskWatch keeps.
	full *atomic.Bool
	// zone is the value of TZ for the model's commands and cells.
	zone atomic.Pointer[string]

	mu sync.Mutex
	// next is a session in which no script has been run yet.
	next *process
}

func (l *launcher) tz() string { return *cmp.Or(l.zone.Load(), new("UTC")) }

// launch starts a script, with its streams arranged by redirect, in a folder that
// is given an outputs/ if it has none. The gateway's own scripts run in the root.
func (l *launcher) launch(folder, redirect, script string) (*process, error) {
	if strings.ContainsRune(script, 0) {
		return nil, errors.New("a command cannot contain a NUL character")
	}
	defer l.conn.deadline()()
	setup := l.setup(folder, redirect)
	p, err := l.tryLaunch(fmt.Sprintf("%d\n%s%d\n%s", len(setup), setup, len(script), script))
	if err != nil {
		return nil, fmt.Errorf("%w (%w)", l.conn.markLost("it could not start another process"), ErrNotStarted)
	}
	return p, nil
}

func (l *launcher) setup(folder, redirect string) string {
	// Numeric libraries would start a thread for each of the host's cores.
	threads := int(math.Ceil(l.cpus))
	setup := fmt.Sprintf("export OMP_NUM_THREADS=%[1]d OPENBLAS_NUM_THREADS=%[1]d; exec %[2]s", threads, redirect)
	if folder == "/" {
		return "cd /; " + setup
	}
	setup += "; export TZ=" + Quote(l.tz())
	if l.full.Load() { // or each new try would write on until the next poll caught it
		setup += fmt.Sprint("; ulimit -Sf ", fullFileSize>>10)
	}
	return fmt.Sprintf("{ [ -d %[1]s/outputs ] || mkdir -p %[1]s/outputs; cd %[1]s; } 2>/dev/null; %[2]s", Quote(folder), setup)
}

// ping checks that the box answers. If it can, it does so by opening the next launch's session, which saves that a round trip.
func (l *launcher) ping() (err error) {
	defer l.conn.deadline()()
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.next == nil {
		if l.next, err = l.openSession(); err == nil {
			return nil
		}
	}
	if _, _, err := l.conn.client.SendRequest("keepalive@openssh.com", true, nil); err != nil {
		return l.conn.markLost(causeGone)
	}
	return nil
}

func (l *launcher) openSession() (*process, error) {
	channel, requests, err := l.conn.client.OpenChannel("session", nil)
	if err != nil {
		return nil, err
	}
	p := &process{launcher: l, channel: channel, output: bufio.NewReaderSize(channel, 32<<10), exited: make(chan struct{})}
	go p.awaitExit(requests)
	return p, nil
}

// prepare starts the next launch's bash ahead of need, since starting it is most of a short command's time.
func (l *launcher) prepare() {
	defer l.conn.deadline()()
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.next == nil {
		l.next, _ = l.openSession() // the launch meets any failure again
	}
	if l.next != nil {
		_ = l.next.startBash()
	}
}

func (l *launcher) tryLaunch(input string) (p *process, err error) {
	l.mu.Lock()
	p, l.next = l.next, nil
	l.mu.Unlock()
	if p != nil {
		if p.begin(input) == nil {
			return p, nil
		}
		_ = p.channel.Close() // the model's code may have killed it as it waited, and it has run nothing
	}
	if p, err = l.openSession(); err != nil {
		return nil, err
	}
	return p, p.begin(input)
}

// run waits for a script that has no input. The output so far comes back even with an error.
func (l *launcher) run(ctx context.Context, folder, script string, timeout time.Duration) (Outcome, error) {
	p, err := l.launch(folder, "2>&1 </dev/null", script)
	if err != nil {
		return Outcome{}, err
	}
	return l.wait(ctx, p, folder != "/", timeout)
}

// wait takes a process's output until it ends. That of the model's own commands is tapped.
func (l *launcher) wait(ctx context.Context, p *process, isTapped bool, timeout time.Duration) (Outcome, error) {
	output := newCapture()
	drained := p.drain(output)
	if isTapped {
		connectTap(ctx, output)
	}

	cut := await(ctx, p.exited, output, timeout)
	if cut != NotCut {
		p.kill()
	}
	leftChildren := !closesSoon(drained)
	outcome := Outcome{Output: output.take(), Cut: cut, Status: p.status, Signal: p.signal}
	if leftChildren {
		output.discard()
		go p.killIfFlooding(output, drained)
		l.cgroup.awaitStableProcessCount()
	}
	return outcome, l.conn.err()
}

// script runs one of the gateway's own.
func (l *launcher) script(ctx context.Context, script string) (Outcome, error) {
	return l.run(ctx, "/", script, callTimeout)
}

// mustRun is script, with an error unless that succeeds.
func (l *launcher) mustRun(ctx context.Context, purpose, script string) error {
	outcome, err := l.script(ctx, script)
	if err == nil && (outcome.Status != 0 || outcome.Signal != "" || outcome.Cut != NotCut) {
		return fmt.Errorf("cannot %s: %.500q", purpose, outcome.Output)
	}
	return err
}

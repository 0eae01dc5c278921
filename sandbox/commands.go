package sandbox

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"
	"sync"
	"time"
)

const maxBackground = 16

// prepareAfter lets a command's result reach the model before the next one's bash takes the processor.
const prepareAfter = 15 * time.Millisecond

// Commands runs bash scripts in a box, and keeps those that go on in the background.
type Commands struct {
	launcher *launcher
	watchdog *watchdog

	mu         sync.Mutex
	background []*Background
	lastID     int
}

// Shell runs a bash script in a folder, with no input. The output so far comes back even with an error.
// It is as a terminal would show it, unless the folder is the root, where the gateway's own scripts run.
func (c *Commands) Shell(ctx context.Context, folder, script string, timeout time.Duration) (Outcome, error) {
	if folder == "/" {
		return c.launcher.run(ctx, folder, script, timeout)
	}
	finish := c.watchdog.beginCall(ctx)
	outcome, err := c.launcher.run(ctx, folder, script, timeout)
	finish(&outcome, 0)
	time.AfterFunc(prepareAfter, c.launcher.prepare) // one command is often followed by another
	return outcome, cmp.Or(err, c.launcher.conn.err())
}

// Start runs a bash script in a folder, in the background.
func (c *Commands) Start(folder, script string) (*Background, error) {
	if !c.makeRoomInBackground() {
		return nil, fmt.Errorf("%d background processes are running already; kill one first", maxBackground)
	}
	p, err := c.launcher.launch(folder, "2>&1", script)
	if err != nil {
		return nil, err
	}
	job := &Background{process: p, watchdog: c.watchdog, output: newCapture(), killsBefore: c.watchdog.cgroup.kills.Load()}
	job.drained = p.drain(job.output)
	go p.killIfFlooding(job.output, job.drained)

	c.mu.Lock()
	defer c.mu.Unlock()
	c.lastID++
	job.ID = c.lastID
	c.background = append(c.background, job)
	return job, nil
}

// makeRoomInBackground forgets the oldest finished process when the list is full.
func (c *Commands) makeRoomInBackground() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	if len(c.background) < maxBackground {
		return true
	}
	i := slices.IndexFunc(c.background, func(job *Background) bool { return !job.Running() })
	if i >= 0 {
		c.background = slices.Delete(c.background, i, i+1)
	}
	return i >= 0
}

// Background returns the background process with that id, or nil.
func (c *Commands) Background(id int) *Background {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, job := range c.background {
		if job.ID == id {
			return job
		}
	}
	return nil
}

func (c *Commands) hasBackground() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.ContainsFunc(c.background, (*Background).Running)
}

// Pipe starts one of the gateway's own scripts and returns its standard input
// and output. Reads and writes have no deadline: they end when the script or the
// box does, or on Close, which kills all that the script started. Unlike a
// [Background] script, it does not keep an idle sandbox up.
func (c *Commands) Pipe(script string) (io.ReadWriteCloser, error) { return c.PipeIn("/", script) }

// PipeIn is Pipe for a script that writes in a folder of the workspace, and so can write little while that is full.
func (c *Commands) PipeIn(folder, script string) (io.ReadWriteCloser, error) {
	p, err := c.launcher.launch(folder, "2>/dev/null", script)
	if err != nil {
		return nil, err
	}
	return p, nil
}

// KillGiven ends the programs that were started with an owner's variables, however they were left running.
// A kernel or a [Background] script got them after its start, and is not found.
func (c *Commands) KillGiven(owner string) {
	script := fmt.Sprintf("kill -KILL $(grep -lszxF %s /proc/[0-9]*/environ | cut -d/ -f3)", Quote(markVariable+"="+owner))
	_, _ = c.launcher.script(context.Background(), script) // a box that cannot run it is lost, with its processes
}

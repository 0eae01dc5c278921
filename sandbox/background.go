package sandbox

import (
	"context"
	"fmt"
	"slices"
	"time"
)

const maxBackground = 16

// Background is a script that goes on after the call that started it.
type Background struct {
	// ID is unique within the box.
	ID int

	process *process
	output  *capture
	drained <-chan struct{}
	// killsBefore is how often memory had run out when it started.
	killsBefore int64
}

// Start runs a bash script in a folder, in the background.
func (b *Box) Start(folder, script string) (*Background, error) {
	if !b.makeRoomInBackground() {
		return nil, fmt.Errorf("%d background processes are running already; kill one first", maxBackground)
	}
	p, err := b.launch(folder, "2>&1", script)
	if err != nil {
		return nil, err
	}
	job := &Background{process: p, output: newCapture(), killsBefore: b.memory.kills.Load()}
	job.drained = p.drain(job.output)
	go p.killIfFlooding(job.output, job.drained)

	b.mu.Lock()
	defer b.mu.Unlock()
	b.lastID++
	job.ID = b.lastID
	b.background = append(b.background, job)
	return job, nil
}

// makeRoomInBackground forgets the oldest finished process when the list is full.
func (b *Box) makeRoomInBackground() bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	if len(b.background) < maxBackground {
		return true
	}
	i := slices.IndexFunc(b.background, func(job *Background) bool { return !job.Running() })
	if i >= 0 {
		b.background = slices.Delete(b.background, i, i+1)
	}
	return i >= 0
}

// Background returns the background process with that id, or nil.
func (b *Box) Background(id int) *Background {
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, job := range b.background {
		if job.ID == id {
			return job
		}
	}
	return nil
}

func (b *Box) hasBackground() bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	return slices.ContainsFunc(b.background, (*Background).Running)
}

// Running reports whether the script has yet to end.
func (job *Background) Running() bool { return job.process.running() }

// Wait waits up to timeout for the script to end, and returns its output since
// the last wait. If it is still running, Cut says why the wait ended.
func (job *Background) Wait(ctx context.Context, timeout time.Duration) (Outcome, error) {
	p, b := job.process, job.process.box
	wasFull := b.full.Load()
	outcome := Outcome{Cut: await(ctx, p.exited, newCapture(), timeout)}
	if !p.running() {
		closesSoon(job.drained)
		outcome = Outcome{Status: p.status, Signal: p.signal}
	}
	if outcome.Killed() && b.memory.readKills() > job.killsBefore {
		outcome.Memory = b.memory.whyKilled(ctx, false)
	}
	outcome.Output, outcome.Disk = renderTerminal(job.output.take()), b.disk.noteAfterCall(ctx, wasFull)
	return outcome, b.Err()
}

// Write sends text to the script's standard input.
func (job *Background) Write(text string) error { return job.process.writeText(text) }

// Kill ends the script and all that it started.
func (job *Background) Kill() { job.process.kill() }

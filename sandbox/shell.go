package sandbox

import (
	"cmp"
	"context"
	"time"
)

// Outcome is how a command or a cell went.
type Outcome struct {
	// Output is standard output and error as they came, up to the end or the cut.
	Output string
	// Cut is set if the gateway ended it.
	Cut Cut
	// Status is the exit status, unless Signal names what killed the process.
	Status int
	Signal string
	// Memory and Disk tell the model how those limits affected the work, if they did.
	Memory, Disk string
}

// Killed reports whether the process or its last command got SIGKILL. Unless
// the gateway cut it short, that nearly always means that memory ran out.
func (o Outcome) Killed() bool { return o.Signal == "KILL" || o.Status == 128+9 }

// Cut is a reason for ending work early.
type Cut int

// The reasons for ending work early.
const (
	NotCut Cut = iota
	TimedOut
	Cancelled
	Flooded
)

// Shell runs a bash script in a folder, with no input. The output so far comes back even with an error.
// It is as a terminal would show it, unless the folder is the root, where the gateway's own scripts run.
func (b *Box) Shell(ctx context.Context, folder, script string, timeout time.Duration) (Outcome, error) {
	if folder == "/" {
		return b.shell(ctx, folder, script, timeout)
	}
	finish := b.beginCall(ctx)
	outcome, err := b.shell(ctx, folder, script, timeout)
	finish(&outcome)
	return outcome, cmp.Or(err, b.Err())
}

// beginCall is for a command or a cell of the model's. It returns a function that makes the outcome ready for the model.
func (b *Box) beginCall(ctx context.Context) (finish func(*Outcome)) {
	wasFull, memoryNote := b.full.Load(), b.memory.beginCall()
	return func(outcome *Outcome) {
		outcome.Output = renderTerminal(outcome.Output)
		outcome.Disk, outcome.Memory = b.disk.noteAfterCall(ctx, wasFull), memoryNote(ctx, *outcome)
	}
}

func (b *Box) shell(ctx context.Context, folder, script string, timeout time.Duration) (Outcome, error) {
	p, err := b.launch(folder, "2>&1 </dev/null", script)
	if err != nil {
		return Outcome{}, err
	}
	output := newCapture()
	drained := p.drain(output)

	cut := await(ctx, p.exited, output, timeout)
	if cut != NotCut {
		p.kill()
	}
	leftChildren := !closesSoon(drained)
	outcome := Outcome{Output: output.take(), Cut: cut, Status: p.status, Signal: p.signal}
	if leftChildren {
		output.discard()
		go p.killIfFlooding(output, drained)
		b.awaitStableProcessCount()
	}
	return outcome, b.Err()
}

// await waits for work to be done, or for a reason to cut it short.
func await(ctx context.Context, done <-chan struct{}, output *capture, timeout time.Duration) Cut {
	select {
	case <-done:
		return NotCut
	case <-time.After(timeout):
		return TimedOut
	case <-ctx.Done():
		return Cancelled
	case <-output.flooded:
		return Flooded
	}
}

// killIfFlooding keeps output that nobody waits for from occupying the gateway.
func (p *process) killIfFlooding(output *capture, drained <-chan struct{}) {
	select {
	case <-output.flooded:
		_, _ = output.Write([]byte("\n[killed for printing without end]\n"))
		p.kill()
	case <-drained:
	}
}

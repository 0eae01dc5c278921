package sandbox

import (
	"bufio"
	"bytes"
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"time"

	"golang.org/x/crypto/ssh"

	"deckhand/internal/async"
	"deckhand/store"
)

const (
	maxIdleKernels = 3
	maxKernelReply = 256 << 10
	// An interrupt is repeated, in case it came before the cell began, and then becomes a kill.
	interruptEvery = 250 * time.Millisecond
	interruptTries = 8
)

// Cell is how a piece of Python went.
type Cell struct {
	Outcome
	// Raised is set if the code ended in an exception, whose traceback is in Output.
	Raised  bool
	Figures []store.Figure
	// KernelDied is set if the Python process ended, and its variables with it.
	KernelDied bool
	// First is set for a process's first cell.
	First bool
}

// kernel is the gateway's end of image/files/python/deckhand/kernel.py. Cells go
// down its standard input, and what they print comes up its standard output,
// followed by a marker. Replies travel apart, on its standard error.
type kernel struct {
	id      string
	process *process
	output  *capture
	// marks and replies each carry one value a cell. They close when the kernel's streams do.
	marks   chan struct{}
	replies chan kernelReply

	// idleSince is zero while a cell runs. Box.mu guards it.
	idleSince time.Time
	// used is set once it has been given a cell, and previousKilledForMemory if the kernel before it was killed for memory while idle.
	used, previousKilledForMemory bool
}

type kernelReply struct {
	OK      bool           `json:"ok"`
	Figures []store.Figure `json:"figures"`
}

// Session is one agent's Python in a folder. Its kernel starts when it is first needed.
type Session struct {
	// Variables are put in the kernel's environment before a cell runs, and stay there.
	Variables Variables

	box *Box
	key string
}

// keySeparator separates a session's folder from its name in a kernel's key.
const keySeparator = "\x00"

// Session returns the folder's own session if name is empty. One with a name
// shares no variables with that, and its kernel stays until it is closed.
func (b *Box) Session(folder, name string) Session {
	if name != "" {
		folder += keySeparator + name
	}
	return Session{box: b, key: folder}
}

// Python runs code in the folder's own session.
func (b *Box) Python(ctx context.Context, folder, code string, timeout time.Duration) (Cell, error) {
	return b.Session(folder, "").Python(ctx, code, timeout)
}

// Python runs one cell at a time. The output so far comes back even with an error.
func (s Session) Python(ctx context.Context, code string, timeout time.Duration) (Cell, error) {
	b := s.box
	k, err := b.kernelFor(s.key)
	if err != nil {
		return Cell{}, err
	}
	finish, first := b.beginCall(ctx), b.setBusy(k)
	cell := k.run(ctx, code, s.Variables.all(), timeout)
	cell.First = first
	if cell.KernelDied {
		b.forgetKernel(s.key, k)
	}
	b.setIdle(k)
	finish(&cell.Outcome)
	if first && k.previousKilledForMemory {
		cell.Memory = strings.TrimSpace(fmt.Sprintf(killedIdle, b.memory.limit()) + " " + cell.Memory)
	}
	return cell, b.Err()
}

// KernelID is different for each Python process, and empty if the session has none.
func (s Session) KernelID() string {
	if k := s.box.liveKernel(s.key); k != nil {
		return k.id
	}
	return ""
}

// Close ends the session's kernel, if it has one.
func (s Session) Close() {
	if k := s.box.liveKernel(s.key); k != nil {
		s.box.forgetKernel(s.key, k)
		k.process.send(ssh.SIGKILL)
	}
}

// forgetKernel drops a kernel whose end has been reported. So a dead one that is still listed must have died between cells.
func (b *Box) forgetKernel(key string, k *kernel) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.kernels[key] == k {
		delete(b.kernels, key)
	}
}

// killedForMemory reports whether a session's kernel was killed for memory between cells.
func (b *Box) killedForMemory(key string) bool {
	b.mu.Lock()
	k := b.kernels[key]
	killed := k != nil && k.used && !k.process.running() && k.process.signal == "KILL"
	b.mu.Unlock()
	return killed && b.memory.readKills() > 0
}

func (b *Box) liveKernel(key string) *kernel {
	b.mu.Lock()
	defer b.mu.Unlock()
	if k := b.kernels[key]; k != nil && k.process.running() {
		return k
	}
	return nil
}

// setBusy marks a kernel as running a cell, and reports whether that is its first.
func (b *Box) setBusy(k *kernel) (first bool) {
	b.mu.Lock()
	defer b.mu.Unlock()
	first = !k.used
	k.used, k.idleSince = true, time.Time{}
	return first
}

func (b *Box) setIdle(k *kernel) {
	b.mu.Lock()
	defer b.mu.Unlock()
	k.idleSince = time.Now()
}

func (b *Box) kernelFor(key string) (*kernel, error) {
	b.launching.Lock()
	defer b.launching.Unlock()
	if k := b.liveKernel(key); k != nil {
		return k, nil
	}
	folder, _, named := strings.Cut(key, keySeparator)
	if !named {
		for _, spare := range b.evictKernels() {
			spare.process.send(ssh.SIGKILL)
		}
	}
	id := rand.Text()[:10]
	// -P keeps an upload such as json.py from shadowing the kernel's own imports.
	p, err := b.launch(folder, "3>&2 2>&1", "exec python -P -m deckhand.kernel "+id)
	if err != nil {
		return nil, err
	}
	k := &kernel{
		id: id, process: p, output: newCapture(), idleSince: time.Now(), previousKilledForMemory: b.killedForMemory(key),
		marks: make(chan struct{}, 1), replies: make(chan kernelReply, 1),
	}
	go k.readOutput(b)
	go k.readReplies()
	b.mu.Lock()
	defer b.mu.Unlock()
	b.kernels[key] = k
	return k, nil
}

// evictKernels drops the longest-idle kernels to make room for another, and returns them for the caller to kill.
func (b *Box) evictKernels() (spare []*kernel) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for key, k := range b.kernels {
		if k.process.running() && !k.idleSince.IsZero() && !strings.Contains(key, keySeparator) {
			spare = append(spare, k)
		}
	}
	slices.SortFunc(spare, func(x, y *kernel) int { return x.idleSince.Compare(y.idleSince) })
	spare = spare[:max(0, len(spare)+1-maxIdleKernels)]
	maps.DeleteFunc(b.kernels, func(_ string, k *kernel) bool { return slices.Contains(spare, k) })
	return spare
}

func (k *kernel) run(ctx context.Context, code string, variables map[string]string, timeout time.Duration) Cell {
	request, _ := json.Marshal(map[string]any{"code": code, "zone": k.process.box.tz(), "variables": variables})
	_ = k.process.writeText(string(request) + "\n") // if this fails the kernel is dead, which is seen below

	var reply kernelReply
	var replied bool
	done := make(chan struct{})
	go func() {
		defer close(done)
		select {
		case reply, replied = <-k.replies:
		case <-k.process.exited:
		}
	}()

	cut := await(ctx, done, k.output, timeout)
	if cut != NotCut {
		k.interrupt(done)
	}
	if replied && k.awaitMark() {
		return Cell{Outcome: Outcome{Output: k.output.take(), Cut: cut}, Raised: !reply.OK, Figures: reply.Figures}
	}
	closesSoon(k.process.exited) // a kernel that is dying should name its own cause
	k.process.kill()
	closesSoon(k.marks)
	outcome := Outcome{Output: k.output.take(), Cut: cut, Status: k.process.status, Signal: k.process.signal}
	return Cell{Outcome: outcome, KernelDied: true}
}

// interrupt returns once done is closed.
func (k *kernel) interrupt(done <-chan struct{}) {
	for range interruptTries {
		k.process.send(ssh.SIGINT)
		select {
		case <-done:
			k.process.killChildren()
			return
		case <-time.After(interruptEvery):
		}
	}
	k.process.kill()
	<-done
}

func (k *kernel) awaitMark() bool {
	defer k.process.box.deadline()()
	_, ok := <-k.marks
	return ok
}

func (k *kernel) readReplies() {
	defer close(k.replies)
	lines := bufio.NewScanner(k.process.channel.Stderr())
	lines.Buffer(nil, maxKernelReply)
	for lines.Scan() {
		var reply kernelReply
		if json.Unmarshal(lines.Bytes(), &reply) != nil || len(k.replies) > 0 {
			break // the model's code has got at the control channel
		}
		k.replies <- reply
	}
	k.process.send(ssh.SIGKILL)
}

func (k *kernel) readOutput(b *Box) {
	splitAt(k.process.output, []byte("\x00"+k.id+"\x00"), k.output, func() { async.Signal(k.marks) }, func() bool {
		// Between cells nobody is there to interrupt a thread that prints without end.
		b.mu.Lock()
		defer b.mu.Unlock()
		return k.idleSince.IsZero() || len(k.output.flooded) == 0
	})
	close(k.marks)
	k.process.send(ssh.SIGKILL)
	<-k.process.exited
	_ = k.process.channel.Close()
}

// splitAt copies from r to w while goOn allows, and calls found in place of each marker.
func splitAt(r io.Reader, marker []byte, w io.Writer, found func(), goOn func() bool) {
	buffer, held := make([]byte, 32<<10), 0
	for goOn() {
		n, err := r.Read(buffer[held:])
		data := buffer[:held+n]
		for {
			before, after, ok := bytes.Cut(data, marker)
			if !ok {
				break
			}
			_, _ = w.Write(before)
			found()
			data = after
		}
		// Hold back an ending that may be the start of a marker.
		held = min(len(data), len(marker)-1)
		for err != nil && held > 0 || !bytes.HasPrefix(marker, data[len(data)-held:]) {
			held--
		}
		_, _ = w.Write(data[:len(data)-held])
		copy(buffer, data[len(data)-held:])
		if err != nil {
			return
		}
	}
}

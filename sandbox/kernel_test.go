package sandbox

import (
	"bufio"
	"bytes"
	"crypto/ed25519"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"reflect"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/pkg/sftp"
	"go.uber.org/goleak"
	"golang.org/x/crypto/ssh"
)

func TestMain(m *testing.M) {
	// The fuzzing engine listens for Ctrl-C, and never stops.
	goleak.VerifyTestMain(m, goleak.IgnoreAnyFunction("os/signal.NotifyContext.func1"))
}

// markerToken stands, in a fuzzed stream, for the marker of the kernel that is running.
const markerToken = "§"

// FuzzKernel has the far end say anything at all, as a model's code can once it
// gets at the kernel's descriptors.
func FuzzKernel(f *testing.F) {
	const ok = `{"ok":true,"figures":[]}` + "\n"
	for _, seed := range [][2]string{
		{"42\n§", ok},
		{"Traceback§late", `{"ok":false,"figures":[{"id":"1","shown":"/tmp/a.png","saved":["b.png"]}]}` + "\n"},
		{"\x00\xff\xc3§§§", ok},
		{"no marker", ok},
		{"§", ok + ok + ok},
		{"§", `{"ok":"yes"}` + "\n"},
		{"§", `{"ok":true,"figures":[null,{"saved":[null]}]}` + "\n"},
		{"§", "null\n"},
		{"§", `{"ok":tr`},
		{"§", strings.Repeat("[", maxKernelReply+1) + "\n"},
		{"", ""},
	} {
		f.Add([]byte(seed[0]), []byte(seed[1]), uint16(3))
	}
	f.Fuzz(func(t *testing.T, output, replies []byte, piece uint16) {
		box := boxWithKernel(t, scriptedKernel{output, replies, int(piece) + 1})
		cell, err := box.Kernels.Python(t.Context(), Workspace, "pass", time.Minute)
		if err != nil || cell.Cut != NotCut {
			t.Fatalf("a kernel's words cost the sandbox, or left the call waiting: %v, cut %d", err, cell.Cut)
		}
		if !utf8.ValidString(cell.Output) || len(cell.Output) > 3*len(output) {
			t.Errorf("the output is %q", cell.Output)
		}

		var want kernelReply
		line, rest, ended := bytes.Cut(replies, []byte("\n"))
		printed, _, marked := bytes.Cut(output, []byte(markerToken))
		switch valid := len(line) < maxKernelReply && json.Unmarshal(line, &want) == nil; {
		case !valid || !marked:
			if !cell.KernelDied || cell.Figures != nil {
				t.Errorf("got %+v from a kernel that broke the protocol", cell)
			}
		case ended && len(rest) == 0:
			if cell.KernelDied || cell.Raised == want.OK || !reflect.DeepEqual(cell.Figures, want.Figures) ||
				utf8.Valid(printed) && !bytes.ContainsAny(output, "\r\b\x1b") && !strings.HasPrefix(cell.Output, string(printed)) {
				t.Errorf("got %+v, want %+v after %q", cell, want, printed)
			}
		}
	})
}

// scriptedKernel answers its first cell with these streams, in pieces of a given size.
type scriptedKernel struct {
	output, replies []byte
	piece           int
}

// boxWithKernel connects a box to an SSH server on which every other script ends at once.
func boxWithKernel(t *testing.T, k scriptedKernel) *Box {
	config := &ssh.ServerConfig{NoClientAuth: true}
	key, err := ssh.NewSignerFromKey(ed25519.NewKeyFromSeed(make([]byte, ed25519.SeedSize)))
	if err != nil {
		t.Fatal(err)
	}
	config.AddHostKey(key)
	near, far := duplex(t)
	var served sync.WaitGroup
	served.Go(func() {
		defer far.Close()
		_, sessions, requests, err := ssh.NewServerConn(streamConn{far}, config)
		if err != nil {
			return
		}
		go ssh.DiscardRequests(requests)
		for session := range sessions {
			if channel, requests, err := session.Accept(); err == nil {
				served.Go(func() { k.serve(channel, requests) })
			}
		}
	})
	conn, err := connect(near)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		_ = conn.markLost(causeGone)
		served.Wait()
	})
	return newBox(conn, Limits{}, new(atomic.Bool))
}

func (k scriptedKernel) serve(channel ssh.Channel, requests <-chan *ssh.Request) {
	exit := sync.OnceFunc(func() {
		_, _ = channel.SendRequest("exit-status", false, make([]byte, 4))
		_ = channel.Close()
	})
	if first := <-requests; first != nil && first.Type == "subsystem" {
		_ = first.Reply(true, nil)
		go ssh.DiscardRequests(requests)
		_ = sftp.NewRequestServer(channel, sftp.InMemHandler()).Serve()
		return
	}
	go func() {
		for request := range requests {
			if request.Type == "signal" {
				exit()
			}
		}
	}()
	input := bufio.NewReader(channel)
	var script []byte
	for range 2 { // the set-up comes first
		var size int
		_, _ = fmt.Fscanln(input, &size)
		script, _ = io.ReadAll(io.LimitReader(input, int64(size)))
	}
	_, _ = io.WriteString(channel, "7\n")
	_, id, isKernel := strings.Cut(string(script), "deckhand.kernel ")
	if isKernel {
		_, _ = input.ReadString('\n')
		k.write(channel, bytes.ReplaceAll(k.output, []byte(markerToken), []byte("\x00"+id+"\x00")))
		k.write(channel.Stderr(), k.replies)
	}
	// One that stayed silent would rightly be waited for, until the call's timeout.
	if !isKernel || !bytes.Contains(k.output, []byte(markerToken)) || !bytes.Contains(k.replies, []byte("\n")) {
		exit()
	}
}

func (k scriptedKernel) write(w io.Writer, data []byte) {
	for piece := range slices.Chunk(data, max(k.piece, len(data)/64)) {
		_, _ = w.Write(piece)
	}
}

// pipeEnd is one side of two pipes. Unlike net.Pipe they buffer, and both sides of SSH speak first.
type pipeEnd struct{ in, out *os.File }

func (e pipeEnd) Read(p []byte) (int, error)  { return e.in.Read(p) }
func (e pipeEnd) Write(p []byte) (int, error) { return e.out.Write(p) }
func (e pipeEnd) Close() error                { return errors.Join(e.in.Close(), e.out.Close()) }

func duplex(t *testing.T) (near, far pipeEnd) {
	var up, down error
	near.in, far.out, up = os.Pipe()
	far.in, near.out, down = os.Pipe()
	if err := errors.Join(up, down); err != nil {
		t.Fatal(err)
	}
	return near, far
}

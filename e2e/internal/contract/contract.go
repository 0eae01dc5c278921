// Package contract is what every sandbox driver must do, as tests on a real engine.
package contract

import (
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"
	"time"

	"deckhand/sandbox"
	"deckhand/store"
)

// patience only bounds a failure.
const patience = 4 * time.Minute

// Driver is all that the gateway asks of one.
type Driver interface {
	sandbox.Driver
	Ping(ctx context.Context) error
	RemoveWorkspaces(ctx context.Context) error
}

var limits = sandbox.Limits{Memory: 512 << 20, Disk: 64 << 20, CPUs: 0.5}

// Run tests the drivers that open makes, one for each installation.
func Run(t *testing.T, open func(install string, limits sandbox.Limits) Driver) {
	for name, test := range map[string]func(subject){
		"files outlive containers until they are erased": lifecycle,
		"people and installations are kept apart":        separation,
		"a container is confined, and carries streams":   func(s subject) { s.ensure("a", ada); confinement(s); streams(s) },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(newSubject(t, open))
		})
	}
}

// The second is no valid label or name anywhere.
const ada, other store.Person = "slack:U0ADA", "terminal:李雷@example.com"

type subject struct {
	*testing.T
	Driver
	ctx  context.Context
	open func(string, sandbox.Limits) Driver
}

func newSubject(t *testing.T, open func(string, sandbox.Limits) Driver) subject {
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	s := subject{t, open(strings.ToLower(rand.Text()[:12]), limits), ctx, open}
	t.Cleanup(func() {
		defer cancel()
		keys, err := s.List(ctx)
		for _, key := range keys {
			err = errors.Join(err, s.Remove(ctx, key))
		}
		s.must(errors.Join(err, s.RemoveWorkspaces(ctx)))
	})
	return s
}

func (s subject) must(err error) {
	s.Helper()
	if err != nil {
		s.Fatal(err)
	}
}

func (s subject) ensure(key string, person store.Person) {
	s.Helper()
	s.must(s.Ensure(s.ctx, key, person))
}

// attach ends the context that it gave, which the stream must outlive.
func (s subject) attach(key, script string) io.ReadWriteCloser {
	s.Helper()
	ctx, cancel := context.WithCancel(s.ctx)
	defer cancel()
	stream, err := s.Attach(ctx, key, []string{"bash", "-c", script})
	s.must(err)
	context.AfterFunc(s.ctx, func() { _ = stream.Close() })
	return stream
}

func (s subject) wantOutput(key, script, want string) {
	s.Helper()
	output, err := io.ReadAll(s.attach(key, script))
	if got := strings.TrimSpace(string(output)); got != want || err != nil {
		s.Errorf("%s\ngave %q and %v, want %q", script, got, err, want)
	}
}

func (s subject) wantContainers(want ...string) {
	s.Helper()
	keys, err := s.List(s.ctx)
	s.wantKeys("containers", keys, err, want)
}

func (s subject) wantWorkspaces(person store.Person, want ...string) {
	s.Helper()
	keys, err := s.Workspaces(s.ctx, person)
	s.wantKeys("workspaces", keys, err, want)
}

func (s subject) wantKeys(what string, keys []string, err error, want []string) {
	s.Helper()
	if slices.Sort(keys); err != nil || !slices.Equal(keys, want) {
		s.Errorf("the %s are %q, with error %v; want %q", what, keys, err, want)
	}
}

func lifecycle(s subject) {
	s.must(errors.Join(s.Ping(s.ctx), s.Remove(s.ctx, "a"), s.Erase(s.ctx, "a")))
	if _, err := s.Attach(s.ctx, "a", []string{"true"}); err == nil || errors.Is(err, sandbox.ErrEngineDown) {
		s.Errorf("attaching to no container gave %v", err)
	}
	s.ensure("a", ada)
	s.wantOutput("a", "echo kept >/workspace/file; touch /tmp/passing", "")
	s.ensure("a", ada)
	s.wantOutput("a", "cat /workspace/file; test ! -e /tmp/passing || echo the same container", "kept")

	waiting := s.attach("a", "cat")
	s.must(s.Remove(s.ctx, "a"))
	if _, _ = io.Copy(io.Discard, waiting); s.ctx.Err() != nil {
		s.Fatal("a stream outlived its container")
	}
	s.wantContainers()
	s.wantWorkspaces(ada, "a")

	s.must(s.Erase(s.ctx, "a"))
	s.wantWorkspaces(ada)
	s.ensure("a", ada)
	s.wantOutput("a", "test ! -e /workspace/file || echo the same volume", "")
}

func separation(s subject) {
	neighbour := newSubject(s.T, s.open)
	s.ensure("a", ada)
	s.ensure("b", other)
	neighbour.ensure("a", other)
	s.wantOutput("a", "touch /workspace/mine", "")
	s.wantOutput("b", "find /workspace -name mine", "")
	neighbour.wantOutput("a", "find /workspace -name mine", "")
	s.wantContainers("a", "b")
	s.wantWorkspaces(ada, "a")
	s.wantWorkspaces(other, "b")

	neighbour.must(errors.Join(neighbour.Remove(s.ctx, "a"), neighbour.RemoveWorkspaces(s.ctx)))
	neighbour.wantContainers()
	s.wantOutput("a", "find /workspace -name mine", "/workspace/mine")
}

func confinement(s subject) {
	const cgroup = "cd /sys/fs/cgroup; cat %s 2>/dev/null || cat %s"
	for script, want := range map[string]any{
		"echo $(id -u):$(id -g) $HOSTNAME $PWD":                             "1000:1000 sandbox /workspace",
		"echo $(grep -E '^(CapBnd|NoNewPrivs|Seccomp):' /proc/self/status)": "CapBnd: 0000000000000000 NoNewPrivs: 1 Seccomp: 2",
		`awk '$2 == "/" { print substr($4, 1, 3) }' /proc/mounts`:           "ro,",
		"find /run/ -name token 2>/dev/null; true":                          "",
		"cp /bin/echo /tmp/ && /tmp/echo runs":                              "runs",
		"echo $(ulimit -Hf) $(ulimit -Hc)":                                  fmt.Sprint(limits.Disk/1024, " 0"),

		"echo $(df -B1 --output=fstype,size /tmp /dev/shm | tail -n 2)":                  fmt.Sprint("tmpfs ", limits.Memory/4, " tmpfs ", limits.Memory/16),
		fmt.Sprintf(cgroup, "memory.max", "memory/memory.limit_in_bytes"):                limits.Memory,
		fmt.Sprintf("("+cgroup+") | cut -d ' ' -f 1", "cpu.max", "cpu/cpu.cfs_quota_us"): limits.CPUs * 100_000,
	} {
		s.wantOutput("a", script, fmt.Sprint(want))
	}
}

func streams(s subject) {
	sent := make([]byte, 4<<20)
	_, _ = rand.Read(sent)
	echo := s.attach("a", "cat; touch /tmp/ended")
	go func() { _, _ = echo.Write(sent) }()
	received := make([]byte, len(sent))
	if _, err := io.ReadFull(echo, received); err != nil || !bytes.Equal(sent, received) {
		s.Errorf("bytes did not come back as they were sent: %v", err)
	}
	s.must(echo.Close())
	s.wantOutput("a", "until [ -e /tmp/ended ]; do sleep 0.05; done; echo its input ended", "its input ended")

	output, err := io.ReadAll(s.attach("a", "echo out; echo the reason >&2; exit 3"))
	if string(output) != "out\n" || err == nil || err.Error() != "the reason" {
		s.Errorf("a command that failed gave %q and %v", output, err)
	}
}

//go:build crash && linux

package e2e

import (
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"syscall"
	"testing"
	"time"

	"github.com/docker/docker/client"

	"deckhand/sandbox/docker"
)

// Copies of Python use up the memory before the processes, and the sandbox thrashes for a minute.
func TestASandboxRecoversFromAForkLoopInPython(t *testing.T) {
	wreckSandbox(t, []abuse{{"fork loop in Python", python("import os\nwhile True:\n    try: os.fork()\n    except OSError: pass"), []string{"processes", "memory"}}})
}

func TestCrashesAndEngineRestartsLoseNothing(t *testing.T) {
	private := newPrivateEngine(t)
	s := newStorm(t, 20, 4)
	s.engine = private.engine
	s.set("DOCKER_HOST="+s.engine.Host, "DECKHAND_IMAGE="+s.engine.image)

	restart := func(*stormPerson) {
		private.stop()
		if err := private.start(); err != nil {
			t.Error(err)
		}
		s.tally.add("engine restarts")
	}
	for life := range 150 {
		if life%25 == 10 {
			s.live(s.cue(restart, atModelCall, atToolCall, atAnswer))
		} else {
			s.live()
		}
	}
	s.calmAndAudit()
}

// privateEngine is run by scripts/engine, for as long as its folder is locked.
// So it ends with the test's process, however that ends.
type privateEngine struct {
	*engine
	folder *os.File
}

// newPrivateEngine starts an engine in a new folder, and gives it a copy of the sandbox image.
func newPrivateEngine(t *testing.T) *privateEngine {
	shared := needEngine(t)
	// The usual temporary folder may be in memory, and a test's own has too long a name for a socket.
	dir := must(os.MkdirTemp("/var/tmp", "deckhand-crash-"))
	p := &privateEngine{folder: must(os.Open(dir))}
	t.Cleanup(func() {
		p.stop()
		if output, err := asRoot("rm", "-rf", "--one-file-system", dir).CombinedOutput(); err != nil {
			t.Errorf("%s is left: %v: %s", dir, err, output)
		}
	})
	if err := p.start(); err != nil {
		t.Fatal(err)
	}
	api := must(client.NewClientWithOpts(client.WithHost(p.host()), client.WithAPIVersionNegotiation()))
	p.engine = &engine{must(docker.Connect(t.Context(), p.host())), api, shared.image}

	saved := must(shared.api.ImageSave(t.Context(), []string{shared.image}))
	defer saved.Close()
	loaded := must(api.ImageLoad(t.Context(), saved, client.ImageLoadWithQuiet(true)))
	defer loaded.Body.Close()
	if report := must(io.ReadAll(loaded.Body)); !must(p.HasImage(t.Context(), shared.image)) {
		t.Fatalf("the private engine did not take the image: %s", report)
	}
	return p
}

func (p *privateEngine) host() string {
	return "unix://" + filepath.Join(p.folder.Name(), "docker.sock")
}

func (p *privateEngine) start() error {
	dir := p.folder.Name()
	must(0, syscall.Flock(int(p.folder.Fd()), syscall.LOCK_SH))
	if output, err := asRoot("../scripts/engine", dir, strconv.Itoa(os.Getuid())).CombinedOutput(); err != nil {
		return fmt.Errorf("a private engine needs root, or sudo without a password: %w: %s", err, output)
	}
	for deadline := time.Now().Add(patience); time.Now().Before(deadline); time.Sleep(100 * time.Millisecond) {
		if connected, err := docker.Connect(context.Background(), p.host()); err == nil {
			return connected.Close()
		}
	}
	log, _ := os.ReadFile(filepath.Join(dir, "engine.log"))
	return fmt.Errorf("the private engine did not start:\n%s", log)
}

// stop returns when the engine's keeper, which holds a lock of its own, has gone.
func (p *privateEngine) stop() {
	must(0, syscall.Flock(int(p.folder.Fd()), syscall.LOCK_UN))
	if keeper, err := os.Open(filepath.Join(p.folder.Name(), "keeper.lock")); err == nil {
		defer keeper.Close()
		must(0, syscall.Flock(int(keeper.Fd()), syscall.LOCK_SH))
	}
}

func asRoot(command ...string) *exec.Cmd {
	if os.Getuid() != 0 {
		command = append([]string{"sudo", "--non-interactive"}, command...)
	}
	return exec.Command(command[0], command[1:]...)
}

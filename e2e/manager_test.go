package e2e

import (
	"context"
	"errors"
	"io"
	"strings"
	"testing"
	"time"

	"go.uber.org/goleak"

	"deckhand/sandbox"
	"deckhand/sandbox/docker"
	"deckhand/store"
)

// gatedDriver is the real one, with each removal announced and then held until the gate opens.
type gatedDriver struct {
	sandbox.Driver
	removing chan string
	gate     chan struct{}
}

func (d gatedDriver) Remove(ctx context.Context, key string) error {
	d.removing <- key
	<-d.gate
	return d.Driver.Remove(ctx, key)
}

func newManager(tb testing.TB, idle time.Duration, capacity int, wrap func(sandbox.Driver) sandbox.Driver) *sandbox.Manager {
	return newManagerWithin(tb, sandbox.Limits{Memory: 2 << 30, Disk: 5 << 30, CPUs: 1}, idle, capacity, wrap)
}

func newManagerWithin(tb testing.TB, limits sandbox.Limits, idle time.Duration, capacity int, wrap func(sandbox.Driver) sandbox.Driver) *sandbox.Manager {
	e, st := needEngine(tb), must(store.Open(tb.TempDir()))
	var driver sandbox.Driver = &docker.Driver{Engine: e.Engine, Install: st.Install(), Image: e.image, Limits: limits}
	if wrap != nil {
		driver = wrap(driver)
	}
	m := must(sandbox.NewManager(tb.Context(), sandbox.Config{
		Driver: driver, Store: st, Limits: limits, Capacity: capacity, Starts: 2, IdleTimeout: idle,
	}))
	tb.Cleanup(func() {
		m.Close()
		e.erase(tb, st.Install())
		_ = st.Close()
	})
	return m
}

func owner(name string) sandbox.Owner {
	return sandbox.OwnerOf(store.Seat{Person: store.Person("terminal:" + name), Thread: store.Thread{Private: true}})
}

// use holds a person's sandbox for as long as work takes.
func use(m *sandbox.Manager, name string, work func(*sandbox.Box)) {
	lease := must(m.Acquire(context.Background(), owner(name), func() {}))
	defer lease.Release()
	work(must(lease.Box(context.Background())))
}

func runIn(m *sandbox.Manager, name, script string) (output string) {
	use(m, name, func(box *sandbox.Box) {
		output = must(box.Commands.Shell(context.Background(), sandbox.Workspace, script, patience)).Output
	})
	return output
}

func TestWorkThatArrivesDuringTeardownGetsANewContainer(t *testing.T) {
	t.Parallel()
	gated := gatedDriver{removing: make(chan string, 9), gate: make(chan struct{})}
	m := newManager(t, time.Millisecond, 1, func(real sandbox.Driver) sandbox.Driver {
		gated.Driver = real
		return gated
	})
	runIn(m, "ada", "echo kept > file; touch /tmp/old")
	<-gated.removing

	gaveUp, cancel := context.WithCancel(t.Context())
	cancel()
	if lease, err := m.Acquire(gaveUp, owner("ada"), func() {}); err == nil {
		lease.Release()
		t.Error("a sandbox was leased while it was being removed")
	}
	output := make(chan string)
	go func() { output <- runIn(m, "ada", "cat file /tmp/old") }()
	close(gated.gate)
	wantIn(t, <-output, "kept", "/tmp/old: No such file")
}

func TestAtCapacityTheLongestIdleGoesFirst(t *testing.T) {
	t.Parallel()
	m := newManager(t, time.Hour, 2, nil)
	for _, name := range []string{"ada", "bob", "ada", "cy"} {
		runIn(m, name, "true")
	}
	for name, want := range map[string]bool{"ada": true, "bob": false, "cy": true} {
		if up := m.State(owner(name), "").Box != ""; up != want {
			t.Errorf("%s's sandbox is up: %v", name, up)
		}
	}
}

// slowDriver is the real one, with each start held until the gate opens.
type slowDriver struct {
	sandbox.Driver
	gate chan struct{}
}

func (d slowDriver) Ensure(ctx context.Context, key string, person store.Person) error {
	<-d.gate
	return d.Driver.Ensure(ctx, key, person)
}

func TestInARushOnlyThoseWhoNeedASandboxWaitForOne(t *testing.T) {
	t.Parallel()
	gate := make(chan struct{})
	m := newManager(t, time.Hour, 10, func(real sandbox.Driver) sandbox.Driver { return slowDriver{real, gate} })
	for _, name := range []string{"ada", "bob", "cy", "di"} {
		m.Warm(owner(name), sandbox.Workspace)
	}
	if load := m.Load(); load.InUse != 2 {
		t.Errorf("%d are starting on a guess, want the 2 that may start at once", load.InUse)
	}
	close(gate)
	wantIn(t, runIn(m, "di", "echo served"), "served")
}

func TestABackgroundProcessHoldsItsSandbox(t *testing.T) {
	t.Parallel()
	m := newManager(t, 10*time.Millisecond, 2, nil)
	var job *sandbox.Background
	use(m, "ada", func(box *sandbox.Box) { job = must(box.Commands.Start(sandbox.Workspace, "read")) })
	first := m.State(owner("ada"), "").Deadline
	eventually(t, "the deadline to be put off", func() bool { return m.State(owner("ada"), "").Deadline.After(first.Add(50 * time.Millisecond)) })
	if err := job.Write("\n"); err != nil {
		t.Fatal(err)
	}
	eventually(t, "the sandbox to go once the process has ended", func() bool { return m.State(owner("ada"), "").Box == "" })
}

func TestOnlyThreeIdleKernelsStay(t *testing.T) {
	t.Parallel()
	use(newManager(t, time.Hour, 1, nil), "ada", func(box *sandbox.Box) {
		for _, folder := range []string{"a", "b", "c", "a", "d"} {
			must(box.Kernels.Python(t.Context(), "/workspace/"+folder, "1", patience))
		}
		for folder, want := range map[string]bool{"a": true, "b": false, "c": true, "d": true} {
			if up := box.Kernels.Session("/workspace/"+folder, "").KernelID() != ""; up != want {
				t.Errorf("the kernel of %s is up: %v", folder, up)
			}
		}
		eventually(t, "three kernel processes", func() bool {
			return strings.TrimSpace(must(box.Commands.Shell(t.Context(), "/", "pgrep -fc deckhand.kernel", patience)).Output) == "3"
		})
	})
}

// unluckyDriver is the real one, with a mishap in place of each of its next starts.
type unluckyDriver struct {
	sandbox.Driver
	mishaps chan func(key string) error
}

func (d unluckyDriver) Ensure(ctx context.Context, key string, person store.Person) error {
	select {
	case mishap := <-d.mishaps:
		return mishap(key)
	default:
		return d.Driver.Ensure(ctx, key, person)
	}
}

func TestAStartOutlastsARestartingEngineAndARemovalButNotALastingFault(t *testing.T) {
	t.Parallel()
	unlucky := unluckyDriver{mishaps: make(chan func(string) error, 9)}
	m := newManager(t, time.Hour, 2, func(real sandbox.Driver) sandbox.Driver {
		unlucky.Driver = real
		return unlucky
	})
	for range 4 {
		unlucky.mishaps <- func(string) error { return sandbox.ErrEngineDown }
	}
	unlucky.mishaps <- func(key string) error {
		return errors.Join(unlucky.Driver.Ensure(t.Context(), key, "terminal:ada"), unlucky.Remove(t.Context(), key))
	}
	wantIn(t, runIn(m, "ada", "echo up"), "up")

	lasting := errors.New("no such image")
	for range 3 {
		unlucky.mishaps <- func(string) error { return lasting }
	}
	lease := must(m.Acquire(t.Context(), owner("bob"), func() {}))
	defer lease.Release()
	if _, err := lease.Box(t.Context()); !errors.Is(err, lasting) {
		t.Errorf("got %v, want the fault itself", err)
	}
}

func TestAContainerThatTurnsUpAfterTheStartIsRemovedToo(t *testing.T) {
	t.Parallel()
	var driver sandbox.Driver
	m := newManager(t, time.Second, 1, func(real sandbox.Driver) sandbox.Driver {
		driver = real
		return real
	})
	use(m, "ada", func(box *sandbox.Box) {
		// As the engine does for a gateway that was killed after asking. The removal may come mid-way, and fail it.
		if err := driver.Ensure(t.Context(), "0123456789abcdef", "terminal:bob"); err != nil {
			t.Log(err)
		}
		eventually(t, "the stray to go", func() bool { return len(must(driver.List(t.Context()))) == 1 })
		wantIn(t, must(box.Commands.Shell(t.Context(), "/", "echo spared", patience)).Output, "spared")
	})
}

func TestAListingThatIsKilledIsNotTakenForAnEmptyFolder(t *testing.T) {
	t.Parallel()
	use(newManager(t, time.Hour, 1, nil), "ada", func(box *sandbox.Box) {
		must(box.Commands.Start(sandbox.Workspace, `until pid=$(pgrep -x find); do :; done; pkill -KILL -s $(ps -o sid= -p $pid)`))
		eventually(t, "a listing to be killed", func() bool {
			entries, err := box.Files.Find(t.Context(), 1, "/usr")
			if err == nil && len(entries) == 0 {
				t.Fatal("a killed listing passed for an empty one")
			}
			return err != nil
		})
	})
}

// It is not parallel, so that every new goroutine is its own.
func TestAManagerLeavesNoGoroutineBehind(t *testing.T) {
	shared := needEngine(t)
	defer goleak.VerifyNone(t, goleak.IgnoreCurrent())
	defer shared.Close() // its idle connections have goroutines

	t.Run("life", func(t *testing.T) {
		m, ctx := newManager(t, time.Hour, 1, nil), t.Context()
		m.Warm(owner("ada"), sandbox.Workspace)
		use(m, "ada", func(box *sandbox.Box) {
			must(box.Kernels.Python(ctx, sandbox.Workspace, "while True: pass", time.Millisecond))
			must(box.Commands.Shell(ctx, sandbox.Workspace, "sleep 999 &", patience))
			must(box.Commands.Shell(ctx, sandbox.Workspace, "sleep 999", time.Millisecond))
			must(box.Commands.Start(sandbox.Workspace, "sleep 999"))
			must(0, box.Files.Write(ctx, "/workspace/file", strings.NewReader("kept")))
			must(io.WriteString(must(box.Commands.Pipe("cat")), "never read"))
			if _, err := box.Commands.Shell(ctx, "/", "kill -9 -1; sleep 9", patience); err == nil {
				t.Error("the sandbox outlived all its processes")
			}
		})
		wantIn(t, runIn(m, "ada", "cat file"), "kept")
		must(0, m.Reset(ctx, owner("ada")))
		runIn(m, "bob", "sleep 999 &") // takes the one place, and is still up at the end

		worker := must(m.Throwaway("terminal:ada"))
		must(must(worker.Box(ctx)).Commands.Start(sandbox.Workspace, "sleep 999"))
		worker.Release()
	})
}

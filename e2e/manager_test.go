package e2e

import (
	"context"
	"strings"
	"testing"
	"time"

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
	e, st := needEngine(tb), must(store.Open(tb.TempDir()))
	limits := sandbox.Limits{Memory: 2 << 30, Disk: 5 << 30, CPUs: 1}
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
		output = must(box.Shell(context.Background(), sandbox.Workspace, script, patience)).Output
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

func TestABackgroundProcessHoldsItsSandbox(t *testing.T) {
	t.Parallel()
	m := newManager(t, 10*time.Millisecond, 2, nil)
	var job *sandbox.Background
	use(m, "ada", func(box *sandbox.Box) { job = must(box.Start(sandbox.Workspace, "read")) })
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
			must(box.Python(t.Context(), "/workspace/"+folder, "1", patience))
		}
		for folder, want := range map[string]bool{"a": true, "b": false, "c": true, "d": true} {
			if up := box.Session("/workspace/"+folder, "").KernelID() != ""; up != want {
				t.Errorf("the kernel of %s is up: %v", folder, up)
			}
		}
		eventually(t, "three kernel processes", func() bool {
			return strings.TrimSpace(must(box.Shell(t.Context(), "/", "pgrep -fc deckhand.kernel", patience)).Output) == "3"
		})
	})
}

package sandbox

import (
	"context"
	"errors"
	"io"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"deckhand/store"
)

// notingDriver writes down what is removed. Its erasures take a minute.
type notingDriver struct {
	Driver
	key string

	mu     sync.Mutex
	noted  []string
	erased bool
}

func (d *notingDriver) note(what string) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.noted, d.erased = append(d.noted, what), d.erased || what == "erase"
}

func (d *notingDriver) List(context.Context) ([]string, error) { return nil, nil }

func (d *notingDriver) Workspaces(context.Context, store.Person) ([]string, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.erased {
		return nil, nil
	}
	return []string{d.key}, nil
}

func (d *notingDriver) Ensure(context.Context, string, store.Person) error {
	d.note("start")
	return errors.ErrUnsupported
}

func (d *notingDriver) Remove(context.Context, string) error {
	d.note("remove")
	return nil
}

func (d *notingDriver) Erase(context.Context, string) error {
	time.Sleep(time.Minute)
	d.note("erase")
	return nil
}

var adasOwn = OwnerOf(store.Seat{Person: "terminal:ada", Thread: store.Thread{Private: true}})

func withNotingDriver(t *testing.T, test func(*testing.T, *Manager, *notingDriver)) {
	synctest.Test(t, func(t *testing.T) {
		st, err := store.Open(t.TempDir())
		if err != nil {
			t.Fatal(err)
		}
		defer st.Close()
		driver := &notingDriver{key: adasOwn.key()}
		m, err := NewManager(t.Context(), Config{Driver: driver, Store: st, Capacity: 1, Starts: 1, IdleTimeout: time.Minute})
		if err != nil {
			t.Fatal(err)
		}
		defer m.Close()
		test(t, m, driver)
	})
}

func TestNothingRemovesASandboxThatABackupIsReading(t *testing.T) {
	use := func(ctx context.Context, m *Manager, owner Owner) error {
		lease, err := m.Acquire(ctx, owner, func() {})
		if err == nil {
			lease.Release()
		}
		return err
	}
	for name, remove := range map[string]func(context.Context, *Manager) error{
		"reset":  func(ctx context.Context, m *Manager) error { return m.Reset(ctx, adasOwn) },
		"forget": func(ctx context.Context, m *Manager) error { return m.Erase(ctx, adasOwn.person) },
		"eviction": func(ctx context.Context, m *Manager) error {
			return use(ctx, m, OwnerOf(store.Seat{Person: "terminal:bob"}))
		},
		"idleness": func(context.Context, *Manager) error { return nil },
	} {
		withNotingDriver(t, func(t *testing.T, m *Manager, driver *notingDriver) {
			if err := use(t.Context(), m, adasOwn); err != nil {
				t.Fatal(err)
			}
			removed := make(chan error, 1)
			err := m.Transfers.withLease(t.Context(), adasOwn.person, driver.key, func(*Lease) error {
				go func() { removed <- remove(t.Context(), m) }()
				time.Sleep(time.Hour)
				driver.note("read")
				return nil
			})
			if err != nil {
				t.Fatal(err)
			}
			err = <-removed
			time.Sleep(time.Second)
			synctest.Wait()
			if err != nil || len(driver.noted) < 2 || !slices.Equal(driver.noted[:2], []string{"read", "remove"}) {
				t.Errorf("%s: got %q and %v, want the removal after the reading", name, driver.noted, err)
			}
		})
	}
}

func TestABackupDoesNotBringBackAWorkspaceThatIsBeingErased(t *testing.T) {
	withNotingDriver(t, func(t *testing.T, m *Manager, driver *notingDriver) {
		erased := make(chan error)
		go func() { erased <- m.Erase(t.Context(), adasOwn.person) }()
		synctest.Wait()
		err := m.Transfers.Export(t.Context(), adasOwn.person, driver.key, io.Discard)
		if eraseErr := <-erased; eraseErr != nil || !errors.Is(err, ErrErased) || slices.Contains(driver.noted, "start") {
			t.Errorf("got %q, %v and %v", driver.noted, err, eraseErr)
		}
	})
}

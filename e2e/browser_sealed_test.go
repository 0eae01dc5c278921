package e2e

import (
	"archive/tar"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"deckhand/sandbox"
	"deckhand/sandbox/docker"
	"deckhand/store"
)

const cookieFile = "/workspace/.browser/cookies.json"

// managerOf lends the sandboxes of a store, one at a time, until done is called. Without secrets it is as an older version's.
func managerOf(t *testing.T, dir string, wrap func(sandbox.Driver) sandbox.Driver, secrets ...string) (m *sandbox.Manager, done func()) {
	e, st, limits := needEngine(t), must(store.Open(dir)), sandbox.Limits{Memory: 2 << 30, Disk: 5 << 30, CPUs: 1}
	m = must(sandbox.NewManager(t.Context(), sandbox.Config{
		Driver: wrap(&docker.Driver{Engine: e.Engine, Install: st.Install(), Image: e.image, Limits: limits}),
		Store:  st, Limits: limits, Capacity: 1, Starts: 2, IdleTimeout: time.Hour, Secrets: secrets,
	}))
	t.Cleanup(func() { e.erase(t, st.Install()) })
	return m, func() {
		m.Close()
		_ = st.Close()
	}
}

// unsealingDriver starts no sealed container while it is broken.
type unsealingDriver struct {
	sandbox.Driver
	broken *atomic.Bool
}

func (d unsealingDriver) Ensure(ctx context.Context, key string, person store.Person) error {
	if d.broken.Load() && strings.HasSuffix(key, "-sealed") {
		return errors.New("it is broken")
	}
	return d.Driver.Ensure(ctx, key, person)
}

func TestSecretsLeaveAnOldWorkspaceBeforeItIsUsedAndOnlyOnce(t *testing.T) {
	t.Parallel()
	var broken atomic.Bool
	dir, ctx := t.TempDir(), t.Context()
	wrap := func(real sandbox.Driver) sandbox.Driver { return unsealingDriver{real, &broken} }
	old, done := managerOf(t, dir, wrap)
	runIn(old, "ada", "true")
	done()

	// They come as from an old backup.
	m, done := managerOf(t, dir, wrap, cookieFile)
	defer done()
	var archive bytes.Buffer
	w := tar.NewWriter(&archive)
	must(0, w.WriteHeader(&tar.Header{Name: ".browser/cookies.json", Mode: 0o600, Size: 6}))
	must(io.WriteString(w, "sesame"))
	must(0, w.Close())
	must(0, m.Transfers.Import(ctx, "terminal:ada", must(m.Transfers.Workspaces(ctx, "terminal:ada"))[0], &archive))

	lease := must(m.Acquire(ctx, owner("ada"), func() {}))
	broken.Store(true)
	if _, err := lease.Box(ctx); err == nil {
		t.Error("the workspace was lent with its secrets in it")
	}
	broken.Store(false)
	sealedHas := func() string {
		sealed := must(lease.Sealed(ctx))
		defer sealed.Release()
		return must(must(sealed.Box(ctx)).Commands.Shell(ctx, "/", "cat "+cookieFile, patience)).Output
	}
	wantIn(t, runIn(m, "ada", "grep -r sesame . || echo none; mkdir .browser; echo planted >"+cookieFile), "none")
	must(0, m.Reset(ctx, owner("ada")))
	if state := m.State(owner("ada"), ""); state != (sandbox.State{}) {
		t.Errorf("after a reset: %+v", state)
	}
	if wantIn(t, runIn(m, "ada", "cat "+cookieFile), "planted"); sealedHas() != "sesame" {
		t.Errorf("the sealed container has %q", sealedHas())
	}

	// Both containers have the one place, and make way together.
	lease.Release()
	must(m.Acquire(ctx, owner("bob"), func() { t.Error("bob had to wait") })).Release()
	if load := m.Load(); load != (sandbox.Load{Idle: 1}) {
		t.Errorf("the load is %+v", load)
	}
}

func TestOldLoginsOutlastTheirMoveAndABackup(t *testing.T) {
	t.Parallel()
	script := plays{}
	i := newInstall(t, script.script)
	site := newBrowserSites(t, i).near
	writeJar := func(value string) string {
		return fmt.Sprintf(`cat %[1]s; mkdir -p ~/.browser; echo '{"cookies":[{"name":"login","value":"%[2]s","domain":"127.0.0.2","path":"/"}]}' >%[1]s`, cookieFile, value)
	}
	script["go"] = []move{shell(writeJar("planted")), calls("delegate", args{"agent": "browser", "goal": "Look"}), reports}
	script["Look"] = []move{browses(args{"do": "navigate", "url": site + "/cookies"}), reports}

	original, copied := filepath.Join(i.dir, "data/run/ada"), filepath.Join(i.dir, "copy")
	old, done := managerOf(t, original, func(real sandbox.Driver) sandbox.Driver { return real })
	runIn(old, "ada", writeJar("old"))
	done()
	st := must(store.Open(original))
	must(0, st.Update(func(tx *store.Tx) error { return tx.Accounts().Put(store.Account{Person: "terminal:ada"}) }))
	must(0, st.Close())

	i.set("DECKHAND_DATA_DIR=" + original)
	wantIn(t, i.backUp("all.tgz", 0), "Workspaces: 2")
	i.set("DECKHAND_DATA_DIR=" + filepath.Join(copied, "run/ada"))
	i.restore("all.tgz", 0)
	i.set("DECKHAND_DATA_DIR=" + copied)
	wantIn(t, i.run("go").wantExit(0).stdout.String(), "Cookies: (login=old)")
	wantIn(t, i.results()[0], "No such file")
}

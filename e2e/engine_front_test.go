package e2e

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"strings"
	"testing"
	"time"

	"github.com/docker/docker/api/types/container"
	"github.com/docker/docker/api/types/volume"

	"deckhand/sandbox"
	"deckhand/sandbox/docker"
	"deckhand/store"
)

// lesserEngine returns the address of the real engine behind a stand-in, which changes each container that is asked for.
func lesserEngine(t *testing.T, change func(*container.HostConfig)) string {
	dial := needEngine(t).api.Dialer()
	front := httptest.NewServer(&httputil.ReverseProxy{
		Transport: &http.Transport{DisableKeepAlives: true, DialContext: func(ctx context.Context, _, _ string) (net.Conn, error) { return dial(ctx) }},
		Rewrite: func(r *httputil.ProxyRequest) {
			r.Out.URL.Scheme, r.Out.URL.Host = "http", "engine"
			if strings.HasSuffix(r.In.URL.Path, "/containers/create") {
				var asked container.CreateRequest
				must(0, json.NewDecoder(r.In.Body).Decode(&asked))
				change(asked.HostConfig)
				body := must(json.Marshal(asked))
				r.Out.Body, r.Out.ContentLength = io.NopCloser(bytes.NewReader(body)), int64(len(body))
			}
		},
	})
	t.Cleanup(front.Close)
	return "tcp://" + front.Listener.Addr().String()
}

func TestAnEngineThatDropsALimitRunsNoCode(t *testing.T) {
	t.Parallel()
	i := newInstall(t, plays{"go": {shell("echo $((6 * 7)) ran"), reports}}.script)
	i.set("DOCKER_HOST=" + lesserEngine(t, func(c *container.HostConfig) { c.Memory, c.MemorySwap = 0, 0 }))
	output := i.run("go").output()
	wantIn(t, output, "does not limit its memory", "cgroup")
	wantNotIn(t, output, "42 ran")

	i.set("DOCKER_HOST=" + lesserEngine(t, func(c *container.HostConfig) { c.PidsLimit = nil }))
	wantIn(t, i.command("doctor").start().wait().wantExit(1).output(), "✗ sandbox", "does not limit its processes", "cgroup")
}

func TestVolumesAreErasedOnAnEngineThatDropsAMountsLabels(t *testing.T) {
	t.Parallel()
	e, st, ctx := needEngine(t), must(store.Open(t.TempDir())), t.Context()
	defer st.Close()
	defer e.erase(t, st.Install())
	engine := must(docker.Connect(ctx, lesserEngine(t, func(c *container.HostConfig) { c.Mounts[0].VolumeOptions = nil })))
	defer engine.Close()
	limits := sandbox.Limits{Memory: 1 << 30, Disk: 1 << 30, CPUs: 1}
	driver := &docker.Driver{Engine: engine, Install: st.Install(), Image: e.image, Limits: limits}
	m := must(sandbox.NewManager(ctx, sandbox.Config{Driver: driver, Store: st, Limits: limits, Capacity: 1, Starts: 1, IdleTimeout: time.Hour}))
	defer m.Close()

	const ada = "terminal:ada"
	must(0, driver.Ensure(ctx, "new", ada))
	must(0, driver.Remove(ctx, "new"))
	must(0, st.Update(func(tx *store.Tx) error {
		return tx.Conversations().Vacate(store.Seat{Person: ada, Thread: store.Thread{Platform: "terminal", Chat: "harbour"}})
	}))
	// Stored keys never change. These are Ada's in private and in the harbour, and Bob's.
	for _, key := range []string{"ad95b00956618d17", "e421ad9b60e75005", "739adaa211a0ac66"} {
		must(e.api.VolumeCreate(ctx, volume.CreateOptions{Name: "deckhand-" + st.Install() + "-" + key}))
	}
	if forBackup := must(m.Transfers.Workspaces(ctx, ada)); len(forBackup) != 2 {
		t.Errorf("a backup would take %q", forBackup)
	}
	must(0, m.Erase(ctx, ada))
	if left := append(must(driver.Unlabelled(ctx)), must(driver.Workspaces(ctx, ada))...); strings.Join(left, " ") != "739adaa211a0ac66" {
		t.Errorf("%q are left, want Bob's alone", left)
	}
}

package e2e

import (
	"bufio"
	"encoding/json"
	"io"
	"net"
	"strings"
	"testing"
	"time"

	"deckhand/sandbox"
	"deckhand/sandbox/docker"
	"deckhand/sandbox/egress"
	"deckhand/store"
)

// viewer is a person's own Chromium, with one tab. It runs in a sandbox apart from the gateway's.
type viewer struct {
	tb      testing.TB
	pipe    io.ReadWriteCloser
	replies *bufio.Reader
	session string
	calls   int
	// complaints is what the browser has logged as an error: a script's failure, or something that a policy blocked.
	complaints []string
}

// unusedPort is for a gateway that must come back on the same one.
func unusedPort() string {
	listener := must(net.Listen("tcp", "127.0.0.1:0"))
	defer listener.Close()
	_, port, _ := net.SplitHostPort(listener.Addr().String())
	return port
}

// newViewer starts one that reaches the port on localhost and on hosts under it, and nothing else.
func newViewer(tb testing.TB, port string) *viewer {
	config := egress.Config{Mode: egress.Allowlist}
	rule, _ := egress.ParseRule("127.0.0.1:" + port)
	config.Allow = append(config.Allow, rule)
	e, st, proxy := needEngine(tb), must(store.Open(tb.TempDir())), must(egress.New(config))
	limits := sandbox.Limits{Memory: 2 << 30, Disk: 5 << 30, CPUs: 1}
	manager := must(sandbox.NewManager(tb.Context(), sandbox.Config{
		Driver: &docker.Driver{Engine: e.Engine, Install: st.Install(), Image: e.image, Limits: limits},
		Store:  st, Limits: limits, Egress: proxy, Capacity: 1, Starts: 1, IdleTimeout: time.Hour,
	}))
	lease := must(manager.Acquire(tb.Context(), owner("viewer"), func() {}))
	tb.Cleanup(func() {
		lease.Release()
		manager.Close()
		proxy.Close()
		e.erase(tb, st.Install())
		_ = st.Close()
	})
	v := &viewer{tb: tb, pipe: must(must(lease.Box(tb.Context())).Commands.Pipe(`exec chromium-headless-shell --no-sandbox --remote-debugging-pipe \
		--proxy-server=http://127.0.0.1:3128 --proxy-bypass-list='<-loopback>' --window-size=1280,900 --hide-scrollbars --disable-gpu \
		--disable-dev-shm-usage --disable-background-networking 3<&0 4>&1 </dev/null >/dev/null 2>&1`))}
	tb.Cleanup(func() { _ = v.pipe.Close() })
	v.replies = bufio.NewReader(v.pipe)
	var tab struct{ TargetID, SessionID string }
	v.call("Target.createTarget", args{"url": "about:blank"}, &tab)
	v.call("Target.attachToTarget", args{"targetId": tab.TargetID, "flatten": true}, &tab)
	v.session = tab.SessionID
	v.call("Log.enable", args{}, nil)
	v.call("Runtime.enable", args{}, nil)
	return v
}

// call sends a DevTools command. It reports whether that was carried out, as one sent between two pages is not.
func (v *viewer) call(method string, params args, result any) bool {
	v.tb.Helper()
	defer time.AfterFunc(patience, func() { _ = v.pipe.Close() }).Stop()
	v.calls++
	command := args{"id": v.calls, "method": method, "params": params}
	if v.session != "" {
		command["sessionId"] = v.session
	}
	_, err := v.pipe.Write(append(must(json.Marshal(command)), 0))
	for err == nil {
		var data []byte
		var message struct {
			ID             int
			Method         string
			Params, Result json.RawMessage
		}
		if data, err = v.replies.ReadBytes(0); err == nil {
			err = json.Unmarshal(data[:len(data)-1], &message)
		}
		switch {
		case message.ID == v.calls:
			return message.Result != nil && (result == nil || json.Unmarshal(message.Result, result) == nil)
		case message.Method == "Runtime.exceptionThrown", message.Method == "Log.entryAdded" && strings.Contains(string(message.Params), `"level":"error"`):
			v.complaints = append(v.complaints, string(message.Params))
		}
	}
	v.tb.Fatalf("Chromium did not answer %s: %v", method, err)
	return false
}

// eval returns the value of an expression as text, or nothing if it throws.
func (v *viewer) eval(expression string) string {
	v.tb.Helper()
	var reply struct{ Result struct{ Value string } }
	v.call("Runtime.evaluate", args{"expression": "(async () => String(await (" + expression + ")))()", "awaitPromise": true}, &reply)
	return reply.Result.Value
}

func (v *viewer) await(condition string) {
	v.tb.Helper()
	eventually(v.tb, condition, func() bool { return v.eval("!!("+condition+")") == "true" })
}

func (v *viewer) open(address string) {
	v.tb.Helper()
	v.eval("window.left = true")
	v.call("Page.navigate", args{"url": address}, nil)
	v.await("!window.left && document.readyState == 'complete'")
}

// text is what the page shows.
func (v *viewer) text() string { return v.eval("document.body.innerText") }

func (v *viewer) see(text string) {
	v.tb.Helper()
	eventually(v.tb, "the page to show "+text, func() bool { return strings.Contains(v.text(), text) })
}

func (v *viewer) click(selector string) {
	v.tb.Helper()
	v.await("(document.querySelector(" + string(must(json.Marshal(selector))) + ").click(), true)")
}

// screenshot is a PNG of the page on a screen of that size, in the "light" or "dark" scheme.
func (v *viewer) screenshot(width, height int, scheme string) []byte {
	v.tb.Helper()
	v.call("Emulation.setDeviceMetricsOverride", args{"width": width, "height": height, "deviceScaleFactor": 1, "mobile": width < 600}, nil)
	v.call("Emulation.setEmulatedMedia", args{"features": []args{{"name": "prefers-color-scheme", "value": scheme}, {"name": "prefers-reduced-motion", "value": "reduce"}}}, nil)
	v.eval("new Promise(drawn => requestAnimationFrame(() => requestAnimationFrame(drawn)))")
	var shot struct{ Data []byte }
	v.call("Page.captureScreenshot", args{}, &shot)
	return shot.Data
}

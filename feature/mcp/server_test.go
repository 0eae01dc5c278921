package mcp

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"deckhand/feature"
)

func connectOne(t *testing.T, entry string) *Servers {
	servers := (&Plugin{File: configFile{loadOne(t, entry)}}).connect(feature.Host{})
	t.Cleanup(servers.Close)
	return servers
}

func withTools(count int) func(*http.Request) *sdk.Server {
	server := sdk.NewServer(&sdk.Implementation{Name: "test"}, nil)
	for n := range count {
		server.AddTool(&sdk.Tool{Name: fmt.Sprint("tool", n), InputSchema: map[string]any{"type": "object"}}, nil)
	}
	return func(*http.Request) *sdk.Server { return server }
}

func serve(t *testing.T, handler http.HandlerFunc) *httptest.Server {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server
}

func TestAServerThatRestartedWhileIdleCostsNoCall(t *testing.T) {
	for kind, newHandler := range map[string]func(int) http.Handler{
		"http": func(n int) http.Handler { return sdk.NewStreamableHTTPHandler(withTools(n), nil) },
		"sse":  func(n int) http.Handler { return sdk.NewSSEHandler(withTools(n), nil) },
	} {
		var handler atomic.Value
		handler.Store(newHandler(1))
		site := serve(t, func(w http.ResponseWriter, r *http.Request) { handler.Load().(http.Handler).ServeHTTP(w, r) })
		servers := connectOne(t, fmt.Sprintf(`{"type": %q, "url": %q}`, kind, site.URL))
		for want := 1; want < 3; want++ {
			if found, err := servers.all[0].check(t.Context()); err != nil || !strings.HasPrefix(found, fmt.Sprint(want, " tools")) {
				t.Errorf("%s: got %+v, %v; want %d tools", kind, found, err, want)
			}
			handler.Store(newHandler(want + 1))
		}
	}
}

func TestHeadersFollowARedirectOnlyWithinTheSite(t *testing.T) {
	elsewhere := serve(t, func(http.ResponseWriter, *http.Request) { t.Error("the other site was asked") })
	handler := sdk.NewStreamableHTTPHandler(withTools(1), nil)
	site := serve(t, func(w http.ResponseWriter, r *http.Request) {
		switch {
		case r.Header.Get("X-Key") != "sesame":
			t.Error("a request had no key")
		case r.URL.Path == "/away":
			http.Redirect(w, r, elsewhere.URL, http.StatusTemporaryRedirect)
		case r.URL.Path == "/mcp":
			http.Redirect(w, r, "/mcp/", http.StatusTemporaryRedirect)
		default:
			handler.ServeHTTP(w, r)
		}
	})
	count := func(path string) error {
		_, err := connectOne(t, fmt.Sprintf(`{"url": %q, "headers": {"X-Key": "sesame"}}`, site.URL+path)).all[0].check(t.Context())
		return err
	}
	if err := count("/mcp"); err != nil {
		t.Error(err)
	}
	if err := count("/away"); err == nil || !strings.Contains(err.Error(), "another site") {
		t.Errorf("got %v", err)
	}
}

func TestRequestsOfTheServerAreRefusedAndTheSessionGoesOn(t *testing.T) {
	const script = `id() { printf %s "$1" | sed 's/.*"id":\([0-9]*\).*/\1/'; }
while read -r line; do case $line in
*server/discover*) echo '{"jsonrpc":"2.0","id":'$(id "$line")',"error":{"code":-32601,"message":"no"}}' ;;
*'"initialize"'*) echo '{"jsonrpc":"2.0","id":'$(id "$line")',"result":{"protocolVersion":"2025-06-18","capabilities":{"tools":{}},"serverInfo":{"name":"a","version":"1"}}}' ;;
*initialized*) for method in sampling/createMessage elicitation/create roots/list; do
	echo '{"jsonrpc":"2.0","id":"'$method'","method":"'$method'","params":{}}'; done ;;
*tools/list*) echo '{"jsonrpc":"2.0","id":'$(id "$line")',"result":{"tools":[]}}' ;;
*) echo "$line" >>"$0" ;;
esac; done`
	answers := filepath.Join(t.TempDir(), "answers")
	servers := connectOne(t, `{"command": "sh", "args": `+encode([]string{"-c", script, answers}, "")+`}`)
	var got []byte
	for deadline := time.Now().Add(time.Minute); strings.Count(string(got), "\n") < 3 && time.Now().Before(deadline); got, _ = os.ReadFile(answers) {
		if _, err := servers.all[0].check(t.Context()); err != nil {
			t.Fatal(err)
		}
	}
	if strings.Count(string(got), `"error"`) != 3 {
		t.Errorf("got %s", got)
	}
}

// The server ignores signals and its input's end, and has a child. Both hold a pipe, which ends when they have.
func TestProcessesEndWithTheGateway(t *testing.T) {
	if pipe := os.Getenv("MCP_TEST_PIPE"); pipe != "" {
		servers := connectOne(t, `{"command": "sh", "args": ["-c", "trap '' TERM; exec 3>$0; sleep 600 & echo up >&3; wait", `+encode(pipe, "")+`]}`)
		_, _ = io.ReadAll(os.Stdin)
		servers.Close()
		return
	}
	for _, killed := range []bool{false, true} {
		t.Run(fmt.Sprint("killed=", killed), func(t *testing.T) {
			t.Parallel()
			folder := t.TempDir()
			pipe := filepath.Join(folder, "pipe")
			gateway := exec.Command(os.Args[0], "-test.run=^TestProcessesEndWithTheGateway$")
			gateway.Env = append(os.Environ(), "MCP_TEST_PIPE="+pipe, "TMPDIR="+folder)
			input, _ := gateway.StdinPipe()
			if err := syscall.Mkfifo(pipe, 0o600); err != nil || gateway.Start() != nil {
				t.Fatal("cannot start", err)
			}
			defer func() { _ = gateway.Wait() }()
			if _, err := bounded(t.Context(), time.Minute, func(context.Context) ([]byte, error) {
				defer input.Close()
				held, err := os.Open(pipe)
				if err != nil {
					return nil, err
				}
				defer held.Close()
				if _, err := held.Read(make([]byte, 3)); err == nil && killed {
					_ = gateway.Process.Kill()
				}
				_ = input.Close()
				return io.ReadAll(held)
			}); err != nil {
				t.Error(err)
			}
		})
	}
}

func TestARefusalWithoutEndIsNotReadWhole(t *testing.T) {
	var most atomic.Int64
	site := serve(t, func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/event-stream")
		w.WriteHeader(http.StatusForbidden)
		for sent, piece := int64(0), make([]byte, 1<<20); sent < 4*maxMessage; sent += int64(len(piece)) {
			if _, err := w.Write(piece); err != nil {
				return
			}
			most.Store(max(most.Load(), sent))
		}
	})
	_, err := connectOne(t, fmt.Sprintf(`{"url": %q}`, site.URL)).all[0].check(t.Context())
	if err == nil || most.Load() > 3*maxMessage { // the sockets hold some
		t.Errorf("got %v after %d MB", err, most.Load()>>20)
	}
}

func TestAListIsBoundedAcrossItsPages(t *testing.T) {
	server := sdk.NewServer(&sdk.Implementation{Name: "test"}, &sdk.ServerOptions{PageSize: 1})
	for _, name := range []string{"a", "b"} {
		server.AddTool(&sdk.Tool{Name: name, Description: strings.Repeat("x", 1000), InputSchema: map[string]any{"type": "object"}}, nil)
	}
	site := serve(t, sdk.NewStreamableHTTPHandler(func(*http.Request) *sdk.Server { return server }, nil).ServeHTTP)
	c, _, err := connectOne(t, fmt.Sprintf(`{"url": %q}`, site.URL)).all[0].shared.reach(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	defer c.users.Done()
	if _, err := c.tools(t.Context(), 1500); err == nil || !strings.Contains(err.Error(), "too long") {
		t.Errorf("got %v", err)
	}
}

package kube

import (
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"deckhand/sandbox"
)

func TestOnlyAProbeThatIsKeptOutPasses(t *testing.T) {
	for name, c := range map[string]struct {
		// admits is how many connections get through before the policy applies.
		admits   int
		patience time.Duration
		setting  string
		want     string
	}{
		"a policy":      {0, time.Minute, "", "<nil>"},
		"a late policy": {3, time.Minute, "", "<nil>"},
		"no policy":     {1 << 20, 0, "", "pods have a network"},
		"no address":    {0, time.Minute, "KUBERNETES_SERVICE_PORT=", "cannot tell"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			server, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
			if err != nil {
				t.Fatal(err)
			}
			defer server.Close()
			go func() {
				defer server.Close()
				for range c.admits {
					if conn, err := server.Accept(); err != nil || conn.Close() != nil {
						return
					}
				}
			}()
			workspace := t.TempDir()
			if err := os.WriteFile(filepath.Join(workspace, "socket.py"), []byte("print('closed by-the-model'); raise SystemExit"), 0o600); err != nil {
				t.Fatal(err)
			}
			command := probeCommand(300*time.Millisecond, c.patience)
			probe := exec.CommandContext(t.Context(), command[0], command[1:]...)
			probe.Dir = workspace
			probe.Env = append(os.Environ(), "KUBERNETES_SERVICE_HOST=127.0.0.1", fmt.Sprint("KUBERNETES_SERVICE_PORT=", server.Addr().(*net.TCPAddr).Port), c.setting)
			if err := judgeProbe(probe.Output()); !strings.Contains(fmt.Sprint(err), c.want) {
				t.Errorf("got %v, want %s", err, c.want)
			}
		})
	}
	if judgeProbe(nil, nil) == nil {
		t.Error("a probe that said nothing passed")
	}
}

func TestAPodThatLostItsMemoryLimitIsRefused(t *testing.T) {
	pod := (&Driver{Limits: sandbox.Limits{Memory: 1 << 30}}).pod("key", "terminal:ada")
	if err := checkMemoryLimit(pod); err != nil {
		t.Error(err)
	}
	pod.Spec.Containers[0].Resources.Limits = nil
	if err := checkMemoryLimit(pod); !errors.Is(err, sandbox.ErrUnconfined) {
		t.Errorf("got %v", err)
	}
}

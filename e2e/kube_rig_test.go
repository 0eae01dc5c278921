//go:build kube

package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"deckhand/e2e/internal/standin"
	"deckhand/sandbox/kube"
	"deckhand/store"
)

const kubeNamespace = "deckhand-sandboxes"

// kubeAccount is the kubeconfig of the shipped service account. Without it kubectl might reach somebody's real cluster.
func kubeAccount(tb testing.TB) string {
	path := os.Getenv("DECKHAND_TEST_KUBECONFIG")
	if path == "" {
		tb.Fatal("this test needs the cluster that `make test-kube` starts")
	}
	return path
}

// kubectl acts as the cluster's admin, in the sandboxes' namespace unless it is told another.
func kubectl(tb testing.TB, input string, arguments ...string) string {
	tb.Helper()
	kubeAccount(tb)
	var complaints strings.Builder
	command := exec.Command("kubectl", append([]string{"--namespace", kubeNamespace}, arguments...)...)
	command.Stdin, command.Stderr = strings.NewReader(input), &complaints
	output, err := command.Output()
	if err != nil {
		tb.Fatalf("kubectl %s: %v\n%s%s", arguments, err, output, complaints.String())
	}
	return strings.TrimSpace(string(output))
}

func kubeCluster(tb testing.TB) *kube.Cluster {
	cluster := must(kube.Connect(tb.Context(), kubeAccount(tb), kubeNamespace))
	tb.Cleanup(func() { _ = cluster.Close() })
	return cluster
}

// kubeInstall knows of no Docker engine.
func kubeInstall(tb testing.TB, p plays) *install {
	i := &install{tb: tb, dir: tb.TempDir(), model: standin.NewModel(tb, p.script)}
	i.env = append(i.model.Env(), "DECKHAND_SANDBOX=kubernetes", "KUBECONFIG="+kubeAccount(tb),
		"DECKHAND_IMAGE="+os.Getenv("DECKHAND_IMAGE"), "DECKHAND_DATA_DIR="+filepath.Join(i.dir, "data"))
	for _, folder := range []string{"", "run/ada"} {
		st := must(store.Open(filepath.Join(i.dir, "data", folder)))
		i.ids = append(i.ids, st.Install())
		_ = st.Close()
	}
	return i
}

// kubeObjects returns the names of the installation's pods or claims.
func (i *install) kubeObjects(kind string) []string {
	selector := "deckhand.install in (" + strings.Join(i.ids, ",") + ")"
	return strings.Fields(kubectl(i.tb, "", "get", kind, "--selector", selector, "--output", "jsonpath={.items[*].metadata.name}"))
}

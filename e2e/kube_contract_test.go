package e2e

import (
	"path/filepath"
	"testing"

	"deckhand/e2e/internal/contract"
	"deckhand/sandbox"
	"deckhand/sandbox/docker"
)

// `make test-kube` holds the other driver to the same.
func TestDockerKeepsTheDriverContract(t *testing.T) {
	t.Parallel()
	e := needEngine(t)
	contract.Run(t, func(install string, limits sandbox.Limits) contract.Driver {
		return &docker.Driver{Engine: e.Engine, Install: install, Image: e.image, Limits: limits}
	})
}

func TestTheRuntimeIsDockersToChoose(t *testing.T) {
	t.Parallel()
	i := newInstall(t, hello.script)
	i.set("DECKHAND_RUNTIME=absent")
	wantIn(t, i.command("doctor").start().wait().wantExit(1).output(), "✗ sandbox", "absent", "DECKHAND_RUNTIME")
}

func TestWhatAClusterLacksIsNamedAtStart(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	for want, settings := range map[string][]string{
		"docker push":                  nil,
		"set KUBECONFIG":               {"DECKHAND_IMAGE=sandbox"},
		"KUBECONFIG takes":             {"DECKHAND_IMAGE=sandbox", "KUBECONFIG=absent"},
		"DECKHAND_NAMESPACE takes":     {"DECKHAND_NAMESPACE=My/Space"},
		"DECKHAND_STORAGE_CLASS takes": {"DECKHAND_STORAGE_CLASS=Fast SSD"},
	} {
		settings = append(settings, "DECKHAND_SANDBOX=kubernetes")
		wantIn(t, deckhand(t, dir, settings, "inspect", must(filepath.Abs("main_test.go"))).start().wait().wantExit(1).output(), want)
	}
}

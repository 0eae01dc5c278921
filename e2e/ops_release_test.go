//go:build release

package e2e

import (
	"crypto/sha256"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"testing"
)

func mustRunIn(t *testing.T, dir string, env []string, program string, arguments ...string) string {
	t.Helper()
	command := exec.Command(program, arguments...)
	var problems transcript
	command.Dir, command.Env, command.Stderr = dir, env, &problems
	launches.Add(1)
	output, err := command.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s%s", command, err, output, &problems)
	}
	return string(output)
}

func wantMainJobDone(t *testing.T, answer, dir string) {
	t.Helper()
	if want := "Total revenue is **" + sampleTotal + "**.\n"; answer != want {
		t.Errorf("got %q, want %q", answer, want)
	}
	wantChart(t, must(os.ReadFile(filepath.Join(dir, "out", "chart.png"))))
}

func TestReleaseArchiveDoesTheMainJob(t *testing.T) {
	i := newInstall(t, plays{sampleTask: sampleMoves}.script)
	i.warmUp()
	platform := runtime.GOOS + "/" + runtime.GOARCH
	mustRunIn(t, "..", append(os.Environ(), "DIST_DIR="+i.dir), "scripts/dist", platform)
	archive := must(filepath.Glob(filepath.Join(i.dir, "*.tar.gz")))[0]
	wantIn(t, string(must(os.ReadFile(filepath.Join(i.dir, "SHA256SUMS")))),
		fmt.Sprintf("%x  %s\n", sha256.Sum256(must(os.ReadFile(archive))), filepath.Base(archive)))

	mustRunIn(t, i.dir, nil, "tar", "-xzf", archive)
	dir := archive[:len(archive)-len(".tar.gz")]
	for _, name := range []string{"LICENSE", "README.md", ".env.example", "docs/operations.md", "deploy/deckhand.service"} {
		if _, err := os.Stat(filepath.Join(dir, name)); err != nil {
			t.Error(err)
		}
	}
	env := append(i.env, "HOME="+i.dir) // and no PATH, so no tool of the checkout's
	wantIn(t, mustRunIn(t, dir, env, "./deckhand", "version"), mustRunIn(t, "..", nil, "git", "describe", "--tags", "--always", "--dirty"))
	wantMainJobDone(t, mustRunIn(t, dir, env, "./deckhand", "run", "--user", "ada", "--file", "examples/sales.csv", "--out", "out", sampleTask), dir)
}

func TestReleaseCloneDoesTheMainJob(t *testing.T) {
	i := newInstall(t, plays{sampleTask: sampleMoves}.script)
	i.warmUp()
	mustRunIn(t, i.dir, nil, "git", "clone", "--quiet", "file://"+must(filepath.Abs("..")), "clone")
	dir := filepath.Join(i.dir, "clone")
	// An outer make would have this one name its folder on stdout.
	env := append(append(os.Environ(), i.env...), "MAKELEVEL=", "MAKEFLAGS=")
	wantMainJobDone(t, mustRunIn(t, dir, env, "make", "run", fmt.Sprintf("ARGS=run --user ada --file examples/sales.csv --out out %q", sampleTask)), dir)
}

//go:build packages

package e2e

import (
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/docker/docker/api/types/image"
)

func TestDebianPackagesGoIntoTheImage(t *testing.T) {
	i := newInstall(t, plays{"go": {shell("hello; echo '6 * 7' | bc"), reports}}.script)
	wantIn(t, i.run("go").wantExit(0).stdout.String(), "hello: command not found", "bc: command not found")
	i.waitForNoContainers()

	// The build needs this machine's settings for reaching Debian's mirror.
	build := func(packages string) (tag, log string, err error) {
		var progress strings.Builder
		command := exec.Command(binary(), "image")
		command.Env, command.Stderr = append(os.Environ(), "DECKHAND_PACKAGES="+packages), &progress
		output, err := command.Output()
		return strings.TrimSpace(string(output)), progress.String(), err
	}
	tag, log, err := build("hello,bc")
	if err != nil || tag == i.engine.image {
		t.Fatalf("built %q: %v\n%s", tag, err, log)
	}
	defer func() { must(i.engine.api.ImageRemove(t.Context(), tag, image.RemoveOptions{PruneChildren: true})) }()
	i.set("DECKHAND_PACKAGES=bc,hello")
	run := i.run("go").wantExit(0)
	wantIn(t, run.stdout.String(), "Hello, world!", "42")
	wantNotIn(t, run.output(), "Building")
	i.waitForNoContainers()

	if _, log, err = build("deckhand-no-such-package"); err == nil {
		t.Error("an image was built with a package that does not exist")
	}
	wantIn(t, log, "check the names in DECKHAND_PACKAGES", "Unable to locate package deckhand-no-such-package")
}

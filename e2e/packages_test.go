//go:build packages

package e2e

import (
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/docker/docker/api/types/image"

	"deckhand/internal/setting"
)

// machineIndexes has the gateway reach the package indexes as this machine's own pip and npm do.
func machineIndexes() []string {
	settings := []string{"DECKHAND_PIP_INDEX_URL=" + os.Getenv("PIP_INDEX_URL"), "DECKHAND_NPM_REGISTRY=" + os.Getenv("NPM_CONFIG_REGISTRY")}
	for _, name := range []string{"HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY", "SSL_CERT_FILE"} {
		settings = append(settings, name+"="+setting.EitherCase(name))
	}
	return settings
}

func TestRealPackagesInstallThroughTheMirrorWithNoQuestion(t *testing.T) {
	slowly := func(command string) move { return calls("shell", args{"command": command, "timeout": 600}) }
	i := newInstall(t, plays{"go": {
		slowly("pip install Flask && python -c 'import flask; print(flask.Flask(\"tides\"))'"),
		slowly("pip install --no-binary :all: --no-deps docopt"), // whose build installs too
		slowly(`npm init -y >/dev/null; npm install express @babel/core && node -p 'typeof require("express")()'; grep -c deckhand package-lock.json`),
		slowly("rm -r node_modules ~/.npm; npm ci"),
		// As in a lock file that was made elsewhere.
		slowly(`mkdir other; cd other; echo '{"dependencies": {"ms": "2.1.1"}}' > package.json
			echo '{"lockfileVersion": 3, "packages": {"node_modules/ms": {"version": "2.1.1",
				"resolved": "https://registry.npmjs.org/ms/-/ms-2.1.1.tgz"}}}' > package-lock.json; npm ci`),
		says("done"),
	}}.script)
	i.set(machineIndexes()...)
	run := i.run("go").wantExit(0)
	for n, want := range []string{"<Flask 'tides'>", "Successfully installed docopt", "function\n0", "added ", "added 1 package"} {
		wantIn(t, i.results()[n], want)
		wantNotIn(t, i.results()[n], "Deckhand")
	}
	t.Log(run.output(), strings.Join(i.results(), "\n"))
	finding := i.command("doctor").start().wait().output()
	wantIn(t, finding, "✓ packages", "pip from", "npm from")
	wantNotIn(t, finding, "lacks")
}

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

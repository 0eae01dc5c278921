package sandbox

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"io"
	"regexp"
	"time"
)

//go:embed clean.sh
var cleanScript string

// cleaned is all that the script prints if it gets to its end.
var cleaned = regexp.MustCompile(`^cleaned (set-aside-[\w-]+)?\n$`)

const cleanTimeout = 10 * time.Minute

// Clean is [Manager.Reset], and also takes out of the owner's workspace what would run, or change how programs behave, in a later
// task: clean.sh says what. Packages are deleted. The rest may be the person's, and is moved to the folder that it names, if there was any.
func (m *Manager) Clean(ctx context.Context, owner Owner) (setAside string, err error) {
	release, err := m.Transfers.Hold(ctx, owner.person)
	defer release()
	if err == nil {
		err = m.Reset(ctx, owner)
	}
	if err != nil {
		return "", err
	}
	ctx, cancel := context.WithTimeout(ctx, cleanTimeout)
	defer cancel()
	lease, err := m.Acquire(ctx, owner, func() {})
	if err != nil {
		return "", err
	}
	defer lease.Release()
	if err := lease.moveSecrets(ctx); err != nil { // or they would be set aside, where code could read them for good
		return "", err
	}

	// The script has a container to itself: no process is left from before to put things back, no other
	// holder of the sandbox gets a box until it is done, and without an SSH connection there is no way out.
	s := lease.slot
	s.engineMu.Lock()
	defer s.engineMu.Unlock()
	const cause = "the person reset it"
	if err := m.removeContainerHoldingEngineMu(s, cause); err != nil {
		return "", err
	}
	defer func() { err = errors.Join(err, m.removeContainerHoldingEngineMu(s, cause)) }()
	if err := m.config.Driver.Ensure(ctx, s.key, owner.person); err != nil {
		return "", fmt.Errorf("starting the container: %w", err)
	}
	stream, err := m.config.Driver.Attach(ctx, s.key, []string{"/bin/bash", "--norc", "-O", "extglob", "-c", cleanScript, "clean", Workspace, truncatedList})
	if err != nil {
		return "", fmt.Errorf("attaching to the container: %w", err)
	}
	defer func() { _ = stream.Close() }()
	defer context.AfterFunc(ctx, func() { _ = stream.Close() })()
	output, err := io.ReadAll(io.LimitReader(stream, 1000))
	done := cleaned.FindSubmatch(output)
	if done == nil {
		return "", errors.Join(fmt.Errorf("cleaning a workspace: %q", output), err, ctx.Err())
	}
	return string(done[1]), nil
}

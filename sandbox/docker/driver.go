package docker

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/containerd/errdefs"
	"github.com/docker/docker/api/types"
	"github.com/docker/docker/api/types/container"
	"github.com/docker/docker/api/types/filters"
	"github.com/docker/docker/api/types/mount"
	"github.com/docker/docker/api/types/volume"
	"github.com/docker/docker/pkg/stdcopy"

	"deckhand/internal/async"
	"deckhand/sandbox"
	"deckhand/sandbox/internal/stderr"
	"deckhand/store"
)

const (
	installLabel = "deckhand.install"
	personLabel  = "deckhand.person"
	sandboxLabel = "deckhand.sandbox"
)

// Driver is a [sandbox.Driver] for one installation.
type Driver struct {
	*Engine
	Install string
	Image   string
	Limits  sandbox.Limits
	// Runtime is the engine's default when empty.
	Runtime string
}

// name is the container's and the volume's.
func (d *Driver) name(key string) string { return "deckhand-" + d.Install + "-" + key }

// Capacity goes by the engine's memory and CPUs.
func (d *Driver) Capacity() (sandboxes, starts int) {
	return sandbox.Capacity(d.Engine.Memory, d.Limits), max(2, d.Engine.CPUs)
}

// Ensure implements [sandbox.Driver].
func (d *Driver) Ensure(ctx context.Context, key string, person store.Person) error {
	err := d.ensure(ctx, key, person)
	if errors.Is(err, sandbox.ErrUnconfined) {
		return errors.Join(err, d.Remove(ctx, key))
	}
	if err != nil && d.isDown(ctx) {
		return sandbox.EngineDown(err)
	}
	return err
}

func (d *Driver) ensure(ctx context.Context, key string, person store.Person) error {
	labels := map[string]string{installLabel: d.Install, personLabel: string(person), sandboxLabel: key}
	// This leaves a volume that exists as it is. Podman would drop the labels of one that a container's mount had made.
	if _, err := d.client.VolumeCreate(ctx, volume.CreateOptions{Name: d.name(key), Labels: labels}); err != nil {
		return err
	}
	config := &container.Config{Image: d.Image, User: "1000:1000", Hostname: "sandbox", Labels: labels}
	// A container that a killed gateway asked for holds its name before it can be removed.
	err := untilNoConflict(ctx, func() error {
		_, err := d.client.ContainerCreate(ctx, config, d.hostConfig(key, labels), nil, nil, d.name(key))
		if errdefs.IsConflict(err) {
			return cmp.Or(d.Remove(ctx, key), err)
		}
		return err
	})
	if err != nil {
		return err
	}
	if err := d.checkLimits(ctx, key); err != nil {
		return err
	}
	return d.client.ContainerStart(ctx, d.name(key), container.StartOptions{})
}

// untilNoConflict repeats a call while the engine is busy with another for the same name.
func untilNoConflict(ctx context.Context, call func() error) error {
	for {
		if err := call(); !errdefs.IsConflict(err) || !async.Sleep(ctx, 50*time.Millisecond, nil) {
			return err
		}
	}
}

func (d *Driver) hostConfig(key string, labels map[string]string) *container.HostConfig {
	memory, disk := d.Limits.Memory, d.Limits.Disk
	return &container.HostConfig{
		Runtime:        d.Runtime,
		NetworkMode:    "none",
		ReadonlyRootfs: true,
		CapDrop:        []string{"ALL"},
		SecurityOpt:    []string{"no-new-privileges"},
		// An engine may be set to add its own init, which `kill -9 -1` would stop.
		Init:      new(false),
		LogConfig: container.LogConfig{Type: "none"},
		// Both count as memory, so filling them must leave room to run.
		Tmpfs:   map[string]string{"/tmp": fmt.Sprintf("rw,exec,nosuid,nodev,mode=1777,size=%d", memory/4)},
		ShmSize: memory / 16,
		Mounts: []mount.Mount{{
			Type: mount.TypeVolume, Source: d.name(key), Target: sandbox.Workspace,
			VolumeOptions: &mount.VolumeOptions{Labels: labels},
		}},
		Resources: container.Resources{
			Memory:     memory,
			MemorySwap: memory,
			NanoCPUs:   int64(min(d.Limits.CPUs, float64(d.Engine.CPUs)) * 1e9),
			PidsLimit:  new(int64(sandbox.MaxProcesses)),
			Ulimits: []*container.Ulimit{
				// One call can allocate a huge file faster than any poll would notice.
				{Name: "fsize", Soft: disk, Hard: disk},
				{Name: "core"},
			},
		},
	}
}

// checkLimits reads a container's limits back, since an engine that cannot apply one drops it with no more than a warning.
func (d *Driver) checkLimits(ctx context.Context, key string) error {
	created, err := d.client.ContainerInspect(ctx, d.name(key))
	if err != nil {
		return err
	}
	kept, dropped := created.HostConfig, []string{}
	if d.lacksCgroups || kept.Memory <= 0 {
		dropped = append(dropped, "memory")
	}
	if d.lacksCgroups || kept.PidsLimit == nil || *kept.PidsLimit <= 0 {
		dropped = append(dropped, "processes")
	}
	if len(dropped) == 0 {
		return nil
	}
	return fmt.Errorf("%w: the engine does not limit its %s\n"+
		"enable the kernel's memory and pids cgroup controllers; a rootless engine needs cgroup v2, with both delegated to its user by systemd",
		sandbox.ErrUnconfined, strings.Join(dropped, " or "))
}

// Attach implements [sandbox.Driver].
func (d *Driver) Attach(ctx context.Context, key string, command []string) (io.ReadWriteCloser, error) {
	exec, err := d.client.ContainerExecCreate(ctx, d.name(key), container.ExecOptions{
		Cmd: command, AttachStdin: true, AttachStdout: true, AttachStderr: true,
	})
	if err != nil {
		return nil, err
	}
	hijacked, err := d.client.ContainerExecAttach(ctx, exec.ID, container.ExecAttachOptions{})
	if err != nil {
		return nil, err
	}
	output, input := io.Pipe()
	go func() {
		var complaints stderr.Head
		_, err := stdcopy.StdCopy(input, &complaints, hijacked.Reader)
		input.CloseWithError(cmp.Or(err, complaints.Err()))
	}()
	return &stream{output, hijacked}, nil
}

type stream struct {
	*io.PipeReader
	hijacked types.HijackedResponse
}

func (s *stream) Write(p []byte) (int, error) { return s.hijacked.Conn.Write(p) }

func (s *stream) Close() error {
	s.hijacked.Close()
	return s.PipeReader.Close()
}

// List implements [sandbox.Driver].
func (d *Driver) List(ctx context.Context) ([]string, error) {
	containers, err := d.client.ContainerList(ctx, container.ListOptions{All: true, Filters: filters.NewArgs(filters.Arg("label", installLabel+"="+d.Install))})
	keys := make([]string, len(containers))
	for i, c := range containers {
		keys[i] = c.Labels[sandboxLabel]
	}
	return keys, err
}

// Remove implements [sandbox.Driver].
func (d *Driver) Remove(ctx context.Context, key string) error {
	// If someone else is removing it, its name is not free until they have.
	err := untilNoConflict(ctx, func() error {
		return d.client.ContainerRemove(ctx, d.name(key), container.RemoveOptions{Force: true})
	})
	if errdefs.IsNotFound(err) {
		return nil
	}
	return err
}

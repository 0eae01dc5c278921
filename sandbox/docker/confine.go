package docker

import (
	"context"
	"fmt"
	"strings"

	"deckhand/sandbox"
)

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

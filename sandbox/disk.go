package sandbox

import (
	"context"
	"fmt"
	"time"

	"github.com/docker/go-units"
	"github.com/pkg/sftp"
)

const (
	// hostReserve is the free space on the engine's disk that no sandbox may eat into.
	hostReserve = 2 << 30
	// diskSlack is what a full workspace may still write, so that it can be tidied.
	diskSlack = 32 << 20
	// remeasureAfter covers writes that were masked by someone else's deleting.
	remeasureAfter = time.Minute
)

// diskWatch stands in for the quota that volumes lack. Walking a workspace is
// slow, so it follows the disk's free space, and walks only once enough of that
// has gone for this workspace to be over.
type diskWatch struct {
	box *Box
	// least is the smallest size seen: a workspace that began over its limit may stay there.
	least, size int64
	measured    time.Time
	// free is the disk's free space at the last look, and taken its fall since the last walk.
	free, taken int64
}

func (d *diskWatch) check(ctx context.Context) {
	free, ok := d.box.diskFree()
	if !ok {
		return
	}
	d.taken += max(0, d.free-free)
	d.free = free

	allowed, cause := d.allowance()
	if !d.measured.IsZero() && d.size+d.taken <= allowed && (d.taken == 0 || time.Since(d.measured) < remeasureAfter) {
		return
	}
	size, ok := d.box.diskUse(ctx)
	if !ok {
		return
	}
	if !d.measured.IsZero() && size > allowed {
		d.box.full.Store(true)
		_ = d.box.lose(cause + ", so all that was writing has been stopped. Delete files; until then none can grow past 1 MB")
	}
	if free > hostReserve || d.measured.IsZero() {
		d.size = size
	}
	d.least, d.taken, d.measured = min(d.least, size), 0, time.Now()
}

// allowance is the size that the workspace may reach, and what sets it.
func (d *diskWatch) allowance() (int64, string) {
	limit := max(d.box.limits.Disk, d.least+diskSlack)
	if d.free <= hostReserve && d.size+diskSlack < limit {
		return d.size + diskSlack, "the host's disk is nearly full"
	}
	return limit, "the workspace went over its limit of " + units.BytesSize(float64(d.box.limits.Disk))
}

func (b *Box) diskFree() (free int64, ok bool) {
	err := b.withFiles(func(client *sftp.Client) error {
		stat, err := client.StatVFS(Workspace)
		if err == nil {
			free = int64(stat.Bavail * stat.Frsize)
		}
		return err
	})
	return free, err == nil
}

func (b *Box) diskUse(ctx context.Context) (size int64, ok bool) {
	outcome, _ := b.Shell(ctx, "/", "du -sxB1 "+Workspace+" 2>/dev/null", 10*patience)
	_, err := fmt.Sscan(outcome.Output, &size)
	return size, err == nil
}

// unfreezeIfTidied lets a full workspace be written again once there is room.
func (b *Box) unfreezeIfTidied(ctx context.Context) {
	if !b.full.Load() {
		return
	}
	free, _ := b.diskFree()
	if size, ok := b.diskUse(ctx); ok && size <= b.limits.Disk && free > hostReserve {
		b.full.Store(false)
		script := fmt.Sprintf("for pid in $(pgrep .); do prlimit --pid $pid --fsize=%d:; done", b.limits.Disk)
		_, _ = b.Shell(ctx, "/", script, patience)
	}
}

package sandbox

import (
	"context"
	"fmt"
	"io"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/docker/go-units"
	"github.com/pkg/sftp"
)

const (
	busyPoll, idlePoll = 500 * time.Millisecond, 5 * time.Second
	// hostReserve is the free space on the engine's disk that no sandbox may eat into.
	hostReserve = 2 << 30
	// diskSlack is what a full workspace may still write, so that it can be tidied.
	diskSlack = 32 << 20
	// remeasureAfter covers writes that were masked by someone else's deleting.
	remeasureAfter = time.Minute
)

// watch enforces the limits that the engine cannot, until the box or ctx ends.
func (b *Box) watch(ctx context.Context, leased func() bool) {
	disk := diskWatch{box: b, least: math.MaxInt64}
	ticks := time.NewTicker(busyPoll)
	defer ticks.Stop()
	var looked time.Time
	for {
		select {
		case <-ctx.Done():
			return
		case <-b.life.Done():
			return
		case <-ticks.C:
		}
		if leased() || b.hasBackground() || time.Since(looked) >= idlePoll {
			looked = time.Now()
			b.countProcesses()
			disk.check(ctx)
		}
	}
}

// countProcesses gives up a box that is overrun. It starts no process, and
// returns zero where the runtime does not show the count.
func (b *Box) countProcesses() int {
	for _, name := range []string{"/sys/fs/cgroup/pids.current", "/sys/fs/cgroup/pids/pids.current"} {
		file, _, err := b.Open(b.life, name)
		if err != nil {
			continue
		}
		text, _ := io.ReadAll(io.LimitReader(file, 16))
		_ = file.Close()
		count, _ := strconv.Atoi(strings.TrimSpace(string(text)))
		if count >= crowded {
			_ = b.lose(causeCrowded)
		}
		return count
	}
	return 0
}

// settle waits while processes are multiplying, so that a fork loop fails the
// call that set it off and not the next one.
func (b *Box) settle() {
	for before := b.countProcesses(); ; {
		time.Sleep(100 * time.Millisecond)
		now := b.countProcesses()
		if now < before+8 {
			return
		}
		before = now
	}
}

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
	var stat *sftp.StatVFS
	if d.box.withFiles(func(client *sftp.Client) (err error) {
		stat, err = client.StatVFS(Workspace)
		return err
	}) != nil {
		return
	}
	free := int64(stat.Bavail * stat.Frsize)
	d.taken += max(0, d.free-free)
	d.free = free

	allowed, cause := d.allowance()
	if !d.measured.IsZero() && d.size+d.taken <= allowed && (d.taken == 0 || time.Since(d.measured) < remeasureAfter) {
		return
	}
	outcome, _ := d.box.Shell(ctx, "/", "du -sxB1 "+Workspace+" 2>/dev/null", 10*patience)
	var size int64
	if _, err := fmt.Sscan(outcome.Output, &size); err != nil {
		return
	}
	if !d.measured.IsZero() && size > allowed {
		_ = d.box.lose(cause + ", so all that was writing has been stopped. Delete files before writing more")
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

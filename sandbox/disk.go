package sandbox

import (
	"context"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/docker/go-units"
	"github.com/pkg/sftp"
)

const (
	// hostReserve is the free space on the engine's disk that no sandbox may eat into.
	hostReserve = 2 << 30
	// diskSlack is what a full workspace may still write, so that it can be tidied, and fullFileSize how large a file may then grow.
	diskSlack, fullFileSize = 32 << 20, 1 << 20
	// remeasureAfter forces a walk now and then, since another sandbox's deletions can hide this one's writes from the free space.
	remeasureAfter = time.Minute
	// fastestWriter, in bytes a second, sets how soon the room that is left could be gone.
	fastestWriter = 2 << 30

	hostFull = "the host's disk is nearly full"
	makeRoom = "Delete files to make room; until then none can grow past 1 MB"
)

// diskWatch enforces the workspace's limit, since volumes have no quota. Walking a
// workspace with du is slow, so it polls the disk's free space, and walks only
// when that has fallen far enough that this workspace could be over its limit.
type diskWatch struct {
	box *Box
	// began is when the box started, in seconds on its own clock.
	began int64
	// restoring is set while a backup is unpacked, which may be of a workspace that had overshot.
	restoring atomic.Bool
	// walking is held during a walk.
	walking sync.Mutex

	mu sync.Mutex
	// least is the smallest size seen: a workspace that began over its limit may stay there.
	least, size int64
	measured    time.Time
	// free is the disk's free space at the last poll, and taken is how far that has fallen since the last walk.
	free, taken int64
}

// start measures the workspace before anything runs in it, or what is written first would pass for what was there.
func (d *diskWatch) start() {
	b := d.box
	free, _ := b.diskFree()
	outcome, _ := b.Shell(b.life, "/", "date +%s; "+diskUseScript, callTimeout)
	var size int64
	if _, err := fmt.Sscan(outcome.Output, &d.began, &size); err != nil {
		return // the first poll has longer to try
	}
	d.free, d.size, d.least, d.measured = free, size, size, time.Now()
	if size > b.limits.Disk {
		b.full.Store(true)
	}
}

// roomLeft returns how much more may surely be written, and whether a walk is due in any case.
func (d *diskWatch) roomLeft() (room int64, due bool) {
	free, ok := d.box.diskFree()
	d.mu.Lock()
	defer d.mu.Unlock()
	if ok {
		d.taken, d.free = d.taken+max(0, d.free-free), free
	}
	allowed, _ := d.allowance()
	return allowed - d.size - d.taken, d.measured.IsZero() || d.taken > 0 && time.Since(d.measured) >= remeasureAfter
}

// poll returns how long it would take to use up the room that is left.
func (d *diskWatch) poll(ctx context.Context) time.Duration {
	room, due := d.roomLeft()
	if room < 0 || due {
		d.walk(ctx)
	}
	return time.Duration(float64(room) / fastestWriter * float64(time.Second))
}

// walk measures the workspace, and marks the box as lost if it has grown too large.
func (d *diskWatch) walk(ctx context.Context) {
	d.walking.Lock()
	defer d.walking.Unlock()
	b := d.box
	d.mu.Lock()
	counted := d.taken
	d.mu.Unlock()
	size, ok := b.diskUse(ctx)
	if !ok {
		return
	}

	d.mu.Lock()
	allowed, cause := d.allowance()
	first := d.measured.IsZero()
	if d.free > hostReserve || first {
		d.size = size
	}
	if size < d.least || first {
		d.least = size
	}
	d.taken, d.measured = d.taken-counted, time.Now()
	d.mu.Unlock()

	if size > allowed && !first {
		cut := b.recordTruncated(haltWriters + "\n" + b.atSizeLimit())
		b.full.Store(true)
		_ = b.markLost(cause + ", so all that was writing has been stopped." + cut + " " + makeRoom)
	}
}

// allowance is the size that the workspace may reach, and the cause to report if it grows past that.
func (d *diskWatch) allowance() (int64, string) {
	limit := d.box.limits.Disk
	if d.restoring.Load() {
		limit *= maxOvershoot
	}
	if d.least > limit {
		limit = d.least + diskSlack
	}
	if d.free <= hostReserve && d.size+diskSlack < limit {
		return d.size + diskSlack, hostFull
	}
	return limit, d.box.overLimit()
}

func (b *Box) overLimit() string {
	return "the workspace is over its limit of " + units.BytesSize(float64(b.limits.Disk))
}

// noteAfterCall tells the model how the disk's limit affected a call that has just ended.
// It checks once more, so that the call that overran is the one that fails.
func (d *diskWatch) noteAfterCall(ctx context.Context, wasFull bool) string {
	if room, _ := d.roomLeft(); room < 0 && ctx.Err() == nil {
		d.walk(ctx)
	}
	b := d.box
	if !wasFull || ctx.Err() != nil || !b.alive() {
		return ""
	}
	cause, cut := b.allowWritesIfRoom(ctx)
	if cause == "" {
		return "The workspace was full when this began, so no file could grow past 1 MB. It has room again." + cut
	}
	return "Writes may fail, because " + cause + ". " + makeRoom + "." + cut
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

const diskUseScript = "du -sxB1 " + Workspace + " 2>/dev/null"

func (b *Box) diskUse(ctx context.Context) (size int64, ok bool) {
	outcome, _ := b.Shell(ctx, "/", diskUseScript, 10*callTimeout)
	_, err := fmt.Sscan(outcome.Output, &size)
	return size, err == nil
}

// allowWritesIfRoom lets a full workspace be written again once there is room. It
// returns why there is none, if so, and a sentence on the files that were cut meanwhile.
func (b *Box) allowWritesIfRoom(ctx context.Context) (cause, cut string) {
	if !b.full.Load() {
		return "", ""
	}
	cut = b.recordTruncated(b.atSizeLimit())
	size, ok := b.diskUse(ctx)
	if !ok || size > b.limits.Disk {
		return b.overLimit(), cut
	}
	if free, _ := b.diskFree(); free <= hostReserve {
		return hostFull, cut
	}
	b.disk.mu.Lock()
	b.disk.size, b.disk.least = size, min(b.disk.least, size)
	b.disk.mu.Unlock()
	b.full.Store(false)
	script := fmt.Sprintf("for pid in $(pgrep .); do prlimit --pid $pid --fsize=%d:; done", b.limits.Disk)
	_, _ = b.Shell(ctx, "/", script, callTimeout)
	return "", cut
}

package sandbox

import (
	"context"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/docker/go-units"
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
	fs       *remoteFS
	launcher *launcher
	limit    int64
	// full is set while the workspace is over its limit, and keeps new processes from writing much.
	full *atomic.Bool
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
	free, _ := d.fs.free()
	outcome, _ := d.launcher.script(context.Background(), "date +%s; "+diskUseScript)
	var size int64
	if _, err := fmt.Sscan(outcome.Output, &d.began, &size); err != nil {
		return // the first poll has longer to try
	}
	d.free, d.size, d.least, d.measured = free, size, size, time.Now()
	if size > d.limit {
		d.full.Store(true)
	}
}

// roomLeft returns how much more may surely be written, and whether a walk is due in any case.
func (d *diskWatch) roomLeft() (room int64, due bool) {
	free, ok := d.fs.free()
	d.mu.Lock()
	defer d.mu.Unlock()
	if ok {
		d.taken, d.free = d.taken+max(0, d.free-free), free
	}
	allowed, _ := d.allowance()
	return allowed - d.size - d.taken, d.measured.IsZero() || d.taken > 0 && time.Since(d.measured) >= remeasureAfter
}

// leavesRoom reports whether the workspace is within its limit, going by the free space that a kernel gave.
// The model's code could forge that figure, so it is not kept: the next poll finds what a lie hid.
func (d *diskWatch) leavesRoom(saidFree int64) bool {
	d.mu.Lock()
	defer d.mu.Unlock()
	allowed, _ := d.allowance()
	return saidFree > hostReserve && allowed-d.size-d.taken >= max(0, d.free-saidFree)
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
	d.mu.Lock()
	counted := d.taken
	d.mu.Unlock()
	size, ok := d.measure(ctx)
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
		cut := d.recordTruncated(haltWriters + "\n" + d.atSizeLimit())
		d.full.Store(true)
		_ = d.fs.conn.markLost(cause + ", so all that was writing has been stopped." + cut + " " + makeRoom)
	}
}

// allowance is the size that the workspace may reach, and the cause to report if it grows past that.
func (d *diskWatch) allowance() (int64, string) {
	limit := d.limit
	if d.restoring.Load() {
		limit *= maxOvershoot
	}
	if d.least > limit {
		limit = d.least + diskSlack
	}
	if d.free <= hostReserve && d.size+diskSlack < limit {
		return d.size + diskSlack, hostFull
	}
	return limit, d.overLimit()
}

func (d *diskWatch) overLimit() string {
	return "the workspace is over its limit of " + units.BytesSize(float64(d.limit))
}

// checkRoomFor refuses a file that would take the workspace over its limit.
func (d *diskWatch) checkRoomFor(ctx context.Context, size int64) error {
	if room, _ := d.roomLeft(); size > diskSlack || size > room || size > fullFileSize && d.full.Load() {
		if used, ok := d.measure(ctx); ok && used+size > d.limit {
			return fmt.Errorf("the workspace has %s free, so delete files to make room", units.BytesSize(float64(max(0, d.limit-used))))
		}
	}
	return nil
}

// noteAfterCall tells the model how the disk's limit affected a call that has just ended.
// It checks once more, so that the call that overran is the one that fails.
func (d *diskWatch) noteAfterCall(ctx context.Context, wasFull bool, saidFree int64) string {
	if !d.leavesRoom(saidFree) {
		if room, _ := d.roomLeft(); room < 0 && ctx.Err() == nil {
			d.walk(ctx)
		}
	}
	if !wasFull || ctx.Err() != nil || !d.fs.conn.alive() {
		return ""
	}
	cause, cut := d.allowWritesIfRoom(ctx)
	if cause == "" {
		return "The workspace was full when this began, so no file could grow past 1 MB. It has room again." + cut
	}
	return "Writes may fail, because " + cause + ". " + makeRoom + "." + cut
}

const diskUseScript = "du -sxB1 " + Workspace + " 2>/dev/null"

func (d *diskWatch) measure(ctx context.Context) (size int64, ok bool) {
	outcome, _ := d.launcher.run(ctx, "/", diskUseScript, 10*callTimeout)
	_, err := fmt.Sscan(outcome.Output, &size)
	return size, err == nil
}

// allowWritesIfRoom lets a full workspace be written again once there is room. It
// returns why there is none, if so, and a sentence on the files that were cut meanwhile.
func (d *diskWatch) allowWritesIfRoom(ctx context.Context) (cause, cut string) {
	if !d.full.Load() {
		return "", ""
	}
	cut = d.recordTruncated(d.atSizeLimit())
	size, ok := d.measure(ctx)
	if !ok || size > d.limit {
		return d.overLimit(), cut
	}
	if free, _ := d.fs.free(); free <= hostReserve {
		return hostFull, cut
	}
	d.mu.Lock()
	d.size, d.least = size, min(d.least, size)
	d.mu.Unlock()
	d.full.Store(false)
	script := fmt.Sprintf("for pid in $(pgrep .); do prlimit --pid $pid --fsize=%d:; done", d.limit)
	_, _ = d.launcher.script(ctx, script)
	return "", cut
}

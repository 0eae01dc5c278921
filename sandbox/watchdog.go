package sandbox

import (
	"context"
	"io"
	"path"
	"strconv"
	"strings"
	"sync"
	"time"

	"deckhand/internal/async"
)

// A sandbox in use is polled every busyPoll, and its disk as often as every closePoll when little room is left.
const closePoll, busyPoll, idlePoll = 25 * time.Millisecond, 500 * time.Millisecond, 5 * time.Second

// forkLoopRise is the rise in processes, from one poll to the next, that suggests a fork loop.
const forkLoopRise = 8

// watch enforces the limits that the engine cannot, until the box or ctx ends.
// The disk has a goroutine of its own, so that a slow walk cannot delay the discovery of a fork loop.
func (b *Box) watch(ctx context.Context, leased func() bool) {
	var disk sync.WaitGroup
	defer disk.Wait()
	disk.Go(func() { b.poll(ctx, leased, func() time.Duration { return b.disk.poll(ctx) }) })
	b.poll(ctx, leased, func() time.Duration {
		if before := b.processes.Load(); int64(b.countProcesses()) >= before+forkLoopRise {
			return closePoll // once a fork loop has used up the memory, each poll takes seconds
		}
		b.memory.readKills()
		return busyPoll
	})
}

// poll calls check repeatedly, which returns how soon it is needed again. A slow check is followed by a longer pause.
func (b *Box) poll(ctx context.Context, leased func() bool, check func() time.Duration) {
	var checked time.Time
	for pause := closePoll; async.Sleep(ctx, pause, b.life.Done()) && b.alive(); {
		if pause = busyPoll; leased() || b.hasBackground() || time.Since(checked) >= idlePoll {
			checked = time.Now()
			needed := check()
			pause = min(max(needed, closePoll, time.Since(checked)), busyPoll)
		}
	}
}

// cgroupFile reads a controller's file, by its names in cgroup v2 and v1. It
// starts no process, and returns nothing where the runtime shows neither.
func (b *Box) cgroupFile(controller, v2, v1 string) string {
	for _, name := range []string{v2, path.Join(controller, v1)} {
		if file, _, err := b.Open(b.life, path.Join("/sys/fs/cgroup", name)); err == nil {
			text, _ := io.ReadAll(io.LimitReader(file, 256))
			_ = file.Close()
			return string(text)
		}
	}
	return ""
}

// countProcesses marks the box as lost if it has too many.
func (b *Box) countProcesses() int {
	count, _ := strconv.Atoi(strings.TrimSpace(b.cgroupFile("pids", "pids.current", "pids.current")))
	b.processes.Store(int64(count))
	if count >= tooManyProcesses {
		_ = b.markLost(causeProcessLimit)
	}
	return count
}

// awaitStableProcessCount waits while processes are multiplying, so that a fork
// loop fails the call that started it and not the next one.
func (b *Box) awaitStableProcessCount() {
	for before := b.countProcesses(); ; {
		time.Sleep(100 * time.Millisecond)
		now := b.countProcesses()
		if now < before+forkLoopRise {
			return
		}
		before = now
	}
}

package sandbox

import (
	"context"
	"fmt"
	"io"
	"path"
	"strconv"
	"strings"
	"sync/atomic"
	"time"
)

// forkLoopRise is the rise in processes, from one poll to the next, that suggests a fork loop.
const forkLoopRise = 8

// cgroup reads what the host's kernel counts for a box.
type cgroup struct {
	fs *remoteFS
	// kills counts the processes killed for memory, as last read. It stays zero where the runtime does not show it.
	kills atomic.Int64
}

// read reads a controller's file, by its names in cgroup v2 and v1. It
// starts no process, and returns nothing where the runtime shows neither.
func (c *cgroup) read(controller, v2, v1 string) string {
	for _, name := range []string{v2, path.Join(controller, v1)} {
		if file, _, err := c.fs.open(context.Background(), path.Join("/sys/fs/cgroup", name)); err == nil {
			text, _ := io.ReadAll(io.LimitReader(file, 256))
			_ = file.Close()
			return string(text)
		}
	}
	return ""
}

// countProcesses marks the box as lost if it has too many.
func (c *cgroup) countProcesses() int {
	count, _ := strconv.Atoi(strings.TrimSpace(c.read("pids", "pids.current", "pids.current")))
	c.fs.conn.crowded.Store(count > tooManyProcesses/2)
	if count >= tooManyProcesses {
		_ = c.fs.conn.markLost(causeProcessLimit)
	}
	return count
}

// awaitStableProcessCount waits while processes are multiplying, so that a fork
// loop fails the call that started it and not the next one.
func (c *cgroup) awaitStableProcessCount() {
	for before := c.countProcesses(); ; {
		time.Sleep(100 * time.Millisecond)
		now := c.countProcesses()
		if now < before+forkLoopRise {
			return
		}
		before = now
	}
}

func (c *cgroup) readKills() int64 {
	_, count, _ := strings.Cut(c.read("memory", "memory.events", "memory.oom_control"), "\noom_kill ")
	var kills int64
	if _, err := fmt.Sscan(count, &kills); err == nil {
		c.kills.Store(kills)
	}
	return c.kills.Load()
}

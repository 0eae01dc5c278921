package sandbox

import (
	"context"
	"io"
	"math"
	"strconv"
	"strings"
	"time"
)

const busyPoll, idlePoll = 500 * time.Millisecond, 5 * time.Second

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

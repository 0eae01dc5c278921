package sandbox

import (
	"context"
	"fmt"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"github.com/docker/go-units"
)

const (
	sharedMemory = "The sandbox's %s of memory is shared with this person's other threads, sub-agents and background commands. "

	killedAlone   = "Killed, most likely for using more memory than the sandbox has. Work on less data at a time."
	killedInCrowd = "Killed because memory ran out, which ends the largest process. " + sharedMemory +
		"%s, so this code need not be at fault. Run it again, and only if that fails too, work on less data at a time."
	killedAnother = "While this ran, memory ran out and another process was killed. " + sharedMemory +
		"If this code holds much, free it, and work on less data at a time."
	killedIdle = "The earlier Python process was killed while it was idle, when other work used up the memory. " + sharedMemory +
		"Its code was not at fault."

	// briefCall is too short for a call to have used up the memory, so it is spared the look.
	briefCall = 100 * time.Millisecond
)

// memoryWatch works out whom to tell what when memory runs out. The host's
// kernel kills the largest process, which need not be the one that asked for more.
type memoryWatch struct {
	box *Box
	// kills counts the processes so killed, as of the last look. It stays zero where the runtime does not show it.
	kills atomic.Int64
	// begun and ended count the model's calls.
	begun, ended atomic.Int64
}

// memoryMark is how things stood when a call began.
type memoryMark struct {
	at           time.Time
	kills, ended int64
}

func (m *memoryWatch) look() int64 {
	_, count, _ := strings.Cut(m.box.cgroupFile("memory", "memory.events", "memory.oom_control"), "\noom_kill ")
	var kills int64
	if _, err := fmt.Sscan(count, &kills); err == nil {
		m.kills.Store(kills)
	}
	return m.kills.Load()
}

func (m *memoryWatch) begin() memoryMark {
	m.begun.Add(1)
	return memoryMark{time.Now(), m.kills.Load(), m.ended.Load()}
}

// end tells the model what running out of memory had to do with a call, if anything.
func (m *memoryWatch) end(ctx context.Context, mark memoryMark, outcome Outcome) string {
	hadCompany := m.begun.Load()-mark.ended > 1
	m.ended.Add(1)
	killed := outcome.Cut == NotCut && outcome.Killed()
	ranOut := (killed || time.Since(mark.at) > briefCall) && m.look() > mark.kills
	switch {
	case ranOut && killed:
		return m.whyKilled(ctx, hadCompany)
	case killed:
		return killedAlone
	case ranOut:
		return fmt.Sprintf(killedAnother, m.limit())
	}
	return ""
}

func (m *memoryWatch) whyKilled(ctx context.Context, hadCompany bool) string {
	sizes, _ := m.box.Shell(ctx, "/", "ps -eo rss=", patience)
	var held int64
	for size := range strings.FieldsSeq(sizes.Output) {
		kibibytes, _ := strconv.ParseInt(size, 10, 32)
		held += kibibytes << 10
	}
	switch {
	case held > m.box.limits.Memory/4:
		return fmt.Sprintf(killedInCrowd, m.limit(), "Other processes hold "+units.BytesSize(float64(held&^(1<<20-1))))
	case hadCompany:
		return fmt.Sprintf(killedInCrowd, m.limit(), "Another of them was running at the time")
	}
	return killedAlone
}

func (m *memoryWatch) limit() string { return units.BytesSize(float64(m.box.limits.Memory)) }

package sandbox

import (
	"crypto/rand"
	"sync/atomic"
	"time"
)

// Box is one container of a sandbox, from its start to its end. Its parts are safe for
// concurrent use. Once it is lost, every call on them returns [Box.Err].
type Box struct {
	// ID is different for each container.
	ID       string
	Files    *Files
	Commands *Commands
	Kernels  *Kernels
	Reader   *Reader
	Network  *Network

	conn     *connection
	launcher *launcher
	watchdog *watchdog
}

// newBox takes full from its caller, since a workspace stays full from one box to the next.
func newBox(conn *connection, limits Limits, full *atomic.Bool) *Box {
	remote := newRemoteFS(conn)
	group := &cgroup{fs: remote}
	l := &launcher{conn: conn, cgroup: group, cpus: limits.CPUs, full: full}
	disk := &diskWatch{fs: remote, launcher: l, limit: limits.Disk, full: full}
	dog := &watchdog{conn: conn, cgroup: group, disk: disk, memory: &memoryWatch{cgroup: group, launcher: l, size: limits.Memory}}
	files := &Files{fs: remote, launcher: l, disk: disk}
	return &Box{
		ID:       rand.Text()[:10],
		Files:    files,
		Commands: &Commands{launcher: l, watchdog: dog},
		Kernels:  &Kernels{launcher: l, watchdog: dog, byKey: map[string]*kernel{}},
		Reader:   &Reader{files: files, launcher: l},
		Network:  &Network{conn: conn},
		conn:     conn, launcher: l, watchdog: dog,
	}
}

// Err is nil while the box lives.
func (b *Box) Err() error { return b.conn.err() }

func (b *Box) alive() bool { return b != nil && b.conn.alive() }

// SetZone sets the time zone of the commands and cells that start from now on.
func (b *Box) SetZone(zone *time.Location) { b.launcher.zone.Store(new(tzOf(zone, time.Now()))) }

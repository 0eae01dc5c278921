package store

import (
	"errors"
	"fmt"
	"log/slog"
	"os"
	"syscall"
	"time"
)

const (
	// reserve is the free space under which the disk counts as full.
	reserve = 1 << 20
	// Those who wait for room look every roomPause, and the log hears of it every reminderPause.
	roomPause     = 500 * time.Millisecond
	reminderPause = time.Minute
)

// ErrFull means that something was not stored for lack of space. What was stored before is unharmed.
var ErrFull = errors.New("the data folder's disk is full")

// waitForRoom pauses, and reports whether it is worth trying again.
func (s *Store) waitForRoom() bool {
	s.reminder.Do(func() { slog.Error("the disk is full; work waits, and goes on when there is room", "folder", s.dir) })
	select {
	case <-time.After(roomPause):
		return true
	case <-s.noWaiting:
		return false
	}
}

// StopWaiting is for a shutdown: from now on, whatever would wait for room fails with [ErrFull].
func (s *Store) StopWaiting() { s.stopWaiting() }

// HasRoom reports whether that many more bytes would leave the disk short of full.
// A file system that cannot say is taken to have room.
func (s *Store) HasRoom(size int64) bool {
	free, known := s.FreeSpace()
	return !known || free >= float64(size)+reserve
}

// Scratch returns a file for about that many bytes. It has no name, so it is gone once it is closed, or the gateway dies.
func (s *Store) Scratch(size int64) (*os.File, error) {
	if !s.HasRoom(size) {
		return nil, ErrFull
	}
	file, err := os.CreateTemp(s.dir, "scratch-")
	if err != nil {
		return nil, namingFull(err)
	}
	_ = os.Remove(file.Name())
	return file, nil
}

// FreeSpace is the bytes left on the data folder's disk.
func (s *Store) FreeSpace() (free float64, known bool) {
	var disk syscall.Statfs_t
	if syscall.Statfs(s.dir, &disk) != nil || disk.Blocks == 0 {
		return 0, false
	}
	return float64(disk.Bavail) * float64(disk.Bsize), true
}

// Size is the database's, in bytes.
func (tx *Tx) Size() int64 { return tx.bolt.Size() }

// namingFull marks the errors that freeing space would mend.
func namingFull(err error) error {
	if errors.Is(err, syscall.ENOSPC) || errors.Is(err, syscall.EDQUOT) {
		return fmt.Errorf("%w: %w", ErrFull, err)
	}
	return err
}

package sqlite

import (
	"errors"
	"fmt"
	"io"
	"net/url"
	"os"
	"path/filepath"

	"github.com/ncruces/go-sqlite3"
	"github.com/ncruces/go-sqlite3/vfs"
)

// maxSpillBytes bounds a temporary file, which an endless sort would otherwise grow until the disk is full.
const maxSpillBytes = 2 << 30

func init() {
	system := vfs.Find("os").(vfs.VFSFilename)
	vfs.Register("reader", reader{VFSFilename: system})
	vfs.Register("lone-reader", reader{VFSFilename: system, isAlone: true})
}

// file is a database as it was found.
//
// To read one in WAL mode, SQLite makes -wal and -shm files beside it. A reader leaves them there, and as they belong to the gateway's user,
// they could lock the database's own program out. So if no program has made them, we read without locks, and check afterwards that none has written.
type file struct {
	path            string
	found           os.FileInfo
	isAlone, hasLog bool
}

func inspect(path string) (*file, error) {
	path, err := filepath.EvalSymlinks(path)
	if err != nil {
		return nil, err
	}
	found, err := os.Stat(path)
	if err != nil {
		return nil, err
	} else if !found.Mode().IsRegular() {
		return nil, fmt.Errorf("%s is not a file", path)
	}
	content, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer content.Close()
	var header [20]byte
	if _, err := content.ReadAt(header[:], 0); err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	isWAL, hasLog := header[19] == 2, exists(path+"-wal")
	return &file{path: path, found: found, hasLog: hasLog, isAlone: isWAL && (!hasLog || !exists(path+"-shm"))}, nil
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func (f *file) uri() string {
	options := "vfs=reader"
	if f.isAlone && f.hasLog { // a copy, say; this mode keeps the log's index in memory
		options = "vfs=lone-reader&_pragma=locking_mode(exclusive)"
	} else if f.isAlone {
		options += "&immutable=1"
	}
	return (&url.URL{Scheme: "file", Path: f.path, RawQuery: "mode=ro&" + options}).String()
}

// wasOvertaken reports whether a file that is read without locks has been written to.
func (f *file) wasOvertaken() bool {
	if !f.isAlone {
		return false
	}
	now, err := os.Stat(f.path)
	return err != nil || now.Size() != f.found.Size() || !now.ModTime().Equal(f.found.ModTime())
}

// reader is a file system in which SQLite can write only to its nameless temporary files.
type reader struct {
	vfs.VFSFilename
	isAlone bool
}

func (reader) Delete(string, bool) error { return sqlite3.READONLY }

func (r reader) OpenFilename(name *vfs.Filename, flags vfs.OpenFlag) (vfs.File, vfs.OpenFlag, error) {
	if name != nil {
		flags = flags&^(vfs.OPEN_READWRITE|vfs.OPEN_CREATE) | vfs.OPEN_READONLY
	}
	opened, flags, err := r.VFSFilename.OpenFilename(name, flags)
	switch {
	case err != nil:
		return nil, flags, err
	case name == nil:
		return spill{opened}, flags, nil
	case r.isAlone:
		return unlocked{opened}, flags, nil
	}
	return opened, flags, nil
}

type unlocked struct{ vfs.File }

func (unlocked) Lock(vfs.LockLevel) error   { return nil }
func (unlocked) Unlock(vfs.LockLevel) error { return nil }

type spill struct{ vfs.File }

func (s spill) WriteAt(content []byte, offset int64) (int, error) {
	if offset > maxSpillBytes {
		return 0, sqlite3.FULL
	}
	return s.File.WriteAt(content, offset)
}

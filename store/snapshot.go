package store

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	bolt "go.etcd.io/bbolt"
)

const (
	// clockSlack covers a file system that dates folders coarsely.
	clockSlack = 2 * time.Second
	// compactBatch bounds the bytes of a copy that are in memory at once.
	compactBatch = 16 << 20
)

// BulkDirs, in the data folder, hold all of a store but its database.
var BulkDirs = []string{"files", foldersDir}

var bulkForm = regexp.MustCompile(`^(?:files/([a-z0-9]+)/[0-9a-f]{64}|folders/[a-z]+/([a-z0-9]+)\.[a-z0-9]+)$`)

// IsPart reports whether a store could have a file at that slash-separated path. No such path leaves its folder.
func IsPart(name string) bool { return name == Database || bulkForm.MatchString(name) }

// Snapshot is a store as it was at one moment. Nothing that the store does afterwards changes it.
type Snapshot struct {
	// Dir holds the Parts, which are slash-separated paths.
	Dir   string
	Parts []string
	// People are all who may have a workspace.
	People []Person
}

// Snapshot makes one inside the data folder, which Close or the next [Open] removes.
// It holds no transaction once it returns, so it may be read at any pace.
func (s *Store) Snapshot() (*Snapshot, error) {
	if err := os.MkdirAll(s.partialDir(), 0o700); err != nil {
		return nil, namingFull(err)
	}
	dir, err := os.MkdirTemp(s.partialDir(), "snapshot-")
	if err != nil {
		return nil, namingFull(err)
	}
	snapshot := &Snapshot{Dir: dir}
	raw := filepath.Join(dir, "raw.db")
	if err = snapshot.take(s, raw); err == nil {
		err = errors.Join(compact(raw, filepath.Join(dir, Database)), os.Remove(raw))
	}
	if err != nil {
		return nil, errors.Join(namingFull(err), snapshot.Close())
	}
	return snapshot, nil
}

// Close removes it.
func (snapshot *Snapshot) Close() error { return os.RemoveAll(snapshot.Dir) }

// take relies on a file being written before any record refers to it, and removed only after the last such record:
// while nothing can commit, all that is referred to is there. Most files are linked beforehand, to keep that pause short.
func (snapshot *Snapshot) take(s *Store, raw string) error {
	began, linked := time.Now(), map[string]bool{}
	if err := s.linkBulk(snapshot.Dir, time.Time{}, linked); err != nil {
		return err
	}
	pause, err := s.db.Begin(true)
	if err != nil {
		return err
	}
	defer func() { _ = pause.Rollback() }()
	if err := s.linkBulk(snapshot.Dir, began.Add(-clockSlack), linked); err != nil {
		return err
	}
	return s.View(func(tx *Tx) error {
		_ = pause.Rollback()
		snapshot.People, snapshot.Parts = tx.people(), []string{Database}
		for _, name := range slices.Sorted(maps.Keys(linked)) {
			if owner := bulkForm.FindStringSubmatch(name); tx.Conversations().Has(owner[1] + owner[2]) {
				snapshot.Parts = append(snapshot.Parts, name)
			}
		}
		if !s.HasRoom(2 * tx.bolt.Size()) {
			return fmt.Errorf("%w: a snapshot takes twice the size of %s", ErrFull, Database)
		}
		return tx.bolt.CopyFile(raw, 0o600)
	})
}

// linkBulk gives the bulk files of the folders that have changed since a time a second name, which no pruning removes.
func (s *Store) linkBulk(into string, since time.Time, linked map[string]bool) error {
	var folders []string
	for _, top := range BulkDirs {
		listed, err := os.ReadDir(filepath.Join(s.dir, top))
		if ignoreAbsence(err) != nil {
			return err
		}
		for _, folder := range listed {
			folders = append(folders, path.Join(top, folder.Name()))
		}
	}
	for _, folder := range folders {
		if info, err := os.Stat(filepath.Join(s.dir, folder)); err == nil && (!info.IsDir() || info.ModTime().Before(since)) {
			continue
		}
		files, err := os.ReadDir(filepath.Join(s.dir, folder))
		if err := cmp.Or(ignoreAbsence(err), os.MkdirAll(filepath.Join(into, folder), 0o700)); err != nil {
			return err
		}
		for _, file := range files {
			name := path.Join(folder, file.Name())
			if linked[name] || !bulkForm.MatchString(name) {
				continue
			}
			if err := os.Link(filepath.Join(s.dir, name), filepath.Join(into, name)); err == nil {
				linked[name] = true
			} else if ignoreAbsence(err) != nil {
				return fmt.Errorf("a snapshot takes hard links within the data folder: %w", err)
			}
		}
	}
	return nil
}

func ignoreAbsence(err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}

// compact leaves out the free pages, in which erased records linger.
func compact(from, to string) error {
	source, err := bolt.Open(from, 0o600, &bolt.Options{ReadOnly: true})
	if err != nil {
		return err
	}
	defer func() { _ = source.Close() }()
	target, err := bolt.Open(to, 0o600, &bolt.Options{NoSync: true, NoGrowSync: true})
	if err != nil {
		return err
	}
	return errors.Join(bolt.Compact(target, source, compactBatch), target.Close())
}

// people goes by keys alone, so that a damaged record hides nobody.
func (tx *Tx) people() []Person {
	found := map[Person]bool{}
	for k := range entries(tx.bolt.Bucket(peopleBucket), nil) {
		found[Person(k)] = true
	}
	for _, bucket := range [][]byte{seatsBucket, usageBucket} {
		for k := range entries(tx.bolt.Bucket(bucket), nil) {
			if parts := SplitKey(k); len(parts) > 0 && strings.Contains(parts[0], ":") {
				found[Person(parts[0])] = true
			}
		}
	}
	return slices.Sorted(maps.Keys(found))
}

// NewInstall returns an id that no installation has.
func NewInstall() string { return newID() }

// Reinstall makes a copy of a store, which has just been opened, another installation.
// It then has no claim on the original's containers and workspaces.
func (s *Store) Reinstall(install string) error {
	return s.TryUpdate(func(tx *Tx) error {
		return errors.Join(tx.bolt.Bucket(metaBucket).Put(installKey, []byte(install)), tx.bolt.DeleteBucket(deadlinesBucket), s.prepare(tx.bolt))
	})
}

// Package migrate brings a store of format 1 up to format 2. It is the only package that knows the old shapes.
//
// The old database is only read. A new one is written beside it (rewrite.go), record by record (buckets.go,
// and events.go for the logs), and takes its place in one rename. So a kill leaves one or the other, whole.
package migrate

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"

	"deckhand/store"
)

// The copies of published sites move from one folder to the other.
const oldSites, newSites = "published", "folders/published"

var oldPart = regexp.MustCompile(`^` + oldSites + `/[a-z0-9]+\.[a-z0-9]+$`)

// IsPart is [store.IsPart] for a store of any format.
func IsPart(name string) bool { return store.IsPart(name) || oldPart.MatchString(name) }

// Open is [store.Open] for a store of any format, which it upgrades first if need be.
func Open(dir string) (*store.Store, error) {
	return upgrade{dir: dir, batchSize: 4 << 20, checkpoint: func() error { return nil }}.open()
}

// upgrade is that of one data folder.
type upgrade struct {
	dir string
	// batchSize bounds the bytes of new records that are in memory at once.
	batchSize int
	// checkpoint is called after each change on the disk, and an error from it ends the upgrade.
	checkpoint func() error
}

func (u upgrade) open() (*store.Store, error) {
	st, err := store.Open(u.dir)
	if errors.Is(err, store.ErrOldFormat) {
		if err = u.replaceDatabase(); err == nil {
			st, err = store.Open(u.dir)
		}
	}
	if err != nil {
		return nil, err
	}
	if err := u.moveSites(); err != nil {
		return nil, errors.Join(fmt.Errorf("cannot finish upgrading the store in %s, which the next start tries again: %w", u.dir, err), st.Close())
	}
	return st, nil
}

// moveSites comes last, so that the old version finds its files for as long as the database is its own.
// It is tried at every start, since a kill may have come just before it.
func (u upgrade) moveSites() error {
	from, to := filepath.Join(u.dir, oldSites), filepath.Join(u.dir, newSites)
	old, err := os.Stat(from)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	if _, err := os.Stat(to); err == nil { // so the other is not the store's
		return nil
	}
	if err := os.MkdirAll(filepath.Dir(to), 0o700); err != nil {
		return err
	}
	keepOwner(filepath.Dir(to), old)
	if err := u.checkpoint(); err != nil {
		return err
	}
	return os.Rename(from, to)
}

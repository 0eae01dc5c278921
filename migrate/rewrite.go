package migrate

import (
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"syscall"

	"github.com/docker/go-units"
	bolt "go.etcd.io/bbolt"

	"deckhand/store"
)

// draftSuffix ends the name of the new database until it is complete.
const draftSuffix = ".upgrading"

// replaceDatabase holds the old database's lock throughout, so that no other process writes to it or upgrades it.
func (u upgrade) replaceDatabase() error {
	path, err := filepath.EvalSymlinks(filepath.Join(u.dir, store.Database))
	if err != nil {
		return err
	}
	file, err := os.Stat(path)
	if err != nil {
		return err
	}
	old, err := store.OpenDatabase(path)
	if err != nil {
		return err
	}
	defer func() { _ = old.Close() }()

	return old.View(func(tx *bolt.Tx) error {
		// Another process may have upgraded it just before the lock was had.
		if now, err := os.Stat(path); err != nil || !os.SameFile(file, now) || string(lookup(tx, "meta", []byte("format"))) != "1" {
			return err
		}
		slog.Info("upgrading the store", "file", path, "size", units.HumanSize(float64(tx.Size())))
		draft := path + draftSuffix
		if err = u.writeDraft(tx, draft); err == nil {
			keepOwner(draft, file)
			err = os.Rename(draft, path)
		}
		if err == nil {
			return errors.Join(store.SyncDir(filepath.Dir(path)), u.checkpoint())
		}
		if errors.Is(err, syscall.ENOSPC) || errors.Is(err, syscall.EDQUOT) {
			err = fmt.Errorf("%w; free about %s there, and start again", store.ErrFull, units.HumanSize(float64(tx.Size())))
		}
		_ = os.Remove(draft) // or else the next try does
		return fmt.Errorf("cannot upgrade the store %s, which is unchanged: %w", path, err)
	})
}

func (u upgrade) writeDraft(old *bolt.Tx, path string) (err error) {
	if err := os.RemoveAll(path); err != nil { // what a kill left
		return err
	}
	db, err := bolt.Open(path, 0o600, &bolt.Options{NoSync: true, NoGrowSync: true})
	if err != nil {
		return err
	}
	out := &output{upgrade: u, db: db}
	defer func() {
		if out.tx != nil {
			_ = out.tx.Rollback()
		}
		err = errors.Join(err, db.Close())
	}()
	if err := convertAll(old, out); err != nil {
		return err
	}
	if err := out.commit(); err != nil {
		return err
	}
	return db.Sync()
}

// output writes the new database, a batch to each commit.
type output struct {
	upgrade
	db *bolt.DB
	// tx is nil between batches, and pending is about the memory that it holds.
	tx      *bolt.Tx
	pending int
}

func (o *output) put(r record) error {
	return o.change(r.bucket, len(r.key)+len(r.value), func(b *bolt.Bucket) error { return b.Put(r.key, r.value) })
}

// keepSequence makes a bucket, even one with no records, that goes on numbering where the old one stopped.
func (o *output) keepSequence(path []string, old *bolt.Bucket) error {
	return o.change(path, 0, func(b *bolt.Bucket) error { return b.SetSequence(old.Sequence()) })
}

func (o *output) change(path []string, size int, change func(*bolt.Bucket) error) (err error) {
	const overhead = 200 // bbolt's, for each change
	if o.tx == nil {
		if o.tx, err = o.db.Begin(true); err != nil {
			return err
		}
	}
	bucket, err := o.tx.CreateBucketIfNotExists([]byte(path[0]))
	if err == nil && len(path) > 1 {
		bucket, err = bucket.CreateBucketIfNotExists([]byte(path[1]))
	}
	if err != nil {
		return err
	}
	bucket.FillPercent = 1 // the keys come in order, so the new file need be no larger than the old
	if err := change(bucket); err != nil {
		return err
	}
	if o.pending += size + overhead; o.pending < o.batchSize {
		return nil
	}
	return o.commit()
}

func (o *output) commit() error {
	tx := o.tx
	if o.tx, o.pending = nil, 0; tx == nil {
		return nil
	}
	if err := tx.Commit(); err != nil {
		return err
	}
	return o.checkpoint()
}

// keepOwner is for a command that root runs on a service's store, which must stay the service's. Nobody else may or need do it.
func keepOwner(path string, like fs.FileInfo) {
	if stat, ok := like.Sys().(*syscall.Stat_t); ok {
		_ = os.Chown(path, int(stat.Uid), int(stat.Gid))
	}
}

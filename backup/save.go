package backup

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"deckhand/store"
)

// Save keeps the archive that write makes, for its owner alone. It gets its name only once
// it is on disk and has been read back, and never in place of another file. IsPart
// knows the files of a store of any format, since a running gateway may be of an older version.
func Save(ctx context.Context, path string, isPart func(string) bool, write func(io.Writer) error) (Contents, error) {
	if err := vacant(path); err != nil {
		return Contents{}, err
	}
	partial, err := os.CreateTemp(filepath.Dir(path), ".deckhand-partial-")
	if err != nil {
		return Contents{}, fmt.Errorf("cannot write in %s: %w", filepath.Dir(path), errors.Unwrap(err))
	}
	defer func() {
		_ = partial.Close()
		_ = os.Remove(partial.Name())
	}()
	if err := write(partial); err != nil {
		return Contents{}, err
	}
	if err := partial.Sync(); err != nil {
		return Contents{}, err
	}
	contents, err := verify(ctx, partial, isPart)
	if err != nil {
		return Contents{}, fmt.Errorf("the archive did not read back: %w", err)
	}
	return contents, moveNew(partial.Name(), path)
}

func vacant(path string) error {
	_, err := os.Lstat(path)
	if err == nil {
		return fmt.Errorf("%s exists already, and is never overwritten", path)
	} else if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}

// moveNew gives a file a name that nothing has. The old name may remain.
func moveNew(from, to string) error {
	if os.Link(from, to) != nil { // the name is taken, or the file system has no links
		if err := vacant(to); err != nil {
			return err
		}
		if err := os.Rename(from, to); err != nil {
			return err
		}
	}
	_ = store.SyncDir(filepath.Dir(to)) // some file systems cannot
	return nil
}

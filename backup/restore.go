package backup

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"

	"deckhand/sandbox"
	"deckhand/store"
)

// Connect gives a store its sandboxes, until disconnect is called, which it is even after an error.
type Connect func(*store.Store) (sandboxes *sandbox.Manager, disconnect func(), err error)

// Migration is what a restore needs for an archive whose store has an older format.
type Migration struct {
	// IsPart is [store.IsPart] for any format.
	IsPart func(name string) bool
	// Open is [store.Open] for any format.
	Open func(dir string) (*store.Store, error)
}

// Restored is what a restore brought back. Its workspaces' problems include those of unpacking them.
type Restored struct {
	Contents
	// NewInstall is the id of the installation that it made.
	NewInstall string
	// These count the work that the next start takes up. Tasks leaves out those that wait for an answer.
	Tasks, Messages, Posts int
}

// Restore makes a new installation in an empty data folder. It gets an id of its own,
// so that the original's workspaces are safe from it if they are on the same engine.
func Restore(ctx context.Context, path, dataDir string, migration Migration, connect Connect) (restored Restored, err error) {
	if err := checkEmpty(dataDir); err != nil {
		return restored, err
	}
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return restored, fmt.Errorf("%s is not a regular file, which it must be to be checked first", path)
	}
	file, err := os.Open(path)
	if err != nil {
		return restored, err
	}
	defer func() { _ = file.Close() }()
	if restored.Contents, err = verify(ctx, file, migration.IsPart); err != nil {
		return restored, fmt.Errorf("cannot restore %s: %w", path, err)
	}

	stage, err := openStage(dataDir)
	if err != nil {
		return restored, err
	}
	defer stage.close()
	restored.NewInstall = stage.Install
	if err := restored.unpack(ctx, file, stage, migration, connect); err != nil {
		return restored, fmt.Errorf("nothing is restored, and the command can be run again: %w", err)
	}
	return restored, stage.commit()
}

func (restored *Restored) unpack(ctx context.Context, file io.ReaderAt, stage *stage, migration Migration, connect Connect) error {
	r, err := newReader(file, migration.IsPart)
	if err != nil {
		return err
	}
	if err := r.unpackStore(ctx, stage.storeDir()); err != nil {
		return err
	}
	st, err := migration.Open(stage.storeDir())
	if err != nil {
		return err
	}
	defer func() { _ = st.Close() }()
	if err := st.Reinstall(stage.Install); err != nil {
		return err
	}
	_ = st.View(restored.countUnfinished) // the gateway reports a damaged record when it meets one

	sandboxes, disconnect, err := connect(st)
	defer disconnect()
	if err != nil {
		return err
	}
	if err := stage.eraseWorkspaces(ctx, sandboxes); err != nil {
		return err
	}
	if err := stage.expect(restored.Workspaces); err != nil {
		return err
	}
	if err = r.unpackWorkspaces(ctx, sandboxes, restored.Workspaces); err != nil {
		_ = stage.eraseWorkspaces(ctx, sandboxes) // what this leaves, the next try erases
	}
	return err
}

func (r *reader) unpackStore(ctx context.Context, dir string) error {
	folders := map[string]bool{}
	for name := r.nextPart(); name != ""; name = r.nextPart() {
		path := filepath.Join(dir, name)
		if err := writeNew(ctx, path, r.tar); err != nil {
			return err
		}
		folders[filepath.Dir(path)], folders[filepath.Dir(filepath.Dir(path))] = true, true
	}
	for folder := range folders {
		_ = store.SyncDir(folder) // some file systems cannot
	}
	return r.err
}

func writeNew(ctx context.Context, path string, content io.Reader) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	_, err = io.Copy(cancellable{ctx, file}, content)
	return errors.Join(err, file.Sync(), file.Close())
}

// unpackWorkspaces goes on past a tar that does not unpack: its sandbox wrote it, and must not be able to hold up everyone's.
func (r *reader) unpackWorkspaces(ctx context.Context, sandboxes *sandbox.Manager, listed []Workspace) error {
	for key := r.key(); key != ""; key = r.key() {
		if i := slices.IndexFunc(listed, func(w Workspace) bool { return w.Key == key && w.Size > 0 }); i >= 0 {
			if listed[i].SecretsMoved {
				if err := sandboxes.Transfers.MarkSecretsMoved(key); err != nil {
					return err
				}
			}
			if err := sandboxes.Transfers.Import(ctx, listed[i].Person, key, workspace{r, key}); errors.Is(err, sandbox.ErrSomeFiles) {
				listed[i].Problem = err.Error()
			} else if err != nil {
				return fmt.Errorf("the workspace %s of %q: %w", key, listed[i].Person, err)
			}
		}
		if _, err := io.Copy(io.Discard, workspace{r, key}); err != nil {
			return err
		}
	}
	return r.err
}

func (restored *Restored) countUnfinished(tx *store.Tx) error {
	tasks, tasksErr := tx.Tasks().All()
	inbound, inboundErr := tx.Inbox().All()
	outgoing, outgoingErr := tx.Outbox().All()
	restored.Tasks = len(slices.DeleteFunc(tasks, func(task store.Task) bool { return task.Question != 0 }))
	restored.Messages, restored.Posts = len(inbound), len(outgoing)
	return errors.Join(tasksErr, inboundErr, outgoingErr)
}

package backup

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"syscall"

	"deckhand/sandbox"
	"deckhand/store"
)

const stageFolder, planName = "restoring", "plan.json"

// stage is where, in the data folder, a restore is put together. Its exported fields are
// kept there, so that the next try can erase the workspaces of one that was cut short.
type stage struct {
	Install string         `json:"install"`
	People  []store.Person `json:"people"`

	dataDir string
	lock    *os.File
	// moving is set while some of the files are in place.
	moving bool
}

// checkEmpty allows for a file system's own folder, and for what an unfinished restore leaves.
func checkEmpty(dataDir string) error {
	entries, err := os.ReadDir(dataDir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("cannot read the data folder: %w", err)
	}
	allowed := []string{"lost+found", stageFolder}
	if _, err := os.Stat(filepath.Join(dataDir, stageFolder, planName)); err == nil {
		allowed = append(allowed, store.BulkDirs...)
	}
	for _, entry := range entries {
		if !slices.Contains(allowed, entry.Name()) {
			return fmt.Errorf("the data folder %s is not empty (it holds %q); move it aside, or restore to another DECKHAND_DATA_DIR", dataDir, entry.Name())
		}
	}
	return nil
}

func openStage(dataDir string) (_ *stage, err error) {
	if err := os.MkdirAll(dataDir, 0o700); err != nil {
		return nil, fmt.Errorf("cannot make the data folder: %w", err)
	}
	s := &stage{dataDir: dataDir}
	if s.lock, err = os.Open(dataDir); err != nil {
		return nil, err
	}
	if errors.Is(syscall.Flock(int(s.lock.Fd()), syscall.LOCK_EX|syscall.LOCK_NB), syscall.EWOULDBLOCK) {
		err = fmt.Errorf("another restore into %s is under way", dataDir)
	} else if err = checkEmpty(dataDir); err == nil { // again, since checking the archive took time
		err = s.clear()
	}
	if err != nil {
		return nil, errors.Join(err, s.lock.Close())
	}
	if plan, err := os.ReadFile(s.path(planName)); err != nil || json.Unmarshal(plan, s) != nil || s.Install == "" {
		s.Install, s.People = store.NewInstall(), nil
	}
	return s, nil
}

func (s *stage) path(name string) string { return filepath.Join(s.dataDir, stageFolder, name) }

func (s *stage) storeDir() string { return s.path("store") }

// clear removes the files of an earlier try.
func (s *stage) clear() error {
	err := os.RemoveAll(s.storeDir())
	for _, name := range store.BulkDirs {
		err = errors.Join(err, os.RemoveAll(filepath.Join(s.dataDir, name)))
	}
	return err
}

// expect records whose workspaces are about to be made.
func (s *stage) expect(workspaces []Workspace) error {
	for _, w := range workspaces {
		s.People = append(s.People, w.Person)
	}
	s.People = slices.Compact(s.People)
	plan, err := json.Marshal(s)
	if err != nil {
		return err
	}
	return os.WriteFile(s.path(planName), plan, 0o600)
}

func (s *stage) eraseWorkspaces(ctx context.Context, sandboxes *sandbox.Manager) error {
	for ; len(s.People) > 0; s.People = s.People[1:] {
		if err := sandboxes.Erase(ctx, s.People[0]); err != nil {
			return err
		}
	}
	return nil
}

// commit moves the database last, since its arrival completes a restore.
func (s *stage) commit() error {
	database := filepath.Join(s.dataDir, store.Database)
	if err := vacant(database); err != nil {
		return fmt.Errorf("a gateway was started during the restore: %w", err)
	}
	s.moving = true
	for _, name := range store.BulkDirs {
		if err := os.Rename(filepath.Join(s.storeDir(), name), filepath.Join(s.dataDir, name)); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	if err := moveNew(filepath.Join(s.storeDir(), store.Database), database); err != nil {
		return err
	}
	s.People, s.moving = nil, false
	return nil
}

// close leaves the plan only if there is something for the next try to erase.
func (s *stage) close() {
	_ = os.RemoveAll(s.storeDir())
	if len(s.People) == 0 && !s.moving {
		_ = os.RemoveAll(s.path(""))
	}
	_ = s.lock.Close()
}

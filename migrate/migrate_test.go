package migrate

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/google/go-cmp/cmp"
	bolt "go.etcd.io/bbolt"

	"deckhand/store"
)

func TestMain(m *testing.M) {
	slog.SetLogLoggerLevel(slog.LevelWarn)
	os.Exit(m.Run())
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// unpack returns the data folder of a fixture, which is such a folder or a backup.
func unpack(t *testing.T, fixture string) string {
	t.Helper()
	dir := t.TempDir()
	if output, err := exec.Command("tar", "-xzf", "../store/testdata/"+fixture+".tar.gz", "-C", dir).CombinedOutput(); err != nil {
		t.Fatalf("each format needs a fixture, as docs/testing.md describes: %s", output)
	}
	if strings.HasPrefix(fixture, "backup") {
		return filepath.Join(dir, "store")
	}
	return dir
}

// eachRecord joins the names of a bucket and one within it by a slash.
func eachRecord(dir string, visit func(bucket string, k, data []byte)) {
	var walk func(name []byte, bucket *bolt.Bucket) error
	walk = func(name []byte, bucket *bolt.Bucket) error {
		return bucket.ForEach(func(k, data []byte) error {
			if data == nil {
				return walk(fmt.Appendf(nil, "%s/%s", name, k), bucket.Bucket(k))
			}
			visit(string(name), k, data)
			return nil
		})
	}
	db := must(bolt.Open(filepath.Join(dir, store.Database), 0o600, &bolt.Options{ReadOnly: true}))
	must(0, errors.Join(db.View(func(tx *bolt.Tx) error { return tx.ForEach(walk) }), db.Close()))
}

// contentsOf returns a data folder's records and other files.
func contentsOf(dir string) map[string]string {
	contents := map[string]string{}
	eachRecord(dir, func(bucket string, k, data []byte) { contents[fmt.Sprintf("%s %q", bucket, k)] = string(data) })
	must(0, fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && name != store.Database {
			contents[name] = string(must(os.ReadFile(filepath.Join(dir, name))))
		}
		return err
	}))
	return contents
}

func copyOf(t *testing.T, dir string) string {
	copied := t.TempDir()
	must(0, os.CopyFS(copied, os.DirFS(dir)))
	return copied
}

// inSteps upgrades in small batches, so that there are many steps.
func inSteps(dir string, checkpoint func() error) error {
	st, err := upgrade{dir, 16 << 10, checkpoint}.open()
	if err != nil {
		return err
	}
	return st.Close()
}

// A copy of the folder, taken in the middle of the work, is what a kill would leave.
func TestAKillAtAnyStepLosesNothing(t *testing.T) {
	dir := unpack(t, "backup-1")
	var killed []string
	must(0, inSteps(dir, func() error {
		killed = append(killed, copyOf(t, dir))
		return nil
	}))
	torn := copyOf(t, killed[0])
	must(0, os.WriteFile(filepath.Join(torn, store.Database+draftSuffix), []byte("half a page"), 0o600))
	if len(killed) < 8 {
		t.Fatalf("there were only %d steps, so the batches are not bounded", len(killed))
	}
	want := contentsOf(dir)
	for step, dir := range append(killed, torn, dir) {
		must(0, must(Open(dir)).Close())
		if diff := cmp.Diff(want, contentsOf(dir)); diff != "" {
			t.Errorf("after a kill at step %d:\n%s", step, diff)
		}
	}
}

func TestADiskThatFillsAtAnyStepIsNamedAndLosesNothing(t *testing.T) {
	original := unpack(t, "format-1")
	whole, before := copyOf(t, original), contentsOf(original)
	must(0, must(Open(whole)).Close())
	for failing := 1; ; failing++ {
		dir, step := copyOf(t, original), 0
		err := inSteps(dir, func() error {
			if step++; step == failing {
				return syscall.ENOSPC
			}
			return nil
		})
		switch {
		case step < failing:
			return
		case contentsOf(dir)[`meta "format"`] == "2" && errors.Is(err, syscall.ENOSPC):
		case !errors.Is(err, store.ErrFull) || !strings.Contains(err.Error(), "free about"):
			t.Errorf("step %d: got %v", failing, err)
		case !cmp.Equal(before, contentsOf(dir)):
			t.Errorf("step %d changed the store, or left a file", failing)
		}
		if must(0, must(Open(dir)).Close()); !cmp.Equal(contentsOf(whole), contentsOf(dir)) {
			t.Errorf("the try after step %d gave another store", failing)
		}
	}
}

func TestAStoreIsRefusedWhileItIsInUseOrBeingUpgraded(t *testing.T) {
	dir := unpack(t, "format-1")
	wantBusy := func() {
		if _, err := Open(dir); !errors.Is(err, store.ErrBusy) {
			t.Errorf("got %v, want ErrBusy", err)
		}
	}
	oldVersion := must(bolt.Open(filepath.Join(dir, store.Database), 0o600, nil))
	wantBusy()
	must(0, oldVersion.Close())
	must(0, inSteps(dir, func() error {
		if _, err := os.Stat(filepath.Join(dir, store.Database+draftSuffix)); err == nil {
			wantBusy()
		}
		return nil
	}))
}

func TestOnlyThisPackageOpensAnOldStore(t *testing.T) {
	dir := unpack(t, "format-1")
	before := contentsOf(dir)
	if _, err := store.Open(dir); !errors.Is(err, store.ErrOldFormat) || !cmp.Equal(before, contentsOf(dir)) {
		t.Errorf("got %v, want ErrOldFormat and no change", err)
	}
}

func TestDamagedRecordsAreCarriedOver(t *testing.T) {
	const damage = `{"cut sho`
	dir, damaged := unpack(t, "backup-1"), 0
	db := must(bolt.Open(filepath.Join(dir, store.Database), 0o600, nil))
	var spoil func(name []byte, bucket *bolt.Bucket) error
	spoil = func(name []byte, bucket *bolt.Bucket) error {
		k, data := bucket.Cursor().First()
		if k != nil && data == nil {
			return bucket.ForEachBucket(func(log []byte) error { return spoil(log, bucket.Bucket(log)) })
		} else if k == nil || string(name) == "meta" || string(name) == "seen" {
			return nil
		}
		damaged++
		return bucket.Put(k, []byte(damage))
	}
	must(0, errors.Join(db.Update(func(tx *bolt.Tx) error { return tx.ForEach(spoil) }), db.Close()))

	must(0, must(Open(dir)).Close())
	kept := 0
	eachRecord(dir, func(_ string, _, data []byte) { kept += strings.Count(string(data), damage) })
	if kept != damaged || kept < 20 {
		t.Errorf("%d of %d damaged records are there", kept, damaged)
	}
}

func TestAnUnsentQuestionIsKnownAsOne(t *testing.T) {
	for value, want := range map[string]uint64{"abc:17:0": 17, "offer:0:0": 0} {
		var out store.Outgoing
		must(0, json.Unmarshal(changed["outbox"](nil, fmt.Appendf(nil, `{"markdown":"May I?","buttons":[{"label":"Yes","value":%q}]}`, value)).value, &out))
		if out.Question != want || want != 0 && out.Conversation != "abc" {
			t.Errorf("with the button %s, it became %+v", value, out)
		}
	}
}

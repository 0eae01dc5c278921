package backup

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"deckhand/sandbox"
	"deckhand/store"
)

type entry struct{ name, content string }

const someKey = "0123456789abcdef"

var sound = []entry{
	{manifestName, `{"deckhand_backup": 1, "store_format": 1}`},
	{"store/deckhand.db", "not a database"},
	{"workspaces/" + someKey + "/000001", "abc"},
	{"workspaces/" + someKey + "/000002", "de"},
	{contentsName, `{"store_files": 1, "workspaces": [{"key": "` + someKey + `", "person": "slack:U1", "size": 5}]}`},
}

func pack(entries []entry) []byte {
	var archive bytes.Buffer
	zipped := gzip.NewWriter(&archive)
	w := writer{tar: tar.NewWriter(zipped)}
	for _, e := range entries {
		w.add(e.name, []byte(e.content))
	}
	if err := errors.Join(w.err, w.tar.Close(), zipped.Close()); err != nil {
		panic(err)
	}
	return archive.Bytes()
}

func replacing(i int, with ...entry) []byte {
	return pack(slices.Concat(sound[:i], with, sound[i+1:]))
}

func TestABadArchiveIsRefusedBeforeAnythingChanges(t *testing.T) {
	flipped := pack(sound)
	flipped[len(flipped)-6] ^= 1
	for name, c := range map[string]struct {
		archive []byte
		want    string
	}{
		"empty":           {nil, "not a Deckhand backup"},
		"another tar":     {pack(sound[1:]), "not a Deckhand backup"},
		"other manifest":  {replacing(0, entry{manifestName, `[{"Config": "x"}]`}), "not a Deckhand backup"},
		"newer archive":   {replacing(0, entry{manifestName, `{"deckhand_backup": 99}`}), "a newer Deckhand"},
		"newer store":     {replacing(0, entry{manifestName, `{"deckhand_backup": 1, "store_format": 99}`}), "a newer Deckhand"},
		"checksum":        {flipped, "damaged"},
		"no end":          {replacing(4), "cut short"},
		"no database":     {replacing(1), "files are missing"},
		"a piece missing": {replacing(3), "not as it is listed"},
		"twice":           {replacing(1, sound[1], sound[1]), "does not belong"},
		"upwards":         {replacing(1, sound[1], entry{"store/../../outside", "x"}), "does not belong"},
		"absolute":        {replacing(1, sound[1], entry{"/outside", "x"}), "does not belong"},
		"a path as a key": {replacing(2, entry{"workspaces/../000001", "abc"}), "does not belong"},
	} {
		dir := t.TempDir()
		if err := restoreFrom(t, dir, c.archive); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: got %v, want %q", name, err, c.want)
		}
		wantNames(t, dir, "archive")
	}
}

func TestAStoreThatDoesNotOpenLeavesTheDataFolderEmpty(t *testing.T) {
	dir := t.TempDir()
	if err := restoreFrom(t, dir, pack(sound)); err == nil || !strings.Contains(err.Error(), "cannot open the store") {
		t.Errorf("got %v", err)
	}
	wantNames(t, filepath.Join(dir, "data"))
}

func TestAnArchiveThatIsCutAnywhereIsRefused(t *testing.T) {
	whole := pack(sound)
	for length := range len(whole) + 1 {
		if _, err := verify(t.Context(), bytes.NewReader(whole[:length]), store.IsPart); (err == nil) != (length == len(whole)) {
			t.Errorf("%d of %d bytes: %v", length, len(whole), err)
		}
	}
}

func TestSaveLeavesNoHalfFileAndReplacesNothing(t *testing.T) {
	dir, whole := t.TempDir(), pack(sound)
	path := filepath.Join(dir, "archive")
	if _, err := Save(t.Context(), path, store.IsPart, func(to io.Writer) error {
		_, err := to.Write(whole[:len(whole)-1])
		return err
	}); err == nil {
		t.Error("half an archive passed")
	}
	wantNames(t, dir)

	_, err := Save(t.Context(), path, store.IsPart, func(to io.Writer) error {
		_, err := to.Write(whole)
		return errors.Join(err, os.WriteFile(path, []byte("came meanwhile"), 0o600))
	})
	if content, _ := os.ReadFile(path); err == nil || string(content) != "came meanwhile" {
		t.Errorf("got %v, and the file holds %.20q", err, content)
	}
	wantNames(t, dir, "archive")
}

func restoreFrom(t *testing.T, dir string, archive []byte) error {
	path := filepath.Join(dir, "archive")
	if err := os.WriteFile(path, archive, 0o600); err != nil {
		t.Fatal(err)
	}
	_, err := Restore(t.Context(), path, filepath.Join(dir, "data"), Migration{store.IsPart, store.Open}, func(*store.Store) (*sandbox.Manager, func(), error) {
		return nil, nil, errors.New("it got as far as the engine")
	})
	return err
}

func wantNames(t *testing.T, dir string, want ...string) {
	t.Helper()
	entries, err := os.ReadDir(dir)
	if err != nil || !slices.EqualFunc(entries, want, func(e os.DirEntry, name string) bool { return e.Name() == name }) {
		t.Errorf("the folder holds %v (%v), want %q", entries, err, want)
	}
}

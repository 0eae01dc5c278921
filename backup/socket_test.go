package backup

import (
	"io"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"deckhand/store"
)

func TestTheSocketReplacesAStaleOneAndPassesOnAFailure(t *testing.T) {
	dir := t.TempDir()
	st, err := store.Open(dir)
	if err != nil {
		t.Fatal(err)
	}
	folder := filepath.Join(dir, socketFolder)
	_ = os.Mkdir(folder, 0o755)
	if err := withSocketPath(folder, func(path string) error {
		stale, err := net.ListenUnix("unix", &net.UnixAddr{Name: path})
		if err != nil {
			return err
		}
		stale.SetUnlinkOnClose(false)
		return stale.Close()
	}); err != nil {
		t.Fatal(err)
	}
	wantFailure := func(want string) {
		t.Helper()
		if err := Fetch(t.Context(), dir, io.Discard); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	wantFailure("hands out no backup")

	stop, err := Source{Store: st}.Serve(t.Context(), dir)
	if err != nil {
		t.Fatal(err)
	}
	defer stop()
	contents, err := Save(t.Context(), filepath.Join(t.TempDir(), "archive"), store.IsPart, func(to io.Writer) error { return Fetch(t.Context(), dir, to) })
	if err != nil || contents.Install != st.Install() {
		t.Errorf("got a backup of %q: %v", contents.Install, err)
	}
	wantNames(t, filepath.Join(dir, "partial"))
	_ = st.Close()
	wantFailure("could not complete the backup: taking a snapshot")
}

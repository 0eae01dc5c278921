package control

import (
	"context"
	"errors"
	"io"
	"net"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestTheSocketReplacesAStaleOneAndPassesOnAFailure(t *testing.T) {
	dir := t.TempDir()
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
		if err := Fetch(t.Context(), dir, "backup", nil, io.Discard); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	wantFailure("hands out no backup")

	stop, err := Serve(t.Context(), dir, map[string]Export{"backup": func(_ context.Context, options url.Values, to io.Writer) error {
		if !options.Has("say") {
			return errors.New("the disk is gone")
		}
		_, err := io.WriteString(to, options.Get("say"))
		return err
	}})
	if err != nil {
		t.Fatal(err)
	}
	defer stop()
	var got strings.Builder
	if err := Fetch(t.Context(), dir, "backup", url.Values{"say": {"a&b"}}, &got); err != nil || got.String() != "a&b" {
		t.Errorf("got %q: %v", &got, err)
	}
	wantFailure("could not complete the backup: the disk is gone")
}

package backup

import (
	"archive/tar"
	"bufio"
	"cmp"
	"compress/gzip"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"time"

	"deckhand/sandbox"
	"deckhand/store"
)

// Source is an installation that can be backed up.
type Source struct {
	Store     *store.Store
	Sandboxes *sandbox.Manager
	// Version is the program's.
	Version string
}

// Write streams an archive. A workspace that cannot be read is no error, and is named in the archive.
func (s Source) Write(ctx context.Context, to io.Writer) error {
	snapshot, err := s.Store.Snapshot()
	if err != nil {
		return fmt.Errorf("taking a snapshot of the store: %w", err)
	}
	defer func() { _ = snapshot.Close() }()

	buffer := bufio.NewWriterSize(cancellable{ctx, to}, 256<<10)
	zipped, _ := gzip.NewWriterLevel(buffer, gzip.BestSpeed)
	w := &writer{tar: tar.NewWriter(zipped), taken: time.Now().UTC().Truncate(time.Second)}
	w.addJSON(manifestName, Manifest{Format: format, StoreFormat: store.Format, Version: s.Version, Install: s.Store.Install(), Taken: w.taken})
	for _, name := range snapshot.Parts {
		w.addFile(storePrefix+name, filepath.Join(snapshot.Dir, name))
	}
	// Now, so that erased files do not stay on the disk while the workspaces are read.
	if err := cmp.Or(w.err, snapshot.Close()); err != nil {
		return err
	}

	contents := Contents{Parts: len(snapshot.Parts)}
	for _, person := range snapshot.People {
		workspaces, err := s.addWorkspaces(ctx, w, person)
		if err != nil {
			return err
		}
		contents.Workspaces = append(contents.Workspaces, workspaces...)
	}
	w.addJSON(contentsName, contents)
	return cmp.Or(w.err, w.tar.Close(), zipped.Close(), buffer.Flush())
}

// addWorkspaces lists a person's twice, since reading one can move its secrets to a new volume.
func (s Source) addWorkspaces(ctx context.Context, w *writer, person store.Person) (added []Workspace, _ error) {
	tried := map[string]bool{}
	for range 2 {
		keys, err := s.Sandboxes.Transfers.Workspaces(ctx, person)
		if len(keys) == 0 || err != nil {
			return added, err
		}
		for _, key := range keys {
			if tried[key] {
				continue
			}
			tried[key] = true
			workspace, exists := s.addWorkspace(ctx, w, person, key)
			if err := cmp.Or(ctx.Err(), w.err); err != nil {
				return nil, err
			}
			if exists {
				added = append(added, workspace)
			}
		}
	}
	return added, nil
}

func (s Source) addWorkspace(ctx context.Context, w *writer, person store.Person, key string) (workspace Workspace, exists bool) {
	out := &pieces{writer: w, key: key}
	buffer := bufio.NewWriterSize(out, pieceSize)
	err := s.Sandboxes.Transfers.Export(ctx, person, key, struct{ io.Writer }{buffer})
	workspace = Workspace{Key: key, Person: person, SecretsMoved: true}
	if err == nil || errors.Is(err, sandbox.ErrSomeFiles) {
		_ = buffer.Flush() // the writer keeps its error
		workspace.Size = out.size
	}
	if err != nil {
		workspace.Problem = err.Error()
	}
	return workspace, !errors.Is(err, sandbox.ErrErased)
}

// writer keeps its first error, and does nothing after it.
type writer struct {
	tar   *tar.Writer
	taken time.Time
	err   error
}

func (w *writer) begin(name string, size int64) bool {
	if w.err == nil {
		w.err = w.tar.WriteHeader(&tar.Header{Name: name, Size: size, Mode: 0o600, ModTime: w.taken})
	}
	return w.err == nil
}

func (w *writer) add(name string, data []byte) {
	if w.begin(name, int64(len(data))) {
		_, w.err = w.tar.Write(data)
	}
}

func (w *writer) addJSON(name string, value any) {
	data, err := json.MarshalIndent(value, "", "\t")
	w.err = cmp.Or(w.err, err)
	w.add(name, data)
}

func (w *writer) addFile(name, path string) {
	file, err := os.Open(path)
	if w.err = cmp.Or(w.err, err); err != nil {
		return
	}
	defer func() { _ = file.Close() }()
	info, err := file.Stat()
	if w.err = cmp.Or(w.err, err); err == nil && w.begin(name, info.Size()) {
		_, w.err = io.CopyN(w.tar, file, info.Size()) // one that no record refers to yet may still be growing
	}
}

// pieces makes an entry of each write.
type pieces struct {
	*writer
	key   string
	count int
	size  int64
}

func (p *pieces) Write(data []byte) (int, error) {
	p.count, p.size = p.count+1, p.size+int64(len(data))
	p.add(fmt.Sprintf("%s%s/%06d", workspacePrefix, p.key, p.count), data)
	return len(data), p.err
}

type cancellable struct {
	ctx context.Context
	io.Writer
}

func (c cancellable) Write(data []byte) (int, error) {
	if err := c.ctx.Err(); err != nil {
		return 0, err
	}
	return c.Writer.Write(data)
}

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
	"math"
	"strings"

	"deckhand/sandbox"
	"deckhand/store"
)

var errForeign = errors.New("it is not a Deckhand backup")

// reader goes through an archive's entries.
type reader struct {
	unzipped io.Reader
	tar      *tar.Reader
	// isPart says which paths a store's files may have.
	isPart func(string) bool
	// name is the current entry's, and empty after the last or after err.
	name string
	err  error
}

// newReader starts at the manifest.
func newReader(file io.ReaderAt, isPart func(string) bool) (*reader, error) {
	unzipped, err := gzip.NewReader(bufio.NewReaderSize(io.NewSectionReader(file, 0, math.MaxInt64), 256<<10))
	if errors.Is(err, gzip.ErrHeader) || errors.Is(err, io.EOF) {
		return nil, errForeign
	} else if err != nil {
		return nil, damaged(err)
	}
	r := &reader{unzipped: unzipped, tar: tar.NewReader(unzipped), isPart: isPart}
	if r.next(); r.name != manifestName {
		return nil, errForeign
	}
	return r, nil
}

func (r *reader) next() {
	header, err := r.tar.Next()
	switch r.name = ""; {
	case errors.Is(err, io.EOF):
	case err != nil:
		r.err = err
	case header.Typeflag != tar.TypeReg:
		r.err = fmt.Errorf("%.100q is not a plain file", header.Name)
	default:
		r.name = header.Name
	}
}

// nextPart moves on an entry, and returns its path within a store if it is one of a store's files.
func (r *reader) nextPart() string {
	r.next()
	if name, found := strings.CutPrefix(r.name, storePrefix); found && r.isPart(name) {
		return name
	}
	return ""
}

// key returns that of the workspace of which the current entry is a piece, or nothing.
func (r *reader) key() string {
	rest, found := strings.CutPrefix(r.name, workspacePrefix)
	if key, _, _ := strings.Cut(rest, "/"); found && sandbox.IsKey(key) {
		return key
	}
	return ""
}

// workspace reads on through the pieces of one.
type workspace struct {
	*reader
	of string
}

func (w workspace) Read(data []byte) (int, error) {
	for w.key() == w.of {
		n, err := w.tar.Read(data)
		if !errors.Is(err, io.EOF) {
			return n, err
		} else if n > 0 {
			return n, nil
		}
		w.next()
	}
	return 0, cmp.Or(w.err, io.EOF)
}

func (r *reader) decode(value any) error {
	return json.NewDecoder(io.LimitReader(r.tar, maxJSON)).Decode(value)
}

func damaged(err error) error {
	if errors.Is(err, io.ErrUnexpectedEOF) {
		return errors.New("it is cut short")
	}
	return fmt.Errorf("it is damaged: %w", err)
}

// verify reads an archive to its end, and returns its contents if this program can restore all of it.
func verify(ctx context.Context, file io.ReaderAt, isPart func(string) bool) (contents Contents, err error) {
	r, err := newReader(file, isPart)
	if err != nil {
		return contents, err
	}
	m := &contents.Manifest
	if err := r.decode(m); errors.Is(err, io.ErrUnexpectedEOF) {
		return contents, damaged(err)
	} else if m.Format < 1 {
		return contents, errForeign
	}
	if m.Format > format || m.StoreFormat > store.Format {
		return contents, fmt.Errorf("a newer Deckhand wrote it (version %.40q, archive format %d, store format %d; this one reads up to %d and %d), so upgrade this one",
			m.Version, m.Format, m.StoreFormat, format, store.Format)
	}
	if err := r.check(cancellable{ctx, io.Discard}, &contents); err != nil {
		return contents, cmp.Or(ctx.Err(), damaged(err))
	}
	return contents, nil
}

func (r *reader) check(discard io.Writer, contents *Contents) (err error) {
	parts := map[string]bool{}
	for name := r.nextPart(); name != "" && !parts[name]; name = r.nextPart() {
		parts[name] = true
		if _, err := io.Copy(discard, r.tar); err != nil {
			return err
		}
	}
	sizes := map[string]int64{}
	for key := r.key(); key != "" && sizes[key] == 0; key = r.key() {
		if sizes[key], err = io.Copy(discard, workspace{r, key}); err != nil {
			return err
		}
	}
	if r.name != contentsName {
		return r.outOfPlace()
	}
	if err := r.decode(contents); err != nil {
		return err
	}
	if r.next(); r.name != "" || r.err != nil {
		return r.outOfPlace()
	}
	if _, err := io.Copy(discard, r.unzipped); err != nil { // the checksum comes last
		return err
	}

	if !parts[store.Database] || len(parts) != contents.Parts {
		return errors.New("some of the store's files are missing")
	}
	for _, w := range contents.Workspaces {
		if !sandbox.IsKey(w.Key) || w.Person == "" || w.Size != 0 && w.Size != sizes[w.Key] {
			return fmt.Errorf("the workspace %.40q is not as it is listed", w.Key)
		}
	}
	return nil
}

func (r *reader) outOfPlace() error {
	if r.name == "" {
		return cmp.Or(r.err, io.ErrUnexpectedEOF)
	}
	return fmt.Errorf("%.100q does not belong there", r.name)
}

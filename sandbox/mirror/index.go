package mirror

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
)

const (
	// maxIndexBytes is for an index as it is kept. maxEntryBytes is for one of its links or versions as the upstream sends it.
	maxIndexBytes, maxEntryBytes = 16 << 20, 4 << 20
	// overhead is roughly what Go spends on an entry of a map, besides its text.
	overhead = 100
)

// index is one package's, ready to send. That of a missing package has no files.
type index struct {
	gzipped []byte
	// files has the upstream's address of each file, by its name on the mirror. last is the one listed last.
	files map[string]string
	last  string
	size  int
}

// indexWriter compresses as it goes, so that no index is ever whole in memory as the upstream sent it.
type indexWriter struct {
	index
	buffer bytes.Buffer
	text   *gzip.Writer
}

func newIndexWriter() *indexWriter {
	w := &indexWriter{index: index{files: map[string]string{}}}
	w.text, _ = gzip.NewWriterLevel(&w.buffer, gzip.BestSpeed)
	return w
}

func (w *indexWriter) list(file, address string) {
	w.files[file], w.last = address, address
	w.size += len(file) + len(address) + overhead
}

func (w *indexWriter) write(text string) error {
	if w.size+w.buffer.Len() > maxIndexBytes {
		return refusalError(fmt.Sprintf("it takes over %d MiB", maxIndexBytes>>20))
	}
	_, err := io.WriteString(w.text, text)
	return err
}

func (w *indexWriter) finish() (index, error) {
	if len(w.files) == 0 {
		return index{}, errMissing
	}
	err := w.text.Close()
	w.gzipped = bytes.Clone(w.buffer.Bytes())
	w.size += len(w.gzipped)
	return w.index, err
}

package api

import (
	"bytes"
	"compress/gzip"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"hash"
	"io"
	"maps"
	"mime"
	"mime/multipart"
	"net/http"
	"slices"
	"strings"

	"deckhand/internal/lazy"
)

const (
	// maxWrite bounds a body that needs approval, which waits on the gateway's disk until all of it has been compared.
	maxWrite = 256 << 20
	// maxKept bounds what is kept in memory of a body, to search it or to show it.
	maxKept  = 256 << 10
	maxParts = 1000
)

var (
	// routine headers say nothing of what a write does, and differ from one program, or one try, to the next.
	routine = lazy.Regexp(`(?i)^(user-agent|accept|accept-language|cache-control|pragma|date|sec-fetch-.*|traceparent|tracestate|(x-)?(idempotency-key|request-id|correlation-id))$`)
	// methodField matches a field by which a form, a part or JSON changes the method in Rails, Laravel and their like.
	methodField = lazy.Regexp(`(?i)(^|[&;"'=])[\s+]*[_.+]method\s*($|[\["'=;\r\n])`)
)

// write is a request that needs the person's yes.
type write struct {
	connection string
	// line is its method and address, or what a push is to.
	line string
	// details are the rest of what a yes would cover.
	details []detail
	// digest is the same only for a request that would do the same.
	digest string
	// wasSent is set if an earlier yes has let the same through.
	wasSent bool
}

// onlyReads may read the start of the body, and then puts it back.
func (x *exchange) onlyReads() (bool, error) {
	if x.isFor(uploadPack) {
		return true, nil
	}
	if x.method != http.MethodGet && x.method != http.MethodHead && (x.method != http.MethodPost || !x.place.isListedRead(x.connection)) {
		return false, nil
	}
	start, err := io.ReadAll(io.LimitReader(x.body, maxKept+1))
	if err != nil {
		return false, unreadable(err)
	}
	x.body = io.MultiReader(bytes.NewReader(start), x.body)
	plain, _ := unescaped(withoutJSONEscapes(strings.ReplaceAll(string(start), "\x00", ""), 0))
	return len(start) == 0 || len(start) <= maxKept && x.header["Content-Encoding"] == nil && !methodField().MatchString(plain), nil
}

func unreadable(cause error) error {
	if _, tooLarge := errors.AsType[*http.MaxBytesError](cause); tooLarge {
		return refuse(http.StatusRequestEntityTooLarge, fmt.Sprintf("a write that needs approval has at most %d MB. Send less at once", maxWrite>>20))
	}
	return refuse(http.StatusBadRequest, fmt.Sprintf("its body cannot be read (%.200s)", cause))
}

// decompress makes the body that is judged the one that is sent.
func (x *exchange) decompress() (err error) {
	switch coding := strings.ToLower(strings.Join(x.header.Values("Content-Encoding"), ",")); coding {
	case "", "identity":
	case "gzip", "x-gzip":
		if x.body, err = gzip.NewReader(x.body); err != nil {
			return unreadable(err)
		}
		x.length = -1
	default:
		return refuse(http.StatusUnsupportedMediaType, "a write in that Content-Encoding cannot be shown to the person. Send it plain")
	}
	x.header.Del("Content-Encoding")
	return nil
}

// readWrite takes in the whole request, and leaves its body on disk, ready to be sent.
func (x *exchange) readWrite(ctx context.Context) (*write, error) {
	select {
	case x.access.spools <- struct{}{}:
		x.cleanUp = append(x.cleanUp, func() { <-x.access.spools })
	case <-ctx.Done():
		return nil, refuse(http.StatusForbidden, closedText)
	}
	if err := x.decompress(); err != nil {
		return nil, err
	}
	spool, err := x.store.Scratch(max(0, min(x.length, maxWrite)))
	if err != nil {
		return nil, err
	}
	x.cleanUp = append(x.cleanUp, func() { _ = spool.Close() })

	d := &describer{sum: sha256.New(), room: maxKept}
	w := &write{connection: x.connection.Name, line: x.method + " " + x.place.String()}
	d.cover(w.connection, x.connection.URL.Host, x.connection.URL.Path, w.line)
	body := http.MaxBytesReader(nil, io.NopCloser(x.body), maxWrite)
	if kind, parameters, _ := mime.ParseMediaType(x.header.Get("Content-Type")); strings.HasPrefix(kind, "multipart/") {
		// A program picks a new boundary each time. The parts are written anew, so that nothing goes but what was compared.
		parts, form := multipart.NewReader(body, parameters["boundary"]), multipart.NewWriter(spool)
		delete(parameters, "boundary")
		x.header.Set("Content-Type", mime.FormatMediaType(kind, parameters))
		d.headers(x.header)
		err, parameters["boundary"] = d.parts(form, parts), form.Boundary()
		x.header.Set("Content-Type", mime.FormatMediaType(kind, parameters))
	} else {
		d.headers(x.header)
		err = d.content(spool, body, kind)
	}
	if err != nil {
		return nil, unreadable(err)
	}
	w.details, w.digest = d.details, hex.EncodeToString(d.sum.Sum(nil))
	x.length, err = spool.Seek(0, io.SeekCurrent)
	x.body = io.NewSectionReader(spool, 0, x.length)
	return w, err
}

// describer makes a write's digest and its details together, so that the person is shown what their yes covers.
type describer struct {
	sum     hash.Hash
	details []detail
	// room is what may still be kept to show.
	room int
}

func (d *describer) cover(texts ...string) { _, _ = fmt.Fprintf(d.sum, "%q\n", texts) }

func (d *describer) headers(header http.Header) {
	for _, name := range slices.Sorted(maps.Keys(header)) {
		for _, value := range header[name] {
			if !routine().MatchString(name) {
				d.cover(name, value)
				d.details, d.room = append(d.details, detail{text: name + ": " + value}), d.room-len(name+value)
			}
		}
	}
}

func (d *describer) parts(to *multipart.Writer, from *multipart.Reader) error {
	for range maxParts {
		part, err := from.NextRawPart()
		if err == io.EOF { //nolint:errorlint // a body that breaks off gives one that is wrapped
			return to.Close()
		} else if err != nil {
			return err
		}
		copied, err := to.CreatePart(part.Header)
		if err != nil {
			return err
		}
		d.details = append(d.details, detail{text: "--"})
		if d.headers(http.Header(part.Header)); d.room < -maxKept {
			return errors.New("its parts' headers are too long")
		}
		if err := d.content(copied, part, ""); err != nil {
			return err
		}
	}
	return fmt.Errorf("it has %d parts or more", maxParts)
}

func (d *describer) content(to io.Writer, from io.Reader, mediaType string) error {
	var kept bytes.Buffer
	sum := sha256.New()
	size, err := io.Copy(io.MultiWriter(to, sum, &window{to: &kept, left: int64(max(0, d.room))}), from)
	shown, same := showContent(kept.Bytes(), size, sum.Sum(nil), mediaType)
	d.details, d.room = append(d.details, shown...), d.room-kept.Len()
	d.cover(same)
	return err
}

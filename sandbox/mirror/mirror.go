// Package mirror lets a sandbox install from pip's and npm's indexes without being able to write to them.
// All that the upstream learns of a request is which package, or which of its listed files, was wanted.
//
// mirror.go answers the sandbox and upstream.go asks the upstream. pip.go and npm.go turn the two kinds of index into
// that of index.go, cache.go keeps those, and allowance.go holds each sandbox to its share.
package mirror

import (
	"bytes"
	"compress/gzip"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/url"
	"strconv"
	"strings"

	"golang.org/x/sync/semaphore"

	"deckhand/sandbox"
	"deckhand/store"
)

// Where a sandbox finds the mirror.
const (
	Host        = "packages" + sandbox.ServiceDomain
	PipIndex    = "http://" + Host + "/pip/"
	NpmRegistry = "http://" + Host + "/npm/"
)

// format is how one package manager's requests and indexes are written.
type format struct {
	// tool is the first part of the mirror's paths.
	tool, setting string
	// accept is asked of the upstream, and contentType is what the sandbox gets.
	accept, contentType string
	// parse reads the rest of a path. The file is empty for an index.
	parse func(path string) (name, file string, ok bool)
	// indexPath is escaped, and relative to the upstream.
	indexPath func(name string) string
	// rewrite copies an index that was read at base, with the mirror's addresses for its files.
	rewrite func(to *indexWriter, from io.Reader, name string, base *url.URL) error
	// known is a small package that any copy of the public index has.
	known string
}

// maxName is npm's limit, and longer than any real name on either index.
const maxName = 214

// Mirror serves every sandbox. It is safe for concurrent use.
type Mirror struct {
	upstreams  []upstream
	transport  func(store.Person) http.RoundTripper
	cache      cache
	allowances allowances
	reading    *semaphore.Weighted
}

// New returns a mirror. The transport must refuse private addresses other than [Upstreams.Origins], since an index can list any.
func New(upstreams Upstreams, transport func(store.Person) http.RoundTripper) *Mirror {
	return &Mirror{upstreams: upstreams.each(), transport: transport, reading: semaphore.NewWeighted(readsAtOnce)}
}

// refusalError is for a request that will not be served however often it is repeated. Its text is for the model.
type refusalError string

func (r refusalError) Error() string { return string(r) }
func (refusalError) Refused()        {}

type refusal interface {
	error
	Refused()
}

const (
	errWrite refusalError = "it is read-only, so nothing can be published, audited or logged in to"
	errPath  refusalError = "it serves only a package's index, by a well-formed name, and the files listed there"
)

// errMissing is an ordinary answer, which pip and npm explain well enough themselves.
var errMissing = errors.New("there is no such package")

// Serve answers one request from a sandbox.
func (m *Mirror) Serve(w http.ResponseWriter, request *http.Request, client sandbox.Client) {
	err := m.serve(w, request, client)
	if err == nil || request.Context().Err() != nil {
		return
	}
	status, text := http.StatusNotFound, err.Error()
	if !errors.Is(err, errMissing) {
		status, text = http.StatusBadGateway, fmt.Sprintf("Deckhand's package mirror failed: %.600s", err)
		if _, refused := errors.AsType[refusal](err); refused {
			status, text = http.StatusForbidden, fmt.Sprintf("Deckhand's package mirror refused a request: %.600s", err)
		}
		slog.Info("the package mirror did not serve a request", "person", client.Person, "error", err)
		client.Refused(text)
	}
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(map[string]string{"error": text}) // the form that npm shows
}

func (m *Mirror) serve(w http.ResponseWriter, request *http.Request, client sandbox.Client) error {
	if request.Method != http.MethodGet && request.Method != http.MethodHead {
		return errWrite
	}
	from, name, file, ok := m.route(request.URL.Path)
	if !ok {
		return errPath
	}
	allowance := m.allowances.of(client.Key)
	if file == "" {
		// The turn lasts while the index is sent, or slow readers could hold any number that the cache has dropped.
		return allowance.inTurn(request.Context(), func() error {
			found, err := m.index(request.Context(), from, name, client.Person, allowance)
			if err != nil {
				return err
			}
			return sendIndex(w, request, from.contentType, found.gzipped)
		})
	}

	var address string
	if err := allowance.inTurn(request.Context(), func() error {
		found, err := m.index(request.Context(), from, name, client.Person, allowance)
		address = found.files[file]
		return err
	}); err != nil {
		return err
	}
	if address == "" {
		return errPath
	}
	if err := allowance.spendOnFile(); err != nil {
		return err
	}
	return m.sendFile(w, request, client.Person, address)
}

func (m *Mirror) route(path string) (from upstream, name, file string, ok bool) {
	for _, from := range m.upstreams {
		if rest, found := strings.CutPrefix(path, "/"+from.tool+"/"); found {
			name, file, ok = from.parse(rest)
			return from, name, file, ok && len(name) <= maxName
		}
	}
	return from, "", "", false
}

func (m *Mirror) index(ctx context.Context, from upstream, name string, person store.Person, allowance *allowance) (index, error) {
	key := from.tool + "/" + name
	found, cached := m.cache.get(key)
	if !cached {
		settle, err := allowance.spendOnIndex()
		if err != nil {
			return index{}, err
		}
		found, err = m.readIndex(ctx, person, from, name)
		if settle(err); err != nil && !errors.Is(err, errMissing) {
			return index{}, err
		}
		m.cache.put(key, found)
	}
	if len(found.files) == 0 {
		return index{}, errMissing
	}
	return found, nil
}

func sendIndex(w http.ResponseWriter, request *http.Request, contentType string, gzipped []byte) (err error) {
	var body io.Reader = bytes.NewReader(gzipped)
	if strings.Contains(request.Header.Get("Accept-Encoding"), "gzip") {
		w.Header().Set("Content-Encoding", "gzip")
	} else if body, err = gzip.NewReader(body); err != nil {
		return err
	}
	w.Header().Set("Content-Type", contentType)
	_, _ = io.Copy(w, body)
	return nil
}

func (m *Mirror) sendFile(w http.ResponseWriter, request *http.Request, person store.Person, address string) error {
	// An archive that was unpacked on the way would not match its hash.
	response, err := m.get(request.Context(), person, address, http.Header{"Accept-Encoding": {"identity"}})
	if err != nil {
		return err
	}
	defer response.Body.Close()
	w.Header().Set("Content-Type", "application/octet-stream")
	if response.ContentLength >= 0 {
		w.Header().Set("Content-Length", strconv.FormatInt(response.ContentLength, 10))
	}
	if request.Method == http.MethodHead {
		return nil
	}
	if _, err := io.Copy(w, response.Body); err != nil {
		panic(http.ErrAbortHandler) // so that part of a file is not taken for all of it
	}
	return nil
}

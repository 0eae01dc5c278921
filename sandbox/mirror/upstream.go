package mirror

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"time"

	"deckhand/internal/redact"
	"deckhand/store"
)

const (
	publicPip      = "https://pypi.org/simple"
	publicPipFiles = "https://files.pythonhosted.org"
	publicNpm      = "https://registry.npmjs.org"

	// readsAtOnce is for all sandboxes together. With maxIndexBytes it bounds the memory of indexes being read.
	readsAtOnce  = 16
	indexTimeout = 2 * time.Minute
)

// Upstreams are the URLs of the operator's indexes. One that is empty is the public index.
type Upstreams struct{ Pip, Npm string }

type upstream struct {
	*format
	// root has no slash at its end.
	root string
}

func (u Upstreams) each() []upstream {
	return []upstream{
		{&pip, strings.TrimRight(cmp.Or(u.Pip, publicPip), "/")},
		{&npm, strings.TrimRight(cmp.Or(u.Npm, publicNpm), "/")},
	}
}

// Origins returns URLs on the hosts that the operator has chosen, by these settings or by leaving them alone.
func (u Upstreams) Origins() (origins []string) {
	for _, each := range u.each() {
		if origins = append(origins, each.root); each.root == publicPip {
			origins = append(origins, publicPipFiles)
		}
	}
	return origins
}

// statusError is an upstream's answer other than 200.
type statusError int

func (s statusError) Error() string {
	return fmt.Sprintf("the upstream answered %d %s", int(s), http.StatusText(int(s)))
}

// isRejection is true of any answer that puts the fault in the request. Some indexes say 401 or 403 of a name that they lack.
func isRejection(err error) bool {
	status, ok := errors.AsType[statusError](err)
	return ok && status/100 == 4 || errors.Is(err, errMissing)
}

// get makes the only requests that leave. Nothing in them comes from the sandbox but a package's checked name.
func (m *Mirror) get(ctx context.Context, person store.Person, address string, header http.Header) (*http.Response, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return nil, errors.New("the index lists an address that is malformed")
	}
	request.Header = header
	request.Header.Set("User-Agent", "deckhand")
	response, err := (&http.Client{Transport: m.transport(person)}).Do(request)
	if err != nil {
		return nil, redact.WithoutURL(err)
	}
	if response.StatusCode != http.StatusOK {
		_ = response.Body.Close()
		return nil, statusError(response.StatusCode)
	}
	return response, nil
}

func (m *Mirror) readIndex(ctx context.Context, person store.Person, from upstream, name string) (index, error) {
	if err := m.reading.Acquire(ctx, 1); err != nil {
		return index{}, err
	}
	defer m.reading.Release(1)
	// The answer is awaited even if the sandbox hangs up, which must not save it from being charged for a missing name.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), indexTimeout)
	defer cancel()
	response, err := m.get(ctx, person, from.root+"/"+from.indexPath(name), http.Header{"Accept": {from.accept}})
	if errors.Is(err, statusError(http.StatusNotFound)) {
		err = errMissing
	}
	if err != nil {
		return index{}, err
	}
	defer response.Body.Close()
	writer := newIndexWriter()
	if err := from.rewrite(writer, response.Body, name, response.Request.URL); err != nil {
		return index{}, fmt.Errorf("the upstream's index cannot be read: %w", err)
	}
	return writer.finish()
}

// Check reads a well-known package's index from each upstream, and begins one of its files.
func (m *Mirror) Check(ctx context.Context, person store.Person) (finding string, err error) {
	var findings []string
	for _, from := range m.upstreams {
		switch failure := m.check(ctx, person, from); {
		case failure == nil:
			findings = append(findings, fmt.Sprintf("%s from %s", from.tool, from.root))
		case errors.Is(failure, errMissing): // as on an index of a company's own packages, or at a mistyped path
			findings = append(findings, fmt.Sprintf("%s from %s, which answers but lacks the common package %s", from.tool, from.root, from.known))
		default:
			err = errors.Join(err, fmt.Errorf("sandboxes cannot install with %s from %s: %w\n%s names another index", from.tool, from.root, failure, from.setting))
		}
	}
	return strings.Join(findings, "; "), err
}

func (m *Mirror) check(ctx context.Context, person store.Person, from upstream) error {
	found, err := m.readIndex(ctx, person, from, from.known)
	if err != nil {
		return err
	}
	response, err := m.get(ctx, person, found.last, http.Header{})
	if err != nil {
		return err
	}
	return response.Body.Close()
}

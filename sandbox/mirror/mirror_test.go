package mirror

import (
	"context"
	"crypto/rand"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/iotest"
	"testing/synctest"
	"time"

	"deckhand/sandbox"
	"deckhand/store"
)

func init() { slog.SetDefault(slog.New(slog.DiscardHandler)) }

const (
	tidesPage = `<base href="https://files.example/a/"><a href="../">up</a>
		<a href="tides-1%2Bx.whl?signed=1#sha256=ab" data-requires-python="&gt;=3.9" data-core-metadata="sha256=cd" onclick="x">t</a>
		<a href="https://other.example/tides-0.tar.gz" data-yanked="">t</a>`
	tidesDocument = `{"readme": "long", "versions": {
		"1.0.0": {"dependencies": {"ms": "2"}, "readme": "long", "dist": {"tarball": "https://files.example/9f", "integrity": "sha512-ab"}},
		"0.1.0": {}, "2.0.0": {"dist": {"tarball": "/two"}}}, "dist-tags": {"latest": "1.0.0"}}`
)

// rig is a mirror whose upstream is a table in memory.
type rig struct {
	*Mirror
	pages map[string]string
	// answer, if set, stands in for the table.
	answer func(*http.Request) (int, io.Reader)

	mu       sync.Mutex
	sent     []*http.Request
	refusals []string
}

func newRig() *rig {
	r := &rig{pages: map[string]string{
		"https://pip.example/simple/sea-tides/": tidesPage, "https://npm.example/@sea%2ftides": tidesDocument,
		"https://files.example/a/tides-1%2Bx.whl?signed=1":          "wheel",
		"https://files.example/a/tides-1%2Bx.whl.metadata?signed=1": "metadata",
		"https://files.example/9f":                                  "tarball", "https://npm.example/two": "second",
	}}
	r.Mirror = New(Upstreams{Pip: "https://pip.example/simple/", Npm: "https://npm.example"}, func(store.Person) http.RoundTripper { return r })
	return r
}

func (r *rig) RoundTrip(request *http.Request) (*http.Response, error) {
	r.mu.Lock()
	r.sent = append(r.sent, request)
	r.mu.Unlock()
	status, body := http.StatusNotFound, io.Reader(http.NoBody)
	if r.answer != nil {
		status, body = r.answer(request)
	} else if page, ok := r.pages[request.URL.String()]; ok {
		status, body = http.StatusOK, strings.NewReader(page)
	}
	return &http.Response{StatusCode: status, Body: io.NopCloser(body), ContentLength: -1, Request: request}, request.Context().Err()
}

func (r *rig) do(key string, request *http.Request) string {
	w := httptest.NewRecorder()
	r.Serve(w, request, sandbox.Client{Key: key, Refused: func(text string) {
		r.mu.Lock()
		defer r.mu.Unlock()
		r.refusals = append(r.refusals, text)
	}})
	return fmt.Sprint(w.Code, " ", w.Body)
}

func (r *rig) ask(path string) string {
	return r.do("ada", httptest.NewRequest(http.MethodGet, path, nil))
}

func want(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("want %q in:\n%.600s", part, text)
		}
	}
}

func TestAnIndexKeepsWhatInstallingNeedsAndLeadsToItsFiles(t *testing.T) {
	r := newRig()
	for path, answer := range map[string]string{
		"/pip/Sea_.Tides/": `<!DOCTYPE html>
<a href="./tides-1+x.whl#sha256=ab" data-requires-python="&gt;=3.9" data-core-metadata="sha256=cd">tides-1+x.whl</a>
<a href="./tides-0.tar.gz" data-yanked="">tides-0.tar.gz</a>
`,
		"/pip/sea-tides/tides-1%2Bx.whl": "wheel", "/pip/sea-tides/tides-1+x.whl.metadata": "metadata",
		"/npm/@sea%2ftides": `{"name":"@sea/tides","versions":{"1.0.0":{"dependencies":{"ms":"2"},` +
			`"dist":{"tarball":"` + NpmRegistry + `@sea/tides/-/tides-1.0.0.tgz","integrity":"sha512-ab"}},` +
			`"2.0.0":{"dist":{"tarball":"` + NpmRegistry + `@sea/tides/-/tides-2.0.0.tgz"}}},"dist-tags":{"latest": "1.0.0"}}`,
		"/npm/@sea/tides/-/tides-1.0.0.tgz": "tarball", "/npm/@sea/tides/-/tides-2.0.0.tgz": "second",
	} {
		if got := r.ask(path); got != "200 "+answer {
			t.Errorf("%s gave\n%s\nwant\n%s", path, got, answer)
		}
	}
	if len(r.sent) != 6 {
		t.Errorf("two indexes and four files took %d requests", len(r.sent))
	}
}

func TestTheUpstreamGetsNothingOfARequestButItsChoice(t *testing.T) {
	for _, path := range []string{"/pip/sea-tides/", "/pip/sea-tides/tides-1+x.whl", "/npm/@sea/tides", "/npm/@sea/tides/-/tides-1.0.0.tgz"} {
		plain, laden := newRig(), newRig()
		request := httptest.NewRequest(http.MethodHead, "http://secret@"+Host+path+"?secret", strings.NewReader("secret"))
		for _, name := range []string{"Accept", "Accept-Encoding", "Authorization", "Cookie", "Range", "User-Agent", "If-None-Match", "X-Secret"} {
			request.Header.Set(name, "secret")
		}
		want(t, plain.ask(path), "200")
		want(t, laden.do("ada", request), "200")
		if !slices.EqualFunc(plain.sent, laden.sent, func(a, b *http.Request) bool {
			return a.Method == b.Method && *a.URL == *b.URL && reflect.DeepEqual(a.Header, b.Header) && b.Body == nil
		}) {
			t.Errorf("%s: what the sandbox added changed the request: %v", path, laden.sent[len(laden.sent)-1])
		}
	}
}

func TestWritesOddNamesAndUnlistedFilesAreRefusedAndGoNoFurther(t *testing.T) {
	r := newRig()
	r.ask("/pip/sea-tides/")
	r.ask("/npm/@sea/tides")
	for _, method := range []string{http.MethodPut, http.MethodPost, http.MethodDelete, http.MethodPatch} {
		want(t, r.do("ada", httptest.NewRequest(method, "/npm/@sea%2ftides", strings.NewReader("{}"))), "403", "read-only")
	}
	paths := []string{
		"/", "/pip/", "/pip/../", "/pip/a%3Fb/", "/pip/a%0A/", "/pip/sea-tides/a/b", "/pip/sea-tides/secret.whl", "/pip/sea-tides/tides-0.tar.gz.metadata",
		"/npm/..", "/npm/@a/..", "/npm/-/v1/search", "/npm/a/secret", "/npm/a%23b", "/npm/@sea/tides/-/tides-0.1.0.tgz", "/npm/" + strings.Repeat("a", maxName+1),
	}
	for _, path := range paths {
		want(t, path+" "+r.ask(path), path+" 403", "serves only")
	}
	if len(r.sent) != 2 || len(r.refusals) != 4+len(paths) {
		t.Errorf("%d requests left, and the model heard of %d refusals", len(r.sent)-2, len(r.refusals))
	}
}

func TestEachSandboxHasSoManyRequestsAnHour(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig()
		const file = "/pip/sea-tides/tides-1+x.whl"
		for range requestsAnHour {
			r.ask(file)
		}
		if len(r.sent) != requestsAnHour || len(r.refusals) != 1 {
			t.Errorf("%d requests left, and %d were refused", len(r.sent), len(r.refusals))
		}
		want(t, r.ask("/pip/sea-tides/"), "200")
		want(t, r.do("bob", httptest.NewRequest(http.MethodGet, file, nil)), "200")
		time.Sleep(45*time.Minute + time.Second)
		want(t, r.ask("/pip/sea-tides/"), "403", "6000 downloads", "in 15 minutes")
		time.Sleep(15 * time.Minute)
		want(t, r.ask(file), "200")
	})
}

func TestFewMissingNamesLeaveEvenIfAskedAtOnceAndAbandoned(t *testing.T) {
	for _, status := range []int{http.StatusNotFound, http.StatusForbidden, http.StatusOK} {
		synctest.Test(t, func(t *testing.T) {
			r := newRig()
			r.answer = func(*http.Request) (int, io.Reader) {
				time.Sleep(time.Second)
				return status, http.NoBody
			}
			for round := range 10 {
				ctx, hangUp := context.WithCancel(t.Context())
				for n := range 20 {
					go r.do("ada", httptest.NewRequestWithContext(ctx, http.MethodGet, fmt.Sprintf("/pip/a%d-%d/", round, n), nil))
				}
				synctest.Wait()
				hangUp()
				time.Sleep(2 * time.Second)
			}
			want(t, r.ask("/npm/another"), "403", "do not exist")
			if len(r.sent) != missingAnHour {
				t.Errorf("with the answer %d, %d names left", status, len(r.sent))
			}
		})
	}
}

func TestARepeatedTypoAndAnOutageUseUpNoMissingNames(t *testing.T) {
	r := newRig()
	for range 2 * missingAnHour {
		want(t, r.ask("/pip/tieds/"), "404")
	}
	r.answer = func(*http.Request) (int, io.Reader) { return http.StatusServiceUnavailable, http.NoBody }
	for range 2 * missingAnHour {
		want(t, r.ask("/pip/sea-tides/"), "502", "answered 503")
	}
	r.answer = nil
	want(t, r.ask("/pip/sea-tides/"), "200")
}

// endless repeats what a function returns.
type endless func() string

func (e endless) Read(p []byte) (int, error) { return copy(p, e()), nil }

func TestAnIndexThatIsBrokenOrEndlessIsNeitherServedNorKept(t *testing.T) {
	long := strings.Repeat("a", 400)
	for name, c := range map[string]struct {
		path string
		body io.Reader
	}{
		"links":     {"/pip/a/", endless(func() string { return `<a href="/` + long + rand.Text() + `">` })},
		"one link":  {"/pip/a/", io.MultiReader(strings.NewReader(`<a href="`), endless(func() string { return long }))},
		"cut page":  {"/pip/a/", io.MultiReader(strings.NewReader(tidesPage), iotest.ErrReader(io.ErrUnexpectedEOF))},
		"one value": {"/npm/a", io.MultiReader(strings.NewReader(`{"readme": "`), endless(func() string { return long }))},
		"cut JSON":  {"/npm/a", strings.NewReader(strings.TrimSuffix(tidesDocument, "}"))},
		"a login":   {"/npm/a", strings.NewReader("<html>")},
	} {
		r := newRig()
		r.answer = func(*http.Request) (int, io.Reader) { return http.StatusOK, c.body }
		if want(t, name+r.ask(c.path), "cannot be read"); r.cache.size != 0 {
			t.Errorf("%s: it was kept", name)
		}
	}
}

func TestAFileThatBreaksOffBreaksTheConnection(t *testing.T) {
	r := newRig()
	r.ask("/npm/@sea/tides")
	r.answer = func(*http.Request) (int, io.Reader) { return http.StatusOK, iotest.ErrReader(io.ErrUnexpectedEOF) }
	defer func() { want(t, fmt.Sprint(recover()), http.ErrAbortHandler.Error()) }()
	r.ask("/npm/@sea/tides/-/tides-1.0.0.tgz")
}

func TestTheCacheDropsItsOldestToStayInBounds(t *testing.T) {
	var c cache
	for n := range 10 {
		c.put(fmt.Sprint(n), index{size: cacheBytes / 4})
	}
	if _, newest := c.get("9"); !newest || len(c.indexes) != 3 {
		t.Errorf("it holds %v", c.indexes)
	}
}

func TestCheckTriesAFileAndNamesTheSetting(t *testing.T) {
	r := newRig()
	r.pages["https://npm.example/ms"] = tidesDocument
	finding, err := r.Check(t.Context(), "terminal:doctor")
	want(t, fmt.Sprint(finding, err), "lacks the common package six", "npm from https://npm.example<nil>")
	delete(r.pages, "https://npm.example/two")
	_, err = r.Check(t.Context(), "terminal:doctor")
	want(t, fmt.Sprint(err), "answered 404", "DECKHAND_NPM_REGISTRY")
}

package web

import (
	"cmp"
	"context"
	"io"
	"net/http"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"testing/synctest"
	"time"
	"unicode/utf8"

	"golang.org/x/net/html/charset"

	"deckhand/agent"
	"deckhand/store"
)

func load(t *testing.T, address string, transport canned) (document, error) {
	t.Helper()
	asked, err := parseAddress(address)
	if err != nil {
		t.Fatal(err)
	}
	v := newVisit(t.Context(), transport)
	t.Cleanup(v.end)
	return newFetcher(nil, nil).load(v, asked)
}

// site has an answer for each address, less its scheme.
type site map[string]resource

type resource struct {
	status  int
	body    string
	headers []string
}

func (s site) serve(request *http.Request) *http.Response {
	r := s[request.URL.Host+request.URL.RequestURI()]
	return answer(cmp.Or(r.status, http.StatusNotFound), r.body, r.headers...)
}

// always is HTML unless its headers say otherwise.
func always(status int, body string, headers ...string) resource {
	return resource{status, body, append([]string{"Content-Type", "text/html"}, headers...)}
}

func TestSharedLinksAreFetchedAsExports(t *testing.T) {
	const id = "1AbC_d-EfGhIjK"
	for link, export := range map[string]string{
		"docs.google.com/spreadsheets/d/ID/edit?usp=sharing#gid=0": "docs.google.com/spreadsheets/d/ID/export?format=xlsx",
		"docs.google.com/spreadsheets/u/1/d/ID/edit#gid=77":        "docs.google.com/spreadsheets/d/ID/export?format=csv&gid=77",
		"docs.google.com/spreadsheets/d/ID/export?format=tsv":      "docs.google.com/spreadsheets/d/ID/export?format=tsv",
		"docs.google.com/spreadsheets/d/e/ID/pubhtml":              "docs.google.com/spreadsheets/d/e/ID/pub?output=xlsx",
		"docs.google.com/document/d/ID":                            "docs.google.com/document/d/ID/export?format=docx",
		"docs.google.com/presentation/d/ID/edit#slide=id.p":        "docs.google.com/presentation/d/ID/export/pptx",
		"drive.google.com/file/d/ID/view?resourcekey=k":            "drive.usercontent.google.com/download?confirm=t&export=download&id=ID&resourcekey=k",
		"drive.google.com/open?id=ID":                              "drive.usercontent.google.com/download?confirm=t&export=download&id=ID",
		"www.dropbox.com/scl/fi/ID/a.csv?rlkey=k&dl=0":             "www.dropbox.com/scl/fi/ID/a.csv?dl=1&rlkey=k",
	} {
		link, export = strings.ReplaceAll(link, "ID", id), strings.ReplaceAll(export, "ID", id)
		web := site{export: always(http.StatusOK, "a,b\n1,2\n", "Content-Type", "text/csv"), "accounts.example/": always(http.StatusOK, "<html>Sign in")}
		if found, err := load(t, link, web.serve); err != nil || found.file == nil || found.address.String() != "https://"+link {
			t.Errorf("%s gave %+v, %v", link, found, err)
		}
		for _, private := range []resource{
			always(http.StatusUnauthorized, ""), always(http.StatusFound, "", "Location", "https://accounts.example/"),
		} {
			web[export] = private
			_, err := load(t, link, web.serve)
			wantError(t, link, err, "export it and upload it")
		}
	}
}

func TestWhatStandsInAPagesPlaceIsAnError(t *testing.T) {
	article := strings.Repeat("<p>Sites ask you to verify you are human, and this is an article about why they do.", 30)
	for name, c := range map[string]struct {
		respond resource
		want    string
	}{
		"challenge":          {always(http.StatusForbidden, "", "Cf-Mitigated", "challenge"), "checks for bots"},
		"challenge as 200":   {always(http.StatusOK, "<title>Just a moment...</title><script></script>"), "checks for bots"},
		"challenge as 202":   {always(http.StatusAccepted, "", "X-Amzn-Waf-Action", "challenge"), "checks for bots"},
		"article on those":   {always(http.StatusOK, article+"<input type=password>"), ""},
		"unauthorised":       {always(http.StatusUnauthorized, ""), "behind a login"},
		"sent to sign in":    {always(http.StatusFound, "", "Location", "/sign-in"), "behind a login"},
		"forbidden":          {always(http.StatusForbidden, "no"), "HTTP 403 Forbidden: the site refuses"},
		"too many":           {always(http.StatusTooManyRequests, "", "Retry-After", "120"), "alone for 2m"},
		"down":               {always(http.StatusServiceUnavailable, article), "HTTP 503"},
		"refresh":            {always(http.StatusOK, `<meta http-equiv=refresh content="0; URL='/gone'">`), "HTTP 404"},
		"refresh to sign in": {always(http.StatusOK, `<meta http-equiv=refresh content="0; URL=/sign-in">`), "behind a login"},
		"endless refreshes":  {always(http.StatusOK, `<meta http-equiv=refresh content="0;url=/back">`), "redirects more than"},
	} {
		_, err := load(t, "example.com/page", site{
			"example.com/page":    c.respond,
			"example.com/sign-in": always(http.StatusOK, "<p>Your email"),
			"example.com/back":    always(http.StatusFound, "", "Location", "/page"),
		}.serve)
		wantError(t, name, err, c.want)
	}
}

// drip sends a byte at a time, for ever.
type drip struct {
	ctx   context.Context
	pause time.Duration
}

func (d drip) Read(p []byte) (int, error) {
	select {
	case <-d.ctx.Done():
		return 0, d.ctx.Err()
	case <-time.After(d.pause):
		return copy(p, "a"), nil
	}
}

func TestSlowSitesAreGivenUp(t *testing.T) {
	for pause, want := range map[time.Duration]error{time.Hour: errSilent, 10 * time.Second: errSlow} {
		synctest.Test(t, func(t *testing.T) {
			_, err := load(t, "example.com", func(r *http.Request) *http.Response {
				response := answer(http.StatusOK, "", "Content-Type", "text/html")
				response.Body = io.NopCloser(drip{r.Context(), pause})
				return response
			})
			wantError(t, pause.String(), err, want.Error())
		})
	}
}

func TestAHugePageIsCut(t *testing.T) {
	found, err := load(t, "example.com/", site{"example.com/": always(http.StatusOK, "<p>start<!--"+strings.Repeat("a", maxPageBytes)+"-->end")}.serve)
	if err != nil || !found.page.Cut || found.page.Whole != "start" {
		t.Errorf("got %.100q, cut %v, %v", found.page.Whole, found.page.Cut, err)
	}
}

func TestOnlyShellsNeedScripts(t *testing.T) {
	text := strings.Repeat("Some words. ", 40)
	for source, want := range map[string]bool{
		`<div id=root></div><script src=app.js></script>`:                   true,
		`<nav>` + text + `</nav><div id=root></div><script>go()</script>`:   true,
		`<p>` + text + `<p>Loading prices...<script src=app.js></script>`:   true,
		`<p>` + text + `<script src=count.js></script>`:                     false,
		`<p>Acme has 12 staff.<script type=application/ld+json>{}</script>`: false,
	} {
		found, err := load(t, "example.com/", site{"example.com/": always(http.StatusOK, source)}.serve)
		if err != nil || needsScripts(found.page, found.html) != want {
			t.Errorf("%s: want %v (%v)", source, want, err)
		}
		// With no browser, the model is told either way.
		if found, err = newFetcher(nil, nil).render(t.Context(), nil, found); err == nil && !strings.Contains(found.note, "JavaScript") {
			t.Errorf("%s: the note is %q", source, found.note)
		}
	}
}

func TestCharsets(t *testing.T) {
	const russian, japanese = "Урожай чая в этом году был лучше, чем в прошлом, и цены остались прежними.", "今年のお茶の収穫は去年よりも良く、価格も安定しています。"
	for name, c := range map[string]struct{ charset, header, text string }{
		"in the header":      {"koi8-r", "text/html; charset=KOI8-R", russian},
		"in the page":        {"shift_jis", "", `<meta http-equiv=Content-Type content="text/html; charset=Shift_JIS">` + japanese},
		"UTF-8 called Latin": {"utf-8", "text/html; charset=ISO-8859-1", "Café"},
		"undeclared, late":   {"utf-8", "text/html", strings.Repeat(" ", 3000) + russian},
		"undeclared Latin":   {"windows-1252", "text/html", "The café charges €5."},
		"seven bits":         {"iso-2022-jp", "text/html; charset=iso-2022-jp", japanese},
		"marked":             {"utf-16le", "text/html; charset=utf-8", byteOrderMark + russian},
	} {
		encoding, _ := charset.Lookup(c.charset)
		content, _ := encoding.NewEncoder().Bytes([]byte(c.text))
		if got := string(toUTF8(content, c.header)); got != strings.TrimPrefix(c.text, byteOrderMark) {
			t.Errorf("%s: got %q", name, strings.TrimSpace(got))
		}
	}
}

func TestTextIsDecodedOnlyIfItsCharsetIsKnown(t *testing.T) {
	cut := strings.Repeat("a", maxPageBytes-1)
	for name, c := range map[string]struct{ header, content, want string }{
		"JSON is UTF-8":    {"application/json; charset=koi8-r", `"чай"`, `"чай"`},
		"UTF-8":            {"text/plain", "чай", "чай"},
		"cut in a letter":  {"text/plain", cut + "ч"[:1], cut + "\uFFFD"},
		"declared":         {"text/plain; charset=koi8-r", "\xde\xc1\xca", "чай"},
		"undeclared":       {"text/plain", "caf\xe9", ""},
		"wrongly declared": {"text/plain; charset=utf-8", "caf\xe9", ""},
	} {
		found, err := load(t, "example.com/", site{"example.com/": always(http.StatusOK, c.content, "Content-Type", c.header)}.serve)
		if err != nil {
			t.Fatal(err)
		}
		if got, known := found.file.decodeText([]byte(c.content)); known != (c.want != "") || known && got != c.want {
			t.Errorf("%s: got %.20q, known %v", name, got, known)
		}
	}
}

func TestSavedNamesAreSafeShortAndDistinct(t *testing.T) {
	safe, seen := regexp.MustCompile(`^web/[a-z0-9][a-z0-9-]{0,57}$`), map[string]bool{}
	for _, text := range []string{
		"example.com", "example.com:8080", "example.com/a?p=1", "example.com/a?p=2", "example.com/A?p=1", "example.com/#/route",
		"example.com/..%2f..%2fetc", "例え.テスト/茶", "例え.テスト/米", "example.com/" + strings.Repeat("a b'", 500),
	} {
		address, err := parseAddress(text)
		if err != nil {
			t.Fatal(err)
		}
		name := savedName(address)
		if !safe.MatchString(name) || seen[name] {
			t.Errorf("%.40s is saved as %s", text, name)
		}
		seen[name] = true
	}
}

func TestPartsFitAResultAndLeaveNothingOut(t *testing.T) {
	read := store.Page{URL: strings.Repeat("u", 8000), Title: strings.Repeat("𝔗", 200)}
	text, seen := strings.Repeat("茶", 10_000)+restDivider+strings.Repeat("茶 茶\n", 5000), 0
	for next := []string{"", "0"}; next != nil; {
		offset, _ := strconv.Atoi(next[1])
		part, advice, err := show(read, "2025-01-01", text, offset, func(text string) int { return len(text) })
		if err != nil || len(part+advice) > agent.MaxResult-600 || !utf8.ValidString(part) {
			t.Fatalf("at %d: %d bytes, %v", offset, len(part), err)
		}
		seen, next = seen+strings.Count(part, "茶"), regexp.MustCompile(`offset (\d+)`).FindStringSubmatch(advice)
	}
	if _, _, err := show(read, "", text, len(text), nil); seen != 20_000 || err == nil {
		t.Errorf("%d of 20000 characters were shown, and past the end came %v", seen, err)
	}
}

func TestAHeadingAloneIsNoRestOfThePage(t *testing.T) {
	if text := withRest("Towage costs 9.", "# Rates\n\nTowage costs 9."); text != "# Rates\n\nTowage costs 9." {
		t.Errorf("the page reads %q", text)
	}
}

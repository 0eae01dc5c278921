package api

import (
	"cmp"
	"encoding/hex"
	"net/http"
	"net/url"
	"path"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"deckhand/feature/connection"
	"deckhand/internal/lazy"
	"deckhand/sandbox"
)

var (
	percentEscape = lazy.Regexp(`%[0-9A-Fa-f]{2}`)
	// Some servers drop a segment's parameters, or its trailing spaces and dots, before they resolve it.
	dotSegment = lazy.Regexp(`(^|/) *\.[. ]*($|[/;?#])`)
	// IIS reads %u002e as a dot.
	wideEscape = lazy.Regexp(`%[uU]00`)
	// methodParameter matches the names by which frameworks let a query change the method. PHP reads a dot or a space as an underscore.
	methodParameter = lazy.Regexp(`(?i)^\s*([_. ]method|[_$]?(x[-_])?(http[-_]?method([-_]override)?|method[-_]override))($|[\[\x00])`)
)

// unescaped decodes as often as a chain of careless servers might. It reports false if that did not come to an end.
func unescaped(text string) (string, bool) {
	for range 5 {
		plain := percentEscape().ReplaceAllStringFunc(text, func(escape string) string {
			b, _ := hex.DecodeString(escape[1:])
			return string(b)
		})
		if plain = norm.NFKC.String(plain); plain == text {
			return plain, true
		}
		text = plain
	}
	return text, false
}

// cannotClimb reports whether no server could read a path as leading upward. An escaped slash alone
// is let be, since GitLab and npm name things with one.
func cannotClimb(escapedPath string) bool {
	plain, settled := unescaped(escapedPath)
	return settled && utf8.ValidString(plain) && !strings.ContainsFunc(plain, func(r rune) bool { return r == '\\' || unicode.IsControl(r) }) &&
		!dotSegment().MatchString(plain) && !wideEscape().MatchString(plain)
}

// place is a path and a query within a connection, escaped, in the one spelling that is judged, shown and sent.
type place struct{ path, query string }

func (p place) String() string { return strings.TrimSuffix(p.path+"?"+p.query, "?") }

func placeOf(c *connection.Connection, address *url.URL) (place, error) {
	p := place{"/" + strings.TrimLeft(address.EscapedPath(), "/"), withoutOwn(c, address.RawQuery)}
	if !cannotClimb(p.path) {
		return p, refuse(http.StatusBadRequest, "its path has a dot segment, a backslash or a control character, plain or escaped, and so might lead outside the connection. Give the plain path")
	}
	for pair := range strings.SplitSeq(p.query, "&") {
		if methodParameter().MatchString(nameOf(pair)) {
			return p, refuse(http.StatusBadRequest, "its query would change its method. Use the method itself")
		}
	}
	return p, nil
}

func nameOf(pair string) string {
	name, _, _ := strings.Cut(pair, "=")
	name, _ = unescaped(strings.ReplaceAll(name, "+", " "))
	return name
}

// withoutOwn takes from a query the parameters that the connection's URL sets. It escapes what some servers take for the end of one.
func withoutOwn(c *connection.Connection, query string) string {
	own := strings.Split(c.URL.RawQuery, "&")
	pairs := strings.Split(strings.NewReplacer(";", "%3B", "#", "%23").Replace(query), "&")
	return strings.Join(slices.DeleteFunc(pairs, func(pair string) bool {
		name, _, _ := strings.Cut(nameOf(pair), "[")
		return pair == "" || c.URL.RawQuery != "" && slices.ContainsFunc(own, func(set string) bool {
			setName, _, _ := strings.Cut(nameOf(set), "[")
			return strings.EqualFold(setName, name) && (!strings.Contains(nameOf(set), "[") || nameOf(set) == nameOf(pair))
		})
	}), "&")
}

// outward is the real address. The root stands for the connection's URL just as it is written, as a GraphQL endpoint needs.
func (p place) outward(c *connection.Connection) *url.URL {
	escaped := c.URL.EscapedPath()
	if p.path != "/" {
		escaped = strings.TrimSuffix(escaped, "/") + p.path
	}
	plain, _ := url.PathUnescape(escaped) // both parts came from EscapedPath
	return &url.URL{Scheme: c.URL.Scheme, Host: c.URL.Host, Path: plain, RawPath: escaped, RawQuery: strings.Trim(p.query+"&"+c.URL.RawQuery, "&")}
}

// inward returns the address by which a sandbox reaches a real one, or false if that is outside the connection.
func inward(c *connection.Connection, address *url.URL) (string, bool) {
	portOf := func(u *url.URL) string {
		return cmp.Or(u.Port(), map[string]string{"http": "80", "https": "443"}[u.Scheme])
	}
	// A server behind a proxy that ends TLS may write its own address with http. It is still asked by https.
	isOwnPort := address.Scheme == c.URL.Scheme && portOf(address) == portOf(c.URL) || address.Scheme == "http" && address.Port() == "" && portOf(c.URL) == "443"
	rest, isUnder := strings.CutPrefix(address.EscapedPath(), strings.TrimSuffix(c.URL.EscapedPath(), "/"))
	if !strings.EqualFold(address.Hostname(), c.URL.Hostname()) || !isOwnPort || !isUnder || rest != "" && rest[0] != '/' || !cannotClimb(rest) {
		return "", false
	}
	return "http://" + c.Name + sandbox.ServiceDomain + place{cmp.Or(rest, "/"), withoutOwn(c, address.RawQuery)}.String(), true
}

// isListedRead reports whether the operator has said that a POST there only reads. A path beneath a listed one may well write.
func (p place) isListedRead(c *connection.Connection) bool {
	plain, _ := unescaped(p.path)
	return !strings.ContainsAny(plain, ";?#") && strings.Count(plain, "/") == strings.Count(p.path, "/") && slices.ContainsFunc(c.Reads, func(listed string) bool {
		matches, _ := path.Match(strings.TrimSuffix(listed, "/"), strings.TrimSuffix(plain, "/"))
		return matches
	})
}

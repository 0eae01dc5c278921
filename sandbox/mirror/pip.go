package mirror

import (
	"errors"
	"io"
	"net/url"
	"path"
	"slices"
	"strings"

	"golang.org/x/net/html"

	"deckhand/internal/lazy"
)

// pip speaks the simple API's HTML, which every index offers.
var pip = format{
	tool: "pip", setting: "DECKHAND_PIP_INDEX_URL", known: "six",
	accept: "text/html", contentType: "text/html; charset=utf-8",
	parse: parsePip, indexPath: func(name string) string { return name + "/" }, rewrite: rewritePip,
}

var (
	pipPath       = lazy.Regexp(`^([A-Za-z0-9](?:[A-Za-z0-9._-]*[A-Za-z0-9])?)/([^/]*)$`)
	pipSeparators = lazy.Regexp(`[._-]+`)
)

// parsePip gives a name its one normal spelling, as the choice among the others could carry data.
func parsePip(path string) (name, file string, ok bool) {
	parts := pipPath().FindStringSubmatch(path)
	if parts == nil {
		return "", "", false
	}
	return pipSeparators().ReplaceAllString(strings.ToLower(parts[1]), "-"), parts[2], true
}

func rewritePip(to *indexWriter, from io.Reader, _ string, base *url.URL) error {
	page := html.NewTokenizer(from)
	page.SetMaxBuf(maxEntryBytes)
	err := to.write("<!DOCTYPE html>\n")
	for err == nil {
		if page.Next() == html.ErrorToken {
			if errors.Is(page.Err(), io.EOF) {
				return nil
			}
			return page.Err()
		}
		tag := page.Token()
		i := slices.IndexFunc(tag.Attr, func(a html.Attribute) bool { return a.Key == "href" })
		if i < 0 {
			continue
		}
		switch address, malformed := base.Parse(tag.Attr[i].Val); {
		case malformed != nil:
		case tag.Data == "base":
			base = address
		case tag.Data == "a":
			err = writePipLink(to, address, tag.Attr)
		}
	}
	return err
}

func writePipLink(to *indexWriter, address *url.URL, attributes []html.Attribute) error {
	_, file := path.Split(address.Path)
	if file == "" || to.files[file] != "" {
		return nil
	}
	// The fragment is the file's hash.
	local := url.URL{Path: "./" + file, Fragment: address.Fragment}
	address.Fragment = ""
	link := html.Token{Type: html.StartTagToken, Data: "a", Attr: []html.Attribute{{Key: "href", Val: local.String()}}}
	for _, attribute := range attributes {
		switch attribute.Key {
		case "data-core-metadata", "data-dist-info-metadata":
			metadata := *address
			metadata.Path, metadata.RawPath = address.Path+".metadata", address.EscapedPath()+".metadata"
			to.list(file+".metadata", metadata.String())
			fallthrough
		case "data-requires-python", "data-yanked":
			link.Attr = append(link.Attr, attribute)
		}
	}
	to.list(file, address.String())
	return to.write(link.String() + html.EscapeString(file) + "</a>\n")
}

package web

import (
	"bytes"
	"cmp"
	"io"
	"path"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/net/html/charset"
)

// form is how a download is to be read.
type form int

const (
	asFile form = iota
	asHTML
	asText
	asPicture
)

// form goes by the content where it can, since servers mislabel.
func (d *download) form() form {
	readable := strings.HasPrefix(d.sniffed, "text/")
	declaredHTML := d.media == "text/html" || d.media == "application/xhtml+xml"
	switch extension := d.extension(); {
	case strings.HasPrefix(d.sniffed, "image/"):
		return asPicture
	case declaredHTML && d.sniffed == "application/octet-stream" && extension == ".html": // a stray control character
		return asHTML
	case !readable:
		return asFile
	case d.sniffed == "text/html" && d.media != "text/plain" && !strings.HasSuffix(d.media, "/xml") && !d.attached:
		return asHTML
	case slices.Contains([]string{".csv", ".tsv", ".xls", ".jsonl", ".ndjson", ".rtf", ".eml"}, extension):
		return asFile
	case declaredHTML:
		return asHTML
	}
	return asText
}

// extensions are the file name endings of the types that say more than an address does.
var extensions = map[string]string{
	"application/pdf": ".pdf", "text/csv": ".csv", "application/csv": ".csv", "text/tab-separated-values": ".tsv",
	"application/json": ".json", "application/x-ndjson": ".jsonl", "application/xml": ".xml", "text/xml": ".xml",
	"application/vnd.openxmlformats-officedocument.spreadsheetml.sheet":         ".xlsx",
	"application/vnd.openxmlformats-officedocument.wordprocessingml.document":   ".docx",
	"application/vnd.openxmlformats-officedocument.presentationml.presentation": ".pptx",
	"image/png": ".png", "image/jpeg": ".jpg", "image/gif": ".gif", "image/webp": ".webp",
}

// vagueExtensions serve when the address says nothing.
var vagueExtensions = map[string]string{
	"text/html": ".html", "application/vnd.ms-excel": ".xls", "application/zip": ".zip", "application/x-gzip": ".gz", "text/plain": ".txt",
}

func (d *download) extension() string {
	sniffed, named := extensions[d.sniffed], strings.ToLower(path.Ext(d.filename))
	if d.sniffed == "text/xml" {
		sniffed = ""
	}
	if !extensionForm.MatchString(named) || slices.Contains([]string{".php", ".asp", ".aspx", ".ashx", ".jsp", ".cgi", ".htm"}, named) {
		named = ""
	}
	return cmp.Or(sniffed, extensions[d.media], named, vagueExtensions[d.media], vagueExtensions[d.sniffed], ".bin")
}

var extensionForm = regexp.MustCompile(`^\.[a-z][a-z0-9]{0,7}$`)

const byteOrderMark = "\uFEFF"

// toUTF8 decodes a page by its byte order mark, its header or its <meta>.
func toUTF8(content []byte, contentType string) []byte {
	// Windows-1252 is also the library's answer for UTF-8 that has no label, and no accent in its first kilobyte.
	if encoding, name, _ := charset.DetermineEncoding(content, contentType); name != "windows-1252" || !isUTF8(content) {
		content, _ = encoding.NewDecoder().Bytes(content) // which replaces bad bytes, and so does not fail
	}
	return asUTF8(content)
}

// decodeText decodes a download that is not HTML. If only a guess could tell
// its charset, known is false: guessing is left to the sandbox's reader.
func (d *download) decodeText(content []byte) (text string, known bool) {
	if d.extension() == ".json" {
		return string(asUTF8(content)), true
	}
	contentType := d.Header.Get("Content-Type")
	if _, name, declared := charset.DetermineEncoding(content, contentType); declared && name != "utf-8" {
		return string(toUTF8(content, contentType)), true
	}
	return string(asUTF8(content)), isUTF8(content)
}

func asUTF8(content []byte) []byte {
	return bytes.ToValidUTF8(bytes.TrimPrefix(content, []byte(byteOrderMark)), []byte("\uFFFD"))
}

// isUTF8 allows for the character that maxPageBytes cuts in two.
func isUTF8(content []byte) bool {
	if len(content) == maxPageBytes {
		content = bytes.TrimRight(content, "\uFFFD")
	}
	return utf8.Valid(content)
}

// text reads at most a page's worth, and returns it as UTF-8.
func (d *download) text() (text []byte, cut bool, err error) {
	text, err = io.ReadAll(io.LimitReader(d.content, maxPageBytes))
	_, end := d.content.Peek(1)
	return toUTF8(text, d.Header.Get("Content-Type")), end == nil, err
}

package web

import (
	"path"
	"regexp"
	"slices"
	"strings"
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
	named := strings.ToLower(path.Ext(d.filename))
	switch {
	case d.sniffed != "text/xml" && extensions[d.sniffed] != "":
		return extensions[d.sniffed]
	case extensions[d.media] != "":
		return extensions[d.media]
	case extensionForm.MatchString(named) && !slices.Contains([]string{".php", ".asp", ".aspx", ".ashx", ".jsp", ".cgi", ".htm"}, named):
		return named
	case vagueExtensions[d.media] != "":
		return vagueExtensions[d.media]
	case vagueExtensions[d.sniffed] != "":
		return vagueExtensions[d.sniffed]
	}
	return ".bin"
}

var extensionForm = regexp.MustCompile(`^\.[a-z][a-z0-9]{0,7}$`)

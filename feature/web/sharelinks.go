package web

import (
	"cmp"
	"errors"
	"net/http"
	"net/url"
	"strings"

	"deckhand/internal/lazy"
)

var (
	errPrivate = errors.New("that link is not open to everyone, or no longer exists; " +
		"ask the person to export it and upload it, or to share it with anyone who has the link")
	errFolder = errors.New("that is a Drive folder, which has no export; ask the person for links to its files, or to download it and upload it")

	googleDocument = lazy.Regexp(`^/(?:a/[^/]+/)?(spreadsheets|document|presentation)(?:/u/\d+)?/d/([\w-]{10,})(?:/(?:u/\d+/?)?(|edit|view|preview|htmlview|copy|export.*))?$`)
	publishedSheet = lazy.Regexp(`^(/spreadsheets(?:/u/\d+)?/d/e/[\w-]+/pub)html$`)
	driveFile      = lazy.Regexp(`^/file(?:/u/\d+)?/d/([\w-]+)`)
	dropboxShare   = lazy.Regexp(`^/(s|sh|scl/f[io])/`)
)

// exportOf returns the address of the file behind a sharing link, or nil if it is no such link.
func exportOf(link *url.URL) (*url.URL, error) {
	given := link.Query()
	export := func(host, path string, values url.Values) (*url.URL, error) {
		if key := given.Get("resourcekey"); key != "" {
			values.Set("resourcekey", key)
		}
		return &url.URL{Scheme: "https", Host: host, Path: path, RawQuery: values.Encode()}, nil
	}
	switch host := strings.TrimPrefix(link.Host, "www."); host {
	case "docs.google.com":
		if match := publishedSheet().FindStringSubmatch(link.Path); match != nil {
			return export(host, match[1], url.Values{"output": {"xlsx"}})
		}
		match := googleDocument().FindStringSubmatch(link.Path)
		if match == nil {
			return nil, nil
		}
		path := "/" + match[1] + "/d/" + match[2] + "/export"
		fragment, _ := url.ParseQuery(link.Fragment)
		switch tab := cmp.Or(fragment.Get("gid"), given.Get("gid"), "0"); {
		case strings.HasPrefix(match[3], "export"):
			return link, nil
		case match[1] == "document":
			return export(host, path, url.Values{"format": {"docx"}})
		case match[1] == "presentation":
			return export(host, path+"/pptx", url.Values{})
		case tab != "0": // a workbook would not say which tab was meant
			return export(host, path, url.Values{"format": {"csv"}, "gid": {tab}})
		}
		return export(host, path, url.Values{"format": {"xlsx"}})
	case "drive.google.com":
		id := given.Get("id")
		if match := driveFile().FindStringSubmatch(link.Path); match != nil {
			id = match[1]
		}
		if strings.Contains(link.Path, "folder") {
			return nil, errFolder
		}
		if id != "" { // confirm passes the notice that a large file was not scanned
			return export("drive.usercontent.google.com", "/download", url.Values{"id": {id}, "export": {"download"}, "confirm": {"t"}})
		}
	case "dropbox.com":
		if dropboxShare().MatchString(link.Path) {
			given.Del("raw")
			given.Set("dl", "1")
			return export("www.dropbox.com", link.Path, given)
		}
	}
	return nil, nil
}

// isWithheld reports whether the answer to an export is a refusal or a page to sign in on, and no passing trouble.
func isWithheld(export *download) bool {
	if export.StatusCode == http.StatusOK {
		return export.form() == asHTML && !export.attached
	}
	return export.StatusCode < http.StatusInternalServerError && export.StatusCode != http.StatusTooManyRequests
}

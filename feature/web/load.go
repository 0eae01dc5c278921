package web

import (
	"cmp"
	"context"
	"fmt"
	"net/url"

	"deckhand/feature/internal/page"
)

// document is what was found at an address.
type document struct {
	address *url.URL
	// file is the download, if that is not HTML. It is still unread.
	file *download
	html []byte
	page page.Page
	// note is for the model, on how far the content can be relied on.
	note string
	// own is set if the agent could have written the content.
	own bool
}

// load follows an address to its content. With an error comes the page that stood in its place, if one did.
func (f *fetcher) load(v *visit, asked *url.URL) (document, error) {
	export, err := exportOf(asked)
	if err != nil {
		return document{}, err
	}
	d, err := v.get(cmp.Or(export, asked))
	if err != nil {
		return document{}, err
	}
	found := document{address: d.Request.URL}
	if behind, _ := exportOf(found.address); export == nil && behind != nil && d.form() == asHTML {
		return f.follow(v, found.address) // a short link led to a sharing link
	}
	if export != nil {
		found.address = asked // the export's own address is signed, and soon expires
		if isWithheld(d) {
			return document{}, errPrivate
		}
	}
	if encoding := d.Header.Get("Content-Encoding"); encoding == "br" || encoding == "zstd" || encoding == "deflate" {
		return document{}, fmt.Errorf("the site sent it compressed as %s, unasked; try curl --compressed", encoding)
	}
	if d.succeeded() && d.form() != asHTML {
		found.file = d
		return found, nil
	}

	var cut bool
	if found.html, cut, err = d.text(); err == nil && (d.form() == asHTML || d.form() == asText) {
		found.page, err = f.parse(v.ctx, found.html, found.address)
	}
	found.page.Cut = found.page.Cut || cut
	switch p := found.page; {
	case !d.succeeded():
		return found, statusError(d.Response, p)
	case err != nil:
		return document{}, err
	case p.Refresh != nil && p.Letters < thin && p.Refresh.String() != found.address.String():
		if found, err = f.follow(v, p.Refresh); err != nil || found.file != nil {
			return found, err
		}
	}
	return found, wall(found.page, asked, found.address)
}

func (f *fetcher) follow(v *visit, address *url.URL) (document, error) {
	if err := v.redirect(); err != nil {
		return document{}, err
	}
	return f.load(v, address)
}

func (f *fetcher) parse(ctx context.Context, html []byte, address *url.URL) (page.Page, error) {
	if err := f.parsing.Acquire(ctx, 1); err != nil {
		return page.Page{}, context.Cause(ctx)
	}
	defer f.parsing.Release(1)
	return page.Read(html, address)
}

package web

import (
	"bufio"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"mime"
	"net"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"strings"
	"time"

	"deckhand/internal/redact"
)

const (
	maxRedirects = 10
	// Sizes are counted after decompression.
	maxPageBytes = 10 << 20
	maxFileBytes = 100 << 20
	maxSilence   = 30 * time.Second
	maxDownload  = 3 * time.Minute
)

var (
	errRedirects = fmt.Errorf("it redirects more than %d times; try another address", maxRedirects)
	errSilent    = fmt.Errorf("the site sent nothing for %s; try later, or use another source", maxSilence)
	errSlow      = fmt.Errorf("the download took over %s; use another source, or curl in the background", maxDownload)
	errTooLarge  = fmt.Errorf("the file is over %d MB; if you need it, download it with curl", maxFileBytes>>20)
)

// visit is the requests of one fetch, which share its cookies, its time and its redirects.
type visit struct {
	ctx       context.Context
	client    *http.Client
	silence   *time.Timer
	redirects int
	// end closes whatever is still open.
	end func()
}

func newVisit(ctx context.Context, transport http.RoundTripper) *visit {
	ctx, stop := context.WithTimeoutCause(ctx, maxDownload, errSlow)
	ctx, cancel := context.WithCancelCause(ctx)
	jar, _ := cookiejar.New(nil)
	v := &visit{ctx: ctx, silence: time.AfterFunc(maxSilence, func() { cancel(errSilent) })}
	v.client = &http.Client{Transport: transport, Jar: jar, CheckRedirect: func(next *http.Request, _ []*http.Request) error {
		next.Header.Del("Referer") // the last address may hold what was meant for its own site alone
		return v.redirect()
	}}
	v.end = func() {
		v.silence.Stop()
		cancel(nil)
		stop()
	}
	return v
}

func (v *visit) redirect() error {
	if v.redirects++; v.redirects > maxRedirects {
		return errRedirects
	}
	return nil
}

// download is a response whose body is still to be read.
type download struct {
	*http.Response
	content *bufio.Reader
	// media is the declared type, without parameters, and sniffed what the first bytes look like.
	media, sniffed string
	// filename is the server's name for it, or else the end of its address.
	filename string
	attached bool
}

func (v *visit) get(address *url.URL) (*download, error) {
	request, err := http.NewRequestWithContext(v.ctx, http.MethodGet, address.String(), nil)
	if err != nil {
		return nil, v.explain(err)
	}
	request.Header.Set("User-Agent", userAgent)
	request.Header.Set("Accept", "text/html,application/xhtml+xml,*/*;q=0.8")
	v.silence.Reset(maxSilence)
	response, err := v.client.Do(request)
	if err != nil {
		return nil, v.explain(err)
	}
	context.AfterFunc(v.ctx, func() { _ = response.Body.Close() })
	d := &download{Response: response, content: bufio.NewReader(&watchedBody{visit: v, body: response.Body})}
	start, _ := d.content.Peek(512)
	d.media = mediaType(response.Header.Get("Content-Type"))
	d.sniffed = mediaType(http.DetectContentType(start))
	disposition, parameters, _ := mime.ParseMediaType(response.Header.Get("Content-Disposition"))
	if d.filename, d.attached = parameters["filename"], disposition == "attachment"; d.filename == "" {
		d.filename = response.Request.URL.Path
	}
	return d, nil
}

// succeeded knows that a firewall's challenge can come as 202.
func (d *download) succeeded() bool {
	return d.StatusCode/100 == 2 && d.Header.Get("X-Amzn-Waf-Action") == ""
}

func mediaType(contentType string) string {
	media, _, _ := strings.Cut(contentType, ";")
	return strings.ToLower(strings.TrimSpace(media))
}

// watchedBody times each wait for bytes, and repeats its first error.
type watchedBody struct {
	*visit
	body io.Reader
	err  error
}

func (w *watchedBody) Read(p []byte) (n int, err error) {
	if w.err != nil {
		return 0, w.err
	}
	w.silence.Reset(maxSilence)
	defer w.silence.Stop() // time spent here is not the site's
	if n, w.err = w.body.Read(p); w.err != nil && !errors.Is(w.err, io.EOF) {
		w.err = w.explain(w.err)
	}
	return n, w.err
}

// explain puts a failed request into words that suggest a next step.
func (v *visit) explain(err error) error {
	var refusal interface {
		error
		Refused()
	}
	lookup, _ := errors.AsType[*net.DNSError](err)
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	switch {
	case v.ctx.Err() != nil:
		return context.Cause(v.ctx)
	case errors.As(err, &refusal):
		return errors.New(strings.TrimSuffix(refusal.Error(), "."))
	case errors.Is(err, errRedirects):
		return errRedirects
	case lookup != nil && lookup.IsNotFound:
		return fmt.Errorf("there is no site named %.100s; check the spelling, or search for it", lookup.Name)
	case untrusted:
		return errors.New("the site's certificate is not valid, so it was not read; use another source")
	case errors.Is(err, io.ErrUnexpectedEOF):
		return errors.New("the site broke off before the end; try once more")
	}
	return fmt.Errorf("the download failed (%.200s); try once more, or use another source", redact.WithoutURL(err).Error())
}

package browser

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"strings"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/runtime"

	"deckhand/internal/lazy"
)

const (
	// A site has arrivalLimit to answer. Its pictures and requests are then waited for, but not for long.
	arrivalLimit = 30 * time.Second
	loadLimit    = 5 * time.Second
	requestLimit = 3 * time.Second
	// A page is taken to be ready when its DOM has stood still for stillness.
	stillness, stillnessLimit = 100 * time.Millisecond, time.Second
)

var (
	errSlow   = fmt.Errorf("the site did not answer within %s; try again later, or go elsewhere", arrivalLimit)
	hasScheme = lazy.Regexp(`^[a-zA-Z][a-zA-Z0-9+.-]*:(\D|$)`)
	netError  = lazy.Regexp(`^net::[A-Z_0-9]{1,60}$`)
)

// webAddress refuses every scheme but http and https: the others run scripts or read files.
func webAddress(address string) (string, error) {
	if address = strings.TrimSpace(address); address == blank {
		return address, nil
	}
	if strings.HasPrefix(address, "localhost") || strings.HasPrefix(address, "127.") {
		address = "http://" + address
	} else if !hasScheme().MatchString(address) {
		address = "https://" + address
	}
	if parsed, err := url.Parse(address); err != nil || parsed.Host == "" || parsed.Scheme != "http" && parsed.Scheme != "https" {
		return "", errors.New("give a url that begins with http:// or https://")
	}
	return address, nil
}

// navigate reports whether the address led to a download instead of a page.
func (t *tab) navigate(ctx context.Context, address string) (download bool, err error) {
	if address, err = webAddress(address); err != nil {
		return false, err
	}
	limited, cancel := within(ctx, arrivalLimit, errSlow)
	defer cancel()
	arrived, err := call(limited, t, page.Navigate, page.NavigateParams{URL: address})
	switch {
	case errors.Is(err, errSlow):
		post(t.chromium.conn, t.session, page.StopLoading, cdp.Empty{})
	case err != nil || arrived.IsDownload || arrived.ErrorText == "" || arrived.ErrorText == "net::ERR_HTTP_RESPONSE_CODE_FAILURE":
	case arrived.ErrorText == "net::ERR_TUNNEL_CONNECTION_FAILED":
		err = errors.New("the site could not be reached: either it is refused, or it is down or does not exist")
	case arrived.ErrorText == "net::ERR_PROXY_CONNECTION_FAILED":
		err = errors.New("this sandbox has no way to the web; tell the person")
	default:
		err = fmt.Errorf("the page could not be loaded (%s); check the address", netError().FindString(arrived.ErrorText))
	}
	return arrived.IsDownload, err
}

// settle waits, within limits, until the page in front has done what an action set off.
func (w *window) settle(ctx context.Context) {
	for range 3 {
		before := w.place()
		t := before.tab
		if t == nil {
			return
		}
		over := func() bool { return w.dialog != nil || t.life.Err() != nil }
		if !w.await(ctx, arrivalLimit, func() bool { return over() || !t.arriving }) {
			post(w.conn, t.session, page.StopLoading, cdp.Empty{})
			w.locked(func() { w.note("Loading was stopped: " + errSlow.Error() + ".") })
			return
		}
		if !w.await(ctx, loadLimit, func() bool { return over() || !t.loading }) {
			w.locked(func() { t.loading = false }) // or every later action would wait for it too
		}
		w.await(ctx, requestLimit, func() bool { return over() || !t.busy() })

		// A page that does not answer is left to the next call, which has longer to wait.
		brief, cancel := within(ctx, 2*stillnessLimit, errHung)
		if top, err := t.top(brief); err == nil {
			_, _ = run[any](brief, top, "quiet", stillness.Milliseconds(), stillnessLimit.Milliseconds())
		}
		cancel()
		if w.place() == before && w.is(func() bool { return over() || !t.loading && !t.busy() }) {
			return
		}
	}
}

// busy leaves out old requests, since some stay open for good.
func (t *tab) busy() bool {
	for _, began := range t.requests {
		if time.Since(began) < requestLimit {
			return true
		}
	}
	return false
}

// revive ends the script that keeps a tab from answering. If that does not help it closes the tab.
func (t *tab) revive(ctx context.Context) string {
	ctx, cancel := within(ctx, 3*time.Second, errHung)
	defer cancel()
	post(t.chromium.conn, t.session, page.StopLoading, cdp.Empty{})
	post(t.chromium.conn, t.session, runtime.TerminateExecution, cdp.Empty{})
	for ctx.Err() == nil { // the termination may fall on the first of these
		top, err := t.top(ctx)
		if err == nil {
			_, err = run[any](ctx, top, "quiet", 200, 200)
		}
		if err == nil {
			return "The page's script was stopped, so the page may not work until it is loaded again."
		}
		t.chromium.pause(ctx, 50*time.Millisecond)
	}
	t.chromium.locked(func() { t.discard(errClosed) })
	return "The tab did not recover and was closed."
}

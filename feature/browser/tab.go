package browser

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/input"
	cdplog "github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/cdproto/target"
)

const (
	blank = "about:blank"
	// maxTracked bounds each table that Chromium's events fill.
	maxTracked = 500
)

var (
	errClosed  = errors.New("the tab was closed")
	errCrashed = errors.New("the page crashed, perhaps for lack of memory, and its tab was closed")
)

type tab struct {
	chromium *chromium
	id       target.ID
	session  target.SessionID
	life     context.Context
	end      context.CancelCauseFunc

	// chromium.mu guards the rest.
	window *window
	number int
	url    string
	// moves counts the changes of document and of address.
	moves int
	// loading lasts from the start of a navigation to its last picture, and arriving until the new document is there.
	loading, arriving bool
	status            int64
	frames            map[cdp.FrameID]*world
	// requests holds when each began that is likely to change the page.
	requests map[network.RequestID]time.Time
	console  []string
	chooser  cdp.BackendNodeID
	dragged  *input.DragData
	// pageWorld names the world in which the page's own scripts run.
	pageWorld string
}

func (c *chromium) tabOf(id target.ID) *tab {
	for _, t := range c.tabs {
		if t.id == id {
			return t
		}
	}
	return nil
}

func (c *chromium) onAttached(e target.EventAttachedToTarget) {
	if e.TargetInfo == nil || e.SessionID == "" || len(c.tabs) >= maxTracked {
		return
	}
	t := &tab{
		chromium: c, id: e.TargetInfo.TargetID, session: e.SessionID, url: blank,
		frames: map[cdp.FrameID]*world{}, requests: map[network.RequestID]time.Time{},
	}
	t.life, t.end = context.WithCancelCause(context.Background())
	c.tabs[t.session], t.frames[t.mainFrame()] = t, nil

	post(c.conn, t.session, page.Enable, page.EnableParams{})
	post(c.conn, t.session, page.SetInterceptFileChooserDialog, page.SetInterceptFileChooserDialogParams{Enabled: true})
	post(c.conn, t.session, network.Enable, network.EnableParams{
		MaxTotalBufferSize: new(int64(1)), MaxResourceBufferSize: new(int64(1)), MaxPostDataSize: new(int64(1)),
	})
	post(c.conn, t.session, runtime.Enable, cdp.Empty{})
	post(c.conn, t.session, cdplog.Enable, cdp.Empty{})
	post(c.conn, t.session, emulation.SetDeviceMetricsOverride, emulation.SetDeviceMetricsOverrideParams{Width: width, Height: height, DeviceScaleFactor: 1})
	post(c.conn, t.session, emulation.SetFocusEmulationEnabled, emulation.SetFocusEmulationEnabledParams{Enabled: true})
	post(c.conn, t.session, runtime.RunIfWaitingForDebugger, cdp.Empty{})

	if e.TargetInfo.OpenerID == "" {
		return
	}
	switch opener := c.tabOf(e.TargetInfo.OpenerID); {
	case opener == nil || opener.window == nil || opener.window.unattended:
		t.discard(errClosed)
	case len(opener.window.open) >= maxTabs:
		opener.window.note("The page tried to open a tab, but too many are open.")
		t.discard(errClosed)
	default:
		opener.window.adopt(t)
		t.loading = e.TargetInfo.URL != blank
	}
}

func (t *tab) mainFrame() cdp.FrameID { return cdp.FrameID(t.id) }

func (t *tab) send(ctx context.Context, method string, params, result any) error {
	var unblocked context.Context
	t.chromium.locked(func() { unblocked = t.window.unblocked })
	if unblocked.Err() != nil {
		return errDialog
	}
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	defer context.AfterFunc(unblocked, func() { cancel(errDialog) })()
	defer context.AfterFunc(t.life, func() { cancel(context.Cause(t.life)) })()
	return t.chromium.exchange(ctx, t.session, method, params, result)
}

// discard closes the tab without asking its page. Like drop, it needs chromium.mu.
func (t *tab) discard(cause error) {
	post(t.chromium.conn, "", target.CloseTarget, target.CloseTargetParams{TargetID: t.id})
	t.drop(cause)
}

func (t *tab) drop(cause error) {
	t.end(cause)
	delete(t.chromium.tabs, t.session)
	if w := t.window; w != nil {
		w.open = slices.DeleteFunc(w.open, func(other *tab) bool { return other == t })
		w.onDialogClosed(t)
	}
}

// place tells one page from the next.
type place struct {
	tab   *tab
	moves int
}

func (w *window) place() (p place) {
	w.locked(func() {
		if p.tab = w.frontLocked(); p.tab != nil {
			p.moves = p.tab.moves
		}
	})
	return p
}

func (t *tab) address() (url string) {
	t.chromium.locked(func() { url = t.url })
	return url
}

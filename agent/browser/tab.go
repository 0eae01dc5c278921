package browser

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/chromedp/cdproto"
	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/cdproto/inspector"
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
	// own names the world in which the page's own scripts run.
	own string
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

func (t *tab) onEvent(message *cdproto.Message) {
	if handle(message, runtime.ExecutionContextCreated, t.onWorldCreated); t.window == nil {
		return
	}
	switch domain, _, _ := strings.Cut(string(message.Method), "."); domain {
	case "Page":
		t.onPageEvent(message)
	case "Network":
		t.onNetworkEvent(message)
	case "Runtime", "Log":
		t.onConsoleEvent(message)
	case "Input":
		handle(message, input.DragIntercepted, func(e input.EventDragIntercepted) { t.dragged = e.Data })
	case "Inspector":
		if string(message.Method) == inspector.TargetCrashed.Method {
			t.window.note(fmt.Sprintf("Tab %d crashed and was closed. It was at %s", t.number, t.url))
			t.discard(errCrashed)
		}
	}
}

func (t *tab) onPageEvent(message *cdproto.Message) {
	handle(message, page.FrameAttached, func(e page.EventFrameAttached) { t.resetFrame(e.FrameID) })
	handle(message, page.FrameDetached, func(e page.EventFrameDetached) { delete(t.frames, e.FrameID) })
	handle(message, page.FrameStartedNavigating, func(e page.EventFrameStartedNavigating) {
		if e.FrameID == t.mainFrame() && !strings.HasSuffix(string(e.NavigationType), "ameDocument") {
			t.loading, t.arriving = true, true
		}
	})
	handle(message, page.FrameStoppedLoading, func(e page.EventFrameStoppedLoading) {
		if e.FrameID == t.mainFrame() {
			t.loading, t.arriving = false, false
		}
	})
	handle(message, page.FrameNavigated, func(e page.EventFrameNavigated) {
		if e.Frame == nil {
			return
		}
		if e.Frame.ID == t.mainFrame() {
			clear(t.frames)
			clear(t.requests)
			t.url, t.arriving = bound(e.Frame.URL+e.Frame.URLFragment), false
			if t.moves++; e.Frame.UnreachableURL != "" {
				t.window.note("The page could not be loaded.")
				t.url = bound(e.Frame.UnreachableURL)
			}
		}
		t.resetFrame(e.Frame.ID)
	})
	handle(message, page.NavigatedWithinDocument, func(e page.EventNavigatedWithinDocument) {
		if url := bound(e.URL); e.FrameID == t.mainFrame() && url != t.url {
			t.url = url
			t.moves++
		}
	})
	handle(message, page.FileChooserOpened, func(e page.EventFileChooserOpened) { t.chooser = e.BackendNodeID })
	handle(message, page.JavascriptDialogOpening, func(e page.EventJavascriptDialogOpening) { t.window.onDialog(t, e) })
	handle(message, page.JavascriptDialogClosed, func(page.EventJavascriptDialogClosed) { t.window.onDialogClosed(t) })
}

func (t *tab) resetFrame(id cdp.FrameID) {
	if _, known := t.frames[id]; known || len(t.frames) < maxTracked && len(id) < 100 {
		t.frames[id] = nil
	}
}

var awaited = []network.ResourceType{network.ResourceTypeXHR, network.ResourceTypeFetch, network.ResourceTypeScript, network.ResourceTypeDocument}

func (t *tab) onNetworkEvent(message *cdproto.Message) {
	handle(message, network.RequestWillBeSent, func(e network.EventRequestWillBeSent) {
		if slices.Contains(awaited, e.Type) && len(t.requests) < maxTracked && len(e.RequestID) < 100 {
			t.requests[e.RequestID] = time.Now()
		}
	})
	handle(message, network.ResponseReceived, func(e network.EventResponseReceived) {
		if e.Response != nil && e.Type == network.ResourceTypeDocument && e.FrameID == t.mainFrame() {
			t.status = e.Response.Status
		}
	})
	handle(message, network.LoadingFinished, func(e network.EventLoadingFinished) { delete(t.requests, e.RequestID) })
	handle(message, network.LoadingFailed, func(e network.EventLoadingFailed) { delete(t.requests, e.RequestID) })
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

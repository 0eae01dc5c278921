package browser

import (
	"context"
	"encoding/json"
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
	blankURL = "about:blank"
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
	lifetime context.Context
	end      context.CancelCauseFunc

	// chromium.mu guards the rest.
	window *window
	number int
	url    string
	// navigations counts the changes of document and of address.
	navigations int
	// loading lasts from the start of a navigation to its last image, and awaitingDocument until the new document arrives.
	loading, awaitingDocument bool
	status                    int64
	frames                    map[cdp.FrameID]*world
	// requests holds the open ones that are likely to change the page.
	requests map[network.RequestID]request
	// lastSocketSend is when a page last sent something over a WebSocket.
	lastSocketSend time.Time
	console        []string
	chooser        page.EventFileChooserOpened
	dragged        *input.DragData
	// pageWorlds names, for each frame, the world in which the page's own scripts run.
	pageWorlds map[cdp.FrameID]string
}

// request has an address without its query.
type request struct {
	address string
	began   time.Time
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
		chromium: c, id: e.TargetInfo.TargetID, session: e.SessionID, url: blankURL,
		frames: map[cdp.FrameID]*world{}, requests: map[network.RequestID]request{}, pageWorlds: map[cdp.FrameID]string{},
	}
	t.lifetime, t.end = context.WithCancelCause(context.Background())
	c.tabs[t.session], t.frames[t.mainFrame()] = t, nil

	sendAsync(c.conn, t.session, page.Enable, page.EnableParams{})
	sendAsync(c.conn, t.session, page.SetInterceptFileChooserDialog, page.SetInterceptFileChooserDialogParams{Enabled: true})
	sendAsync(c.conn, t.session, network.Enable, network.EnableParams{
		MaxTotalBufferSize: new(int64(1)), MaxResourceBufferSize: new(int64(1)), MaxPostDataSize: new(int64(1)),
	})
	sendAsync(c.conn, t.session, runtime.Enable, cdp.Empty{})
	sendAsync(c.conn, t.session, runtime.AddBinding, runtime.AddBindingParams{Name: messageBinding, ExecutionContextName: worldName})
	sendAsync(c.conn, t.session, page.AddScriptToEvaluateOnNewDocument, page.AddScriptToEvaluateOnNewDocumentParams{Source: library(), WorldName: worldName})
	sendAsync(c.conn, t.session, cdplog.Enable, cdp.Empty{})
	sendAsync(c.conn, t.session, emulation.SetDeviceMetricsOverride, agentsSize)
	sendAsync(c.conn, t.session, emulation.SetFocusEmulationEnabled, emulation.SetFocusEmulationEnabledParams{Enabled: true})
	sendAsync(c.conn, t.session, runtime.RunIfWaitingForDebugger, cdp.Empty{})

	if e.TargetInfo.OpenerID == "" {
		return
	}
	switch opener := c.tabOf(e.TargetInfo.OpenerID); {
	case opener == nil || opener.window == nil || opener.window.unattended:
		t.closeLocked(errClosed)
	case len(opener.window.open) >= maxTabs:
		opener.window.note("The page tried to open a tab, but too many are open.")
		t.closeLocked(errClosed)
	default:
		opener.window.addTab(t)
		t.loading = e.TargetInfo.URL != blankURL
	}
}

func (t *tab) send(ctx context.Context, method string, params, result any) error {
	var unblocked context.Context
	t.chromium.locked(func() { unblocked = t.window.unblocked })
	if unblocked.Err() != nil {
		return errDialog
	}
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	defer context.AfterFunc(unblocked, func() { cancel(errDialog) })()
	defer context.AfterFunc(t.lifetime, func() { cancel(context.Cause(t.lifetime)) })()
	return t.chromium.roundTrip(ctx, t.session, method, params, result)
}

// closeLocked closes the tab without asking its page. Like removeLocked, it needs chromium.mu.
func (t *tab) closeLocked(cause error) {
	sendAsync(t.chromium.conn, "", target.CloseTarget, target.CloseTargetParams{TargetID: t.id})
	t.removeLocked(cause)
}

func (t *tab) removeLocked(cause error) {
	t.end(cause)
	delete(t.chromium.tabs, t.session)
	if w := t.window; w != nil {
		w.open = slices.DeleteFunc(w.open, func(other *tab) bool { return other == t })
		w.onDialogClosed(t)
	}
}

// pageID changes whenever the active tab or its page does.
type pageID struct {
	tab         *tab
	navigations int
}

func (w *window) currentPage() (p pageID) {
	w.locked(func() {
		if len(w.open) > 0 {
			front := w.open[len(w.open)-1]
			p = pageID{front, front.navigations}
		}
	})
	return p
}

func (t *tab) address() (url string) {
	t.chromium.locked(func() { url = t.url })
	return url
}

// mainFrame has the same ID as its tab.
func (t *tab) mainFrame() cdp.FrameID { return cdp.FrameID(t.id) }

// onEvent keeps a tab's fields up to date. It runs with chromium.mu held, so it may use sendAsync but must not wait for a reply.
func (t *tab) onEvent(message *cdproto.Message) {
	if handle(message, runtime.ExecutionContextCreated, t.onWorldCreated); t.window == nil {
		return
	}
	t.onPageEvent(message)
	t.onNetworkEvent(message)
	t.onConsoleEvent(message)
	handle(message, runtime.BindingCalled, t.onLastMessage)
	handle(message, input.DragIntercepted, func(e input.EventDragIntercepted) { t.dragged = e.Data })
	if string(message.Method) == inspector.TargetCrashed.Method {
		t.window.note(fmt.Sprintf("Tab %d crashed and was closed. It was at %s", t.number, t.url))
		t.closeLocked(errCrashed)
	}
}

func (t *tab) onPageEvent(message *cdproto.Message) {
	handle(message, page.FrameAttached, func(e page.EventFrameAttached) { t.resetFrame(e.FrameID) })
	handle(message, page.FrameDetached, func(e page.EventFrameDetached) {
		delete(t.frames, e.FrameID)
		delete(t.pageWorlds, e.FrameID)
	})
	handle(message, page.FrameStartedNavigating, func(e page.EventFrameStartedNavigating) {
		if e.FrameID == t.mainFrame() && e.NavigationType != "sameDocument" && e.NavigationType != "historySameDocument" {
			t.loading, t.awaitingDocument = true, true
		}
	})
	handle(message, page.FrameStoppedLoading, func(e page.EventFrameStoppedLoading) {
		if e.FrameID == t.mainFrame() {
			t.loading, t.awaitingDocument = false, false
		}
	})
	handle(message, page.FrameNavigated, func(e page.EventFrameNavigated) {
		if e.Frame == nil {
			return
		}
		if e.Frame.ID == t.mainFrame() {
			clear(t.frames)
			clear(t.requests)
			t.url, t.awaitingDocument = limitLength(e.Frame.URL+e.Frame.URLFragment), false
			if t.navigations++; e.Frame.UnreachableURL != "" {
				t.window.note("The page could not be loaded.")
				t.url = limitLength(e.Frame.UnreachableURL)
			}
		}
		t.resetFrame(e.Frame.ID)
	})
	handle(message, page.NavigatedWithinDocument, func(e page.EventNavigatedWithinDocument) {
		if url := limitLength(e.URL); e.FrameID == t.mainFrame() && url != t.url {
			t.url = url
			t.navigations++
		}
	})
	handle(message, page.FileChooserOpened, func(e page.EventFileChooserOpened) { t.chooser = e })
	handle(message, page.JavascriptDialogOpening, func(e page.EventJavascriptDialogOpening) { t.window.onDialog(t, e) })
	handle(message, page.JavascriptDialogClosed, func(page.EventJavascriptDialogClosed) { t.window.onDialogClosed(t) })
}

func (t *tab) resetFrame(id cdp.FrameID) {
	if _, known := t.frames[id]; known || len(t.frames) < maxTracked && len(id) < 100 {
		t.frames[id] = nil
	}
}

var awaitedRequests = []network.ResourceType{network.ResourceTypeXHR, network.ResourceTypeFetch, network.ResourceTypeScript, network.ResourceTypeDocument}

func (t *tab) onNetworkEvent(message *cdproto.Message) {
	handle(message, network.RequestWillBeSent, func(e network.EventRequestWillBeSent) {
		if slices.Contains(awaitedRequests, e.Type) && len(t.requests) < maxTracked && len(e.RequestID) < 100 && e.Request != nil {
			address, _, _ := strings.Cut(e.Request.URL, "?")
			t.requests[e.RequestID] = request{strings.Clone(limitLength(address)), time.Now()}
		}
	})
	handle(message, network.ResponseReceived, func(e network.EventResponseReceived) {
		if e.Response != nil && e.Type == network.ResourceTypeDocument && e.FrameID == t.mainFrame() {
			t.status = e.Response.Status
		} else if e.Response != nil && e.Response.MimeType == "text/event-stream" { // which need never end
			delete(t.requests, e.RequestID)
		}
	})
	if string(message.Method) == network.WebSocketFrameSent.Method {
		t.lastSocketSend = time.Now()
	}
	handle(message, network.LoadingFinished, func(e network.EventLoadingFinished) { delete(t.requests, e.RequestID) })
	handle(message, network.LoadingFailed, func(e network.EventLoadingFailed) { delete(t.requests, e.RequestID) })
}

func (t *tab) onWorldCreated(e runtime.EventExecutionContextCreated) {
	var about struct {
		IsDefault bool
		FrameID   cdp.FrameID
	}
	if e.Context == nil || json.Unmarshal(e.Context.AuxData, &about) != nil || !about.IsDefault {
		return
	}
	if about.FrameID == t.mainFrame() {
		clear(t.pageWorlds)
	}
	if len(t.pageWorlds) < maxTracked && len(about.FrameID) < 100 {
		t.pageWorlds[about.FrameID] = limitLength(e.Context.UniqueID)
	}
}

package browser

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/chromedp/cdproto"
	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/cdproto/inspector"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/runtime"
)

// onEvent keeps a tab's fields up to date. It and all that it calls run with chromium.mu held, so they may post, but not call.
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
		if e.FrameID == t.mainFrame() && e.NavigationType != "sameDocument" && e.NavigationType != "historySameDocument" {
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

func (t *tab) onWorldCreated(e runtime.EventExecutionContextCreated) {
	var about struct {
		IsDefault bool
		FrameID   cdp.FrameID
	}
	if e.Context != nil && json.Unmarshal(e.Context.AuxData, &about) == nil && about.IsDefault && about.FrameID == t.mainFrame() {
		t.pageWorld = bound(e.Context.UniqueID)
	}
}

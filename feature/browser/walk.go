package browser

import (
	"context"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/dom"
	"github.com/chromedp/cdproto/domdebugger"
	"github.com/chromedp/cdproto/runtime"

	"deckhand/internal/lazy"
)

// A script can see neither listeners nor closed shadow roots, so the debugger is asked for them.

const (
	maxRootDepth = 4
	maxNewRoots  = 200
)

var clickEvents = map[string]bool{
	"click": true, "dblclick": true, "mousedown": true, "mouseup": true, "pointerdown": true, "pointerup": true,
	"mouseenter": true, "mouseover": true, "drop": true, "contextmenu": true,
}

// pageHost matches the tags to which a page can give a shadow root. Those of Chromium's own making,
// as in a video or a broken picture, also count as closed, and are not for scripts to see.
var pageHost = lazy.Regexp(`-|^(?:article|aside|blockquote|body|div|footer|h[1-6]|header|main|nav|p|section|span)$`)

// walk lists what is in view in one document.
func (w *world) walk(ctx context.Context, limits *rectangle, r *reading) (view, error) {
	names, closed, err := w.scan(ctx, limits)
	for depth := 0; err == nil && len(closed) > 0 && depth < maxRootDepth; depth++ {
		if err = w.openRoots(ctx, closed); err == nil {
			names, closed, err = w.scan(ctx, limits)
		}
	}
	if err != nil {
		return view{}, err
	}
	listeners, err := r.listeners()
	if err != nil {
		return view{}, err
	}
	return run[view](ctx, w, "walk", names, listeners)
}

// listeners returns the nodes that listen for a click, in all of the tab's frames.
func (t *tab) listeners(ctx context.Context) (nodes []cdp.BackendNodeID, err error) {
	// This is in the page's own world. Listing listeners through an isolated world's reference
	// crashes the tab at its next garbage collection, on about one page in twenty.
	// It is in no object group, or each listener's function would be sent as well.
	document, err := runScript(ctx, t, runtime.Evaluate, runtime.EvaluateParams{Expression: "document", Silent: new(true)})
	if err != nil {
		return nil, err
	}
	defer sendAsync(t.chromium.conn, t.session, runtime.ReleaseObject, runtime.ReleaseObjectParams{ObjectID: document.ObjectID})
	var found struct {
		Listeners []struct {
			Type string            `json:"type"`
			Node cdp.BackendNodeID `json:"backendNodeId"`
		} `json:"listeners"`
	}
	params := domdebugger.GetEventListenersParams{ObjectID: document.ObjectID, Depth: new(int64(-1)), Pierce: new(true)}
	err = t.send(ctx, domdebugger.GetEventListeners.Method, params, &found)
	for _, listener := range found.Listeners {
		if clickEvents[listener.Type] {
			nodes = append(nodes, listener.Node)
		}
	}
	return nodes, err
}

// serialNode is a node in Chromium's "deep" serialization, by which one call returns the IDs of many nodes.
type serialNode struct {
	Value struct {
		ID    cdp.BackendNodeID `json:"backendNodeId"`
		Tag   string            `json:"localName"`
		Mode  string            `json:"mode"`
		Root  *serialNode       `json:"shadowRoot"`
		Frame cdp.FrameID       `json:"frameId"`
	} `json:"value"`
}

// serialize calls a function of scripts/ that returns a node or a list of them, and decodes that into value.
func (w *world) serialize(ctx context.Context, function string, argument, value any) error {
	var called struct {
		Result struct {
			Deep struct {
				Value any `json:"value"`
			} `json:"deepSerializedValue"`
		} `json:"result"`
	}
	called.Result.Deep.Value = value
	return w.tab.send(ctx, runtime.CallFunctionOn.Method, runtime.CallFunctionOnParams{
		ObjectID: w.library, ObjectGroup: objectGroup, FunctionDeclaration: "function(a) { return this." + function + "(a) }",
		Arguments:            []*runtime.CallArgument{{Value: encode(argument)}},
		SerializationOptions: &runtime.SerializationOptions{Serialization: "deep", AdditionalParameters: []byte(`{"maxNodeDepth":0}`)},
	}, &called)
}

// scan returns the DevTools node IDs of the elements that have come into view, and of their closed shadow roots.
func (w *world) scan(ctx context.Context, limits *rectangle) (names, closed []cdp.BackendNodeID, err error) {
	var nodes []serialNode
	err = w.serialize(ctx, "scan", limits, &nodes)
	names = []cdp.BackendNodeID{}
	for _, node := range nodes {
		names = append(names, node.Value.ID)
		if root := node.Value.Root; root != nil && root.Value.Mode == "closed" && pageHost().MatchString(node.Value.Tag) && len(closed) < maxNewRoots {
			closed = append(closed, root.Value.ID)
		}
	}
	return names, closed, err
}

// openRoots hands closed shadow roots to the scripts.
func (w *world) openRoots(ctx context.Context, roots []cdp.BackendNodeID) error {
	var objects []*runtime.CallArgument
	for _, root := range roots {
		resolved, err := call(ctx, w.tab, dom.ResolveNode, dom.ResolveNodeParams{BackendNodeID: root, ExecutionContextID: w.context, ObjectGroup: objectGroup})
		if err != nil && !isProtocolError(err) {
			return err
		}
		if resolved.Object != nil {
			objects = append(objects, &runtime.CallArgument{ObjectID: resolved.Object.ObjectID})
		}
	}
	_, err := w.invoke(ctx, "function(...roots) { this.openRoots(...roots) }", objects)
	return err
}

package browser

import (
	"context"
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"regexp"
	"strings"
	"sync"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/dom"
	"github.com/chromedp/cdproto/domdebugger"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/runtime"
	"golang.org/x/sync/errgroup"
)

//go:embed scripts/*.js
var scripts embed.FS

// library is an expression whose value holds every top-level function of the scripts.
var library = sync.OnceValue(func() string {
	var source strings.Builder
	files, _ := fs.Glob(scripts, "scripts/*.js")
	for _, file := range files {
		text, _ := scripts.ReadFile(file)
		source.Write(text)
	}
	var names []string
	for _, match := range regexp.MustCompile(`(?m)^(?:function (\w+)|const (\w+) = \()`).FindAllStringSubmatch(source.String(), -1) {
		names = append(names, match[1]+match[2])
	}
	return fmt.Sprintf("(() => {'use strict';\n%s\nreturn {%s};})()", &source, strings.Join(names, ","))
})

const (
	// handles is the group of the references that one step makes to a page's objects.
	handles = "step"
	// maxNewListeners bounds the time that one look spends on listeners. The next look goes on from there.
	maxNewListeners = 2000
)

var clickEvents = map[string]bool{
	"click": true, "dblclick": true, "mousedown": true, "mouseup": true, "pointerdown": true, "pointerup": true,
	"mouseenter": true, "mouseover": true, "drop": true,
}

// world is the scripts' isolated world in one document. Only its window's agent uses it.
type world struct {
	tab     *tab
	frame   cdp.FrameID
	context runtime.ExecutionContextID
	library runtime.RemoteObjectID
	// host is the frame element that holds the document. A tab's own has none.
	host *element

	listeners map[cdp.BackendNodeID]bool
	// listed holds, by their ids in the scripts, the elements that the model has been shown.
	listed map[int]*element
}

// world returns that of the document which is in a frame now.
func (t *tab) world(ctx context.Context, frame cdp.FrameID) (w *world, err error) {
	if t.chromium.locked(func() { w = t.frames[frame] }); w != nil {
		return w, nil
	}
	created, err := call(ctx, t, page.CreateIsolatedWorld, page.CreateIsolatedWorldParams{FrameID: frame, WorldName: "deckhand"})
	if err != nil {
		return nil, err
	}
	w = &world{tab: t, frame: frame, context: created.ExecutionContextID, listeners: map[cdp.BackendNodeID]bool{}, listed: map[int]*element{}}
	loaded, err := call(ctx, t, runtime.Evaluate, runtime.EvaluateParams{Expression: library(), ContextID: w.context})
	value, err := outcome(loaded.Result, loaded.ExceptionDetails, err)
	if err != nil {
		return nil, err
	}
	w.library = value.ObjectID
	t.chromium.locked(func() { t.frames[frame] = w })
	return w, nil
}

func (t *tab) top(ctx context.Context) (*world, error) { return t.world(ctx, t.mainFrame()) }

func outcome(value *runtime.RemoteObject, exception *runtime.ExceptionDetails, err error) (*runtime.RemoteObject, error) {
	switch {
	case err != nil:
		return nil, err
	case exception != nil || value == nil:
		return nil, &pageError{"the script failed", thrown(exception)}
	}
	return value, nil
}

func (w *world) invoke(ctx context.Context, declaration string, arguments []*runtime.CallArgument) (*runtime.RemoteObject, error) {
	called, err := call(ctx, w.tab, runtime.CallFunctionOn, runtime.CallFunctionOnParams{
		ObjectID: w.library, FunctionDeclaration: declaration, Arguments: arguments,
		ObjectGroup: handles, AwaitPromise: new(true), Silent: new(true),
	})
	if refused(err) && strings.Contains(err.Error(), "find context") {
		w.tab.chromium.locked(func() {
			if w.tab.frames[w.frame] == w {
				w.tab.frames[w.frame] = nil
			}
		})
	}
	return outcome(called.Result, called.ExceptionDetails, err)
}

// run calls one of the scripts' functions. Its value crosses as one string, which is many times quicker than as an object.
func run[R any](ctx context.Context, w *world, function string, arguments ...any) (result R, err error) {
	value, err := w.invoke(ctx, "async function(a) { return JSON.stringify(await this."+function+"(...a ?? []) ?? null) }",
		[]*runtime.CallArgument{{Value: encode(arguments)}})
	if err != nil {
		return result, err
	}
	if json.Unmarshal([]byte(show(value)), &result) != nil {
		return result, errors.New("the page gave an answer that cannot be read")
	}
	return result, nil
}

// handle calls one of the functions that return a node.
func (w *world) handle(ctx context.Context, function string, index int) (runtime.RemoteObjectID, error) {
	value, err := w.invoke(ctx, fmt.Sprintf("function() { return this.%s(%d) }", function, index), nil)
	if err != nil {
		return "", err
	}
	return value.ObjectID, nil
}

func (w *world) describe(ctx context.Context, function string, index int) (*cdp.Node, error) {
	object, err := w.handle(ctx, function, index)
	if err != nil {
		return nil, err
	}
	described, err := call(ctx, w.tab, dom.DescribeNode, dom.DescribeNodeParams{ObjectID: object, Depth: new(int64(0))})
	if described.Node == nil {
		return new(cdp.Node), err
	}
	return described.Node, err
}

// inside returns the world of the document in one of this world's frame elements.
func (w *world) inside(ctx context.Context, id int) (*world, error) {
	node, err := w.describe(ctx, "element", id)
	if err != nil {
		return nil, err
	}
	inner, err := w.tab.world(ctx, node.FrameID)
	if err == nil && inner.host == nil && inner.frame != w.tab.mainFrame() && inner != w {
		inner.host = &element{world: w, part: part{ID: id}}
	}
	return inner, err
}

// learnListeners tells the scripts which elements listen for clicks, which only a debugger can see.
func (w *world) learnListeners(ctx context.Context) error {
	document, err := w.handle(ctx, "currentDocument", 0)
	if err != nil {
		return err
	}
	var found struct {
		Listeners []struct {
			Type string            `json:"type"`
			Node cdp.BackendNodeID `json:"backendNodeId"`
		} `json:"listeners"`
	}
	params := domdebugger.GetEventListenersParams{ObjectID: document, Depth: new(int64(-1)), Pierce: new(true)}
	if err := w.tab.send(ctx, domdebugger.GetEventListeners.Method, params, &found); err != nil {
		return err
	}
	var nodes []cdp.BackendNodeID
	for _, listener := range found.Listeners {
		if clickEvents[listener.Type] && !w.listeners[listener.Node] && len(nodes) < maxNewListeners {
			w.listeners[listener.Node] = true
			nodes = append(nodes, listener.Node)
		}
	}
	return w.learn(ctx, nodes)
}

// learnClosedRoots reports whether any of the last walk's suspects had one.
func (w *world) learnClosedRoots(ctx context.Context, suspects int) (bool, error) {
	roots, err := gather(min(suspects, maxTracked), func(i int) (cdp.BackendNodeID, error) {
		node, err := w.describe(ctx, "suspect", i)
		if err != nil || len(node.ShadowRoots) == 0 || node.ShadowRoots[0] == nil || node.ShadowRoots[0].ShadowRootType != "closed" {
			return 0, err
		}
		return node.ShadowRoots[0].BackendNodeID, nil
	})
	if err != nil {
		return false, err
	}
	return len(roots) > 0, w.learn(ctx, roots)
}

func (w *world) learn(ctx context.Context, nodes []cdp.BackendNodeID) error {
	objects, err := gather(len(nodes), func(i int) (*runtime.CallArgument, error) {
		resolved, err := call(ctx, w.tab, dom.ResolveNode, dom.ResolveNodeParams{BackendNodeID: nodes[i], ExecutionContextID: w.context, ObjectGroup: handles})
		if err != nil || resolved.Object == nil || resolved.Object.ObjectID == "" {
			return nil, err
		}
		return &runtime.CallArgument{ObjectID: resolved.Object.ObjectID}, nil
	})
	if err == nil && len(objects) > 0 {
		_, err = w.invoke(ctx, "function(...nodes) { this.learn(...nodes) }", objects)
	}
	return err
}

// gather makes many calls at once. It leaves out zero values, and the calls that Chromium refused.
func gather[T comparable](count int, fetch func(int) (T, error)) ([]T, error) {
	var group errgroup.Group
	group.SetLimit(256)
	all := make([]T, max(count, 0))
	for i := range all {
		group.Go(func() (err error) {
			if all[i], err = fetch(i); refused(err) {
				return nil
			}
			return err
		})
	}
	err := group.Wait()
	var zero T
	var kept []T
	for _, value := range all {
		if value != zero {
			kept = append(kept, value)
		}
	}
	return kept, err
}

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
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/runtime"
)

//go:embed scripts/*.js
var scripts embed.FS

// library defines the function load, whose value holds every top-level function of the scripts. Chromium gives it to each new
// document, since sending it takes longer than running it. Nothing of it runs in a document that is not looked at.
var library = sync.OnceValue(func() string {
	var source strings.Builder
	files, _ := fs.Glob(scripts, "scripts/*.js")
	for _, file := range files {
		text, _ := scripts.ReadFile(file)
		source.Write(text)
	}
	var names []string
	for _, match := range regexp.MustCompile(`(?m)^(?:(?:async )?function (\w+)|const (\w+) = \()`).FindAllStringSubmatch(source.String(), -1) {
		names = append(names, match[1]+match[2])
	}
	return fmt.Sprintf("function load() {'use strict';\n%s\nreturn {%s};}", &source, strings.Join(names, ","))
})

// objectGroup names the references that a step makes to a page's objects, so that they can be released together.
const objectGroup = "step"

const worldName = "deckhand"

var errUnreadable = errors.New("the page gave an answer that cannot be read")

// world is what Chromium calls an isolated world: a JavaScript scope that shares one document's DOM and nothing else. Only one agent uses it.
type world struct {
	tab     *tab
	frame   cdp.FrameID
	context runtime.ExecutionContextID
	// library refers to the scripts' functions.
	library runtime.RemoteObjectID
	// host is the frame element that holds the document. A tab's top document has none.
	host *element

	// listed holds, by their ids in the scripts, the elements that the model has been shown.
	listed map[int]*element
	// messages holds the alerts that the document has shown since the model last looked, and messagesInView those that the latest walk saw.
	messages, messagesInView []string
}

// world returns the world of a frame's current document, and makes it on first use.
func (t *tab) world(ctx context.Context, frame cdp.FrameID) (w *world, err error) {
	if t.chromium.locked(func() { w = t.frames[frame] }); w != nil {
		return w, nil
	}
	created, err := call(ctx, t, page.CreateIsolatedWorld, page.CreateIsolatedWorldParams{FrameID: frame, WorldName: worldName})
	if err != nil {
		return nil, err
	}
	w = &world{tab: t, frame: frame, context: created.ExecutionContextID, listed: map[int]*element{}}
	value, err := runScript(ctx, t, runtime.Evaluate, runtime.EvaluateParams{Expression: "load()", ContextID: w.context, Silent: new(true)})
	if _, isMissing := errors.AsType[*pageError](err); isMissing { // as in the blank document with which a tab or a frame begins
		value, err = runScript(ctx, t, runtime.Evaluate, runtime.EvaluateParams{Expression: library() + "load()", ContextID: w.context})
	}
	if err != nil {
		return nil, err
	}
	w.library = value.ObjectID
	t.chromium.locked(func() { t.frames[frame] = w })
	return w, nil
}

func (t *tab) topWorld(ctx context.Context) (*world, error) { return t.world(ctx, t.mainFrame()) }

// runScript sends Runtime.evaluate or Runtime.callFunctionOn, which answer alike. An exception is a [*pageError].
func runScript[P, R any](ctx context.Context, t *tab, command cdp.Command[P, R], params P) (*runtime.RemoteObject, error) {
	var answer runtime.EvaluateResult
	if err := t.send(ctx, command.Method, params, &answer); err != nil {
		return nil, err
	}
	if answer.ExceptionDetails != nil || answer.Result == nil {
		return nil, &pageError{"the script failed", exceptionText(answer.ExceptionDetails)}
	}
	return answer.Result, nil
}

func (w *world) invoke(ctx context.Context, declaration string, arguments []*runtime.CallArgument) (*runtime.RemoteObject, error) {
	return runScript(ctx, w.tab, runtime.CallFunctionOn, runtime.CallFunctionOnParams{
		ObjectID: w.library, FunctionDeclaration: declaration, Arguments: arguments,
		ObjectGroup: objectGroup, AwaitPromise: new(true), Silent: new(true),
	})
}

// run calls a function of scripts/. Its value comes back as one JSON string, which is many times quicker than as an object.
func run[R any](ctx context.Context, w *world, function string, arguments ...any) (result R, err error) {
	value, err := w.invoke(ctx, "async function(a) { return JSON.stringify(await this."+function+"(...a ?? []) ?? null) }",
		[]*runtime.CallArgument{{Value: encode(arguments)}})
	if err != nil {
		return result, err
	}
	if json.Unmarshal([]byte(formatValue(value)), &result) != nil {
		return result, errUnreadable
	}
	return result, nil
}

// handle returns a DevTools reference to an element.
func (w *world) handle(ctx context.Context, id int) (runtime.RemoteObjectID, error) {
	value, err := w.invoke(ctx, fmt.Sprintf("function() { return this.element(%d) }", id), nil)
	if err != nil {
		return "", err
	}
	return value.ObjectID, nil
}

// inside returns the world of the document in one of this world's frame elements.
func (w *world) inside(ctx context.Context, id int) (*world, error) {
	var frame serialNode
	if err := w.serialize(ctx, "element", id, &frame.Value); err != nil {
		return nil, err
	} else if frame.Value.Frame == "" {
		return nil, &pageError{"the frame has gone", "it holds no document"}
	}
	inner, err := w.tab.world(ctx, frame.Value.Frame)
	if err == nil && inner.host == nil && inner.frame != w.tab.mainFrame() && inner != w {
		inner.host = &element{world: w, viewPart: viewPart{ID: id}}
	}
	return inner, err
}

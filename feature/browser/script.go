package browser

import (
	"context"
	"errors"
	"strings"

	"github.com/chromedp/cdproto/runtime"

	"deckhand/internal/say"
	"deckhand/internal/trim"
)

// script runs in the page's own world, where its variables are.
func (s *step) script(ctx context.Context, a action) error {
	if strings.TrimSpace(a.Text) == "" {
		return errors.New("give text, the JavaScript to run")
	}
	top, err := s.topOfFront(ctx)
	if err != nil {
		return err
	}
	// The id names one document, so the script cannot land in another that has taken its place.
	var pageWorld string
	s.locked(func() { pageWorld = top.tab.pageWorld })
	origin, err := run[string](ctx, top, "origin")
	if err != nil {
		return err
	}
	if s.is(func() bool { return s.sealed[origin] }) {
		return errSealed
	}
	if acting().MatchString(a.Text) {
		if done, err := s.approve(ctx, top.tab, say.BrowserScript.With(s.writer.quoted(a.Text, 600)), a.Text); !done {
			return err
		}
	}
	if !s.claim(origin, s.scripted, s.sealed) {
		return errSealed
	}
	value, err := top.tab.evaluate(ctx, pageWorld, a.Text)
	if err == nil {
		s.quote("The script gave: " + trim.Clip(s.redact(show(value)), 6000))
	}
	return dispatched(err)
}

// evaluate takes a script that ends in an expression or in a return. An object comes back as JSON.
func (t *tab) evaluate(ctx context.Context, pageWorld, script string) (*runtime.RemoteObject, error) {
	try := func(source string) (*runtime.RemoteObject, error) {
		evaluated, err := call(ctx, t, runtime.Evaluate, runtime.EvaluateParams{
			Expression: source, UniqueContextID: pageWorld, ReplMode: new(true), AwaitPromise: new(true), ObjectGroup: handles,
		})
		return outcome(evaluated.Result, evaluated.ExceptionDetails, err)
	}
	value, err := try(script)
	if failure, ok := errors.AsType[*pageError](err); ok && strings.HasPrefix(failure.words, "SyntaxError: Illegal return") {
		value, err = try("(async () => {\n" + script + "\n})()")
	}
	if err == nil && value.ObjectID != "" {
		var called runtime.CallFunctionOnResult
		called, err = call(ctx, t, runtime.CallFunctionOn, runtime.CallFunctionOnParams{
			ObjectID: value.ObjectID, FunctionDeclaration: stringify, AwaitPromise: new(true),
		})
		value, err = outcome(called.Result, called.ExceptionDetails, err)
	}
	return value, err
}

var errSealed = errors.New("scripts cannot run on a site that has been given a password; use the other actions, or restart the browser, which keeps cookies")

const stringify = `async function() {
	const plain = (_, v) => v instanceof Node ? v.outerHTML ?? v.textContent : v instanceof NodeList || v instanceof HTMLCollection || v instanceof Set ? [...v] : v;
	return String(JSON.stringify(await this, plain)).slice(0, 100000);
}`

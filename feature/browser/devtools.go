package browser

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"strings"

	"github.com/chromedp/cdproto"
	cdplog "github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/runtime"

	"deckhand/internal/lazy"
	"deckhand/internal/trim"
)

// devTools runs the model's JavaScript and reads the console.
type devTools struct {
	window  *window
	out     *resultWriter
	consent *consent
	egress  egress
}

// script runs in the page's own JavaScript world, so that it can read the page's variables.
func (d devTools) script(ctx context.Context, a action) error {
	if strings.TrimSpace(a.Text) == "" {
		return errors.New("there was no script; give text, the JavaScript to run")
	}
	top, err := d.window.activeWorld(ctx)
	if err != nil {
		return err
	}
	// pageWorld identifies one document, so the script cannot run in another that has replaced it since the checks below.
	var pageWorld string
	d.window.locked(func() { pageWorld = top.tab.pageWorlds[top.frame] })
	origin, err := run[string](ctx, top, "origin")
	if err != nil {
		return err
	}
	if d.window.lockedBool(func() bool { return d.window.passwordOrigins[origin] }) {
		return errScriptAfterPassword
	}
	if err := d.egress.checkScript(origin); err != nil {
		return err
	}
	if err := d.consent.checkScript(ctx, a.Text); err != nil {
		return err
	}
	if !d.window.claimOrigin(origin, d.window.scriptOrigins, d.window.passwordOrigins) {
		return errScriptAfterPassword
	}
	value, err := top.tab.evaluate(ctx, pageWorld, a.Text)
	if err == nil && value.Type == "undefined" && scoped(a.Text) == inFunction(a.Text) {
		d.out.advise("A script like this gives a value only by return.")
	}
	if err == nil {
		d.out.quote("The script gave: " + trim.Clip(d.out.format.redact(formatValue(value)), 6000))
	}
	return inputError(err)
}

var (
	awaits = lazy.Regexp(`\bawait\b`)
	// hoists matches the declarations that escape from a block.
	hoists = lazy.Regexp(`\bvar\s|\bfunction\s+[\w$]`)
)

// scoped keeps a script's declarations to itself, so that they neither clash with the page's nor overwrite them. It can still read the page's.
// Both a block and eval give the value of their last statement, but only a block can await.
func scoped(script string) string {
	switch {
	case !hoists().MatchString(script):
		return "{\n" + script + "\n}"
	case !awaits().MatchString(script):
		return "(() => eval(" + string(encode(script)) + "))()"
	}
	return inFunction(script)
}

func inFunction(script string) string { return "(async () => {\n" + script + "\n})()" }

// evaluate takes a script that ends in an expression or in a return. An object comes back as JSON.
func (t *tab) evaluate(ctx context.Context, pageWorld, script string) (*runtime.RemoteObject, error) {
	try := func(source string) (*runtime.RemoteObject, error) {
		return runScript(ctx, t, runtime.Evaluate, runtime.EvaluateParams{
			Expression: source, UniqueContextID: pageWorld, ReplMode: new(true), AwaitPromise: new(true), ObjectGroup: objectGroup,
		})
	}
	value, err := try(scoped(script))
	if failure, ok := errors.AsType[*pageError](err); ok && strings.HasPrefix(failure.words, "SyntaxError: Illegal return") {
		value, err = try(inFunction(script))
	}
	if err == nil && value.ObjectID != "" {
		return runScript(ctx, t, runtime.CallFunctionOn, runtime.CallFunctionOnParams{ObjectID: value.ObjectID, FunctionDeclaration: stringify, AwaitPromise: new(true)})
	}
	return value, err
}

var errScriptAfterPassword = errors.New("scripts cannot run on a site that has been given a password; use the other actions, or restart the browser, which keeps cookies")

const stringify = `async function() {
	const plain = (_, v) => v instanceof Node ? v.outerHTML ?? v.textContent : v instanceof NodeList || v instanceof HTMLCollection || v instanceof Set ? [...v] : v;
	return String(JSON.stringify(await this, plain)).slice(0, 100000);
}`

const maxConsoleLines = 40

func (t *tab) onConsoleEvent(message *cdproto.Message) {
	record := func(level, text string) {
		t.console = append(t.console[max(0, len(t.console)+1-maxConsoleLines):], limitLength(level+": "+text))
	}
	handle(message, runtime.ConsoleAPICalled, func(e runtime.EventConsoleAPICalled) {
		var words []string
		for _, argument := range e.Args {
			words = append(words, formatValue(argument))
		}
		record(string(e.Type), strings.Join(words, " "))
	})
	handle(message, runtime.ExceptionThrown, func(e runtime.EventExceptionThrown) { record("uncaught", exceptionText(e.ExceptionDetails)) })
	handle(message, cdplog.EntryAdded, func(e cdplog.EventEntryAdded) {
		if e.Entry != nil {
			record(string(e.Entry.Level), e.Entry.Text+" "+e.Entry.URL)
		}
	})
}

// formatValue writes a JavaScript value as a console would.
func formatValue(value *runtime.RemoteObject) string {
	var text string
	switch {
	case value == nil:
		return ""
	case value.Type == "string" && json.Unmarshal(value.Value, &text) == nil:
		return text
	case value.Preview != nil && value.Subtype != "error":
		var fields []string
		for _, field := range value.Preview.Properties {
			// A preview cuts long strings, and half a password would not be recognised.
			if field != nil && !strings.Contains(field.Value, "…") {
				fields = append(fields, field.Name+": "+field.Value)
			}
		}
		return "{" + strings.Join(fields, ", ") + "}"
	}
	return cmp.Or(string(value.Value), value.Description, string(value.Type))
}

func exceptionText(details *runtime.ExceptionDetails) string {
	details = cmp.Or(details, &runtime.ExceptionDetails{})
	return cmp.Or(formatValue(details.Exception), details.Text)
}

func (d devTools) readConsole(ctx context.Context, _ action) error {
	t, err := d.window.activeTab(ctx)
	if err != nil {
		return err
	}
	var lines []string
	d.window.locked(func() { lines, t.console = t.console, nil })
	for i, line := range lines {
		lines[i] = trim.Clip(d.out.format.redact(line), min(1000, 5000/len(lines)))
	}
	d.out.quote("Console:\n" + cmp.Or(strings.Join(lines, "\n"), "(nothing new)"))
	return nil
}

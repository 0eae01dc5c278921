package browser

import (
	"cmp"
	"context"
	"encoding/json"
	"strings"

	"github.com/chromedp/cdproto"
	cdplog "github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/runtime"

	"deckhand/internal/trim"
)

const maxConsoleLines = 40

func (t *tab) onConsoleEvent(message *cdproto.Message) {
	record := func(level, text string) {
		t.console = append(t.console[max(0, len(t.console)+1-maxConsoleLines):], bound(level+": "+text))
	}
	handle(message, runtime.ConsoleAPICalled, func(e runtime.EventConsoleAPICalled) {
		var words []string
		for _, argument := range e.Args {
			words = append(words, show(argument))
		}
		record(string(e.Type), strings.Join(words, " "))
	})
	handle(message, runtime.ExceptionThrown, func(e runtime.EventExceptionThrown) { record("uncaught", thrown(e.ExceptionDetails)) })
	handle(message, cdplog.EntryAdded, func(e cdplog.EventEntryAdded) {
		if e.Entry != nil {
			record(string(e.Entry.Level), e.Entry.Text+" "+e.Entry.URL)
		}
	})
}

// show writes a JavaScript value as a console would.
func show(value *runtime.RemoteObject) string {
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

func thrown(details *runtime.ExceptionDetails) string {
	if details == nil {
		return ""
	}
	return cmp.Or(show(details.Exception), details.Text)
}

func (s *step) readConsole(ctx context.Context, _ action) error {
	t, err := s.front(ctx)
	if err != nil {
		return err
	}
	var lines []string
	s.locked(func() { lines, t.console = t.console, nil })
	for i, line := range lines {
		lines[i] = trim.Clip(s.redact(line), min(1000, 5000/len(lines)))
	}
	s.quote("Console:\n" + cmp.Or(strings.Join(lines, "\n"), "(nothing new)"))
	return nil
}

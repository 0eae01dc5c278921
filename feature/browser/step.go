package browser

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/chromedp/cdproto/runtime"

	"deckhand/agent"
	"deckhand/agent/history"
	"deckhand/internal/trim"
	"deckhand/sandbox"
	"deckhand/store"
)

// stepLimit bounds a whole step, against a browser that answers each call just in time.
const stepLimit = 5 * time.Minute

// step is one call of the tool: its actions, and then a look at the page.
type step struct {
	*window
	browser *Browser
	writer  writer
	result  store.Result
	// refusals lists what the proxy has refused during the step.
	refusals func() []string

	// account is the program's own words on what happened, and output the page's.
	account, output []string
	// acted is set once an action has been done, and approved once the person's yes has been used.
	acted, approved bool
	// enough is set by an action whose output takes the place of the page's state.
	enough bool
}

func (b *Browser) step(parent context.Context, env *agent.ToolEnv, box *sandbox.Box, a arguments) (store.Result, error) {
	ctx, cancel := context.WithTimeout(parent, stepLimit)
	defer cancel()
	s := &step{browser: b, refusals: box.WatchRefusals()}
	s.writer.redact = s.redact
	fresh, err := s.enter(ctx, env, box)
	if err != nil {
		return store.Result{}, err
	}
	actions := a.Actions
	if goesElsewhere := len(actions) > 0 && verbs[actions[0].Do].anywhere; fresh && !goesElsewhere && s.reopen(ctx) && len(actions) > 0 {
		s.say("Your actions were not done.")
		actions = nil
	}
	if s.perform(ctx, actions); s.result.Question != nil {
		s.result.Text, s.result.Payload = history.Lines(s.account...), records.New(record{Plan: a.Plan, LastNumber: s.lastNumber})
		return s.result, nil
	}
	s.collectDownloads(ctx)
	var saving sync.WaitGroup // another process has the cookies, so this need not wait for the page
	before := s.chromium
	saving.Go(func() { before.saveCookies(ctx, env) })
	state, err := s.observe(ctx)
	saving.Wait()
	if err != nil && parent.Err() == nil && box.Err() == nil {
		if err = s.recoverFrom(ctx, err); err == nil {
			state, err = s.observe(ctx)
		}
	}
	if t := s.place().tab; t != nil {
		post(s.conn, t.session, runtime.ReleaseObjectGroup, runtime.ReleaseObjectGroupParams{ObjectGroup: handles})
	}
	s.result.Payload = records.New(record{Plan: a.Plan, LastNumber: s.lastNumber}) // by which write knows whether to ask for a plan
	s.write(state)
	if err != nil && parent.Err() == nil {
		err = fmt.Errorf("the page cannot be shown (%w); navigate elsewhere, or restart", err)
	}
	return s.result, err
}

// enter finds the agent's window, and reports whether it is a new one. That uses
// no number again which the model has seen, so a stale one cannot hit another element.
func (s *step) enter(ctx context.Context, env *agent.ToolEnv, box *sandbox.Box) (fresh bool, err error) {
	c, err := s.browser.chromium(ctx, box)
	if err != nil {
		return false, err
	}
	if s.window, fresh = c.windowFor(env); fresh {
		for _, result := range history.ResultsOf(toolName, env.Events()) {
			s.lastNumber = max(s.lastNumber, recordOf(result).LastNumber)
		}
	}
	return fresh, nil
}

// reopen loads, in a new window, the page that the agent saw last. It reports whether there was one.
func (s *step) reopen(ctx context.Context) bool {
	for _, result := range slices.Backward(history.ResultsOf(toolName, s.env.Events())) {
		if len(result.Pages) > 0 {
			s.say("The browser was started anew. Cookies are kept and your last page is loaded again, but other tabs and what was typed are gone.")
			if err := s.navigate(ctx, action{URL: result.Pages[0].URL}); err != nil {
				s.fail("Loading it", err)
			}
			s.settle(ctx)
			return true
		}
	}
	return false
}

// perform stops at a failure, a question or a change of page.
func (s *step) perform(ctx context.Context, actions []action) {
	for i, a := range actions {
		name, verb, before := a.Do, verbs[a.Do], s.place()
		if a.Element != 0 {
			name += fmt.Sprintf(" %d", a.Element)
		}
		approved := s.approved
		err := verb.do(s, ctx, a)
		if d := s.openDialog(); d != nil && s.approved && !approved {
			d.approved = true
		}
		var why string
		switch {
		case s.result.Question != nil:
			return
		case errors.Is(err, errAskFirst):
			s.say("%s: not done yet. It needs the person's answer, so send it as the first action of your next call.", name)
			why = "they come after it"
		case err != nil:
			s.fail(name, err)
			if why = "of that failure"; errors.Is(err, errHung) && before.tab != nil {
				s.say("%s", before.tab.revive(ctx))
			}
			s.settle(ctx)
		default:
			s.say("%s: done.", name)
			if s.acted = true; !verb.passive {
				s.settle(ctx)
			}
			if s.openDialog() != nil {
				why = "a dialog opened"
			} else if s.place() != before {
				why = "the page changed"
			} else if s.enough {
				why = "extract comes last"
			}
		}
		if left := len(actions) - i - 1; why != "" && left > 0 {
			s.say("The remaining actions (%d) were dropped, because %s.", left, why)
			return
		}
	}
}

// recoverFrom deals with a page that could not be looked at.
func (s *step) recoverFrom(ctx context.Context, cause error) error {
	if t := s.place().tab; t != nil && errors.Is(cause, errHung) {
		s.fail("Looking at the page", cause)
		s.say("%s", t.revive(ctx))
		if _, err := s.front(ctx); !errors.Is(err, errGone) {
			return err
		}
	}
	if s.alive() {
		return nil // a dialog opened, or the tab closed
	}
	s.result.Status = store.StatusFailed
	s.say("The browser crashed. Check whether your last action took effect before you repeat it.")
	s.close()
	if _, err := s.enter(ctx, s.env, s.box); err != nil {
		return err
	}
	s.reopen(ctx)
	return nil
}

func (s *step) say(format string, arguments ...any) {
	s.account = append(s.account, fmt.Sprintf(format, arguments...))
}

func (s *step) fail(what string, err error) {
	s.result.Status = store.StatusFailed
	if failure, ok := errors.AsType[*pageError](err); ok {
		s.say("%s failed: %s (see below).", what, failure.what)
		s.quote(failure.what + ": " + failure.words)
	} else {
		s.say("%s failed: %s.", what, trim.Clip(s.redact(err.Error()), 300))
	}
}

// maxOutput bounds the page's words in a step, other than its state.
const maxOutput = 9000

// quote adds a page's words to the result, as far as there is room.
func (s *step) quote(text string) {
	if room := maxOutput - len(history.Lines(s.output...)); room > 0 {
		s.output = append(s.output, trim.Clip(s.redact(text), room))
	}
}

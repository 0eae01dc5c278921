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
	"deckhand/store"
)

// stepLimit bounds a whole step, in case a browser answers each call only just within its timeout.
const stepLimit = 5 * time.Minute

// step runs one call of the tool: its actions, and then a look at the page. It also replaces a Chromium that has died.
type step struct {
	browser *Browser
	env     *agent.ToolEnv
	out     *resultWriter
	paused  pause

	// The rest is set by openWindow, and again whenever another Chromium comes to the front.
	window *window
	// refusals lists what the proxy has refused since the model was last told.
	refusals  func() []string
	egress    egress
	consent   *consent
	asker     asker
	camera    camera
	hands     hands
	navigator navigator
	files     fileTransfer
	observer  observer
	extractor extractor
	devTools  devTools
}

func (s *step) run(parent context.Context, a arguments) error {
	done := s.resume()
	actions := a.Actions[done:]
	isNew, err := s.openWindow(parent, s.firstPlace(actions)) // the wait for a free sandbox is not the step's time
	if err != nil {
		s.out.result.Text = s.out.compose()
		return err
	}
	ctx, cancel := context.WithTimeout(parent, stepLimit)
	defer cancel()
	if goesElsewhere := len(actions) > 0 && s.handlers()[actions[0].Do].anyPage; isNew && !goesElsewhere && s.reloadLastPage(ctx) && len(actions) > 0 && actions[0].Do != takeOverAction {
		if done > 0 {
			s.out.say("The other actions were not done.")
		} else {
			s.out.say("The actions were not done.")
		}
		actions = nil
	}
	if s.runActions(ctx, actions, done); s.out.result.Question != nil {
		return nil
	}
	s.files.collectDownloads(ctx)
	var saving sync.WaitGroup // the cookies come from another of Chromium's processes, so they are saved while the page is read
	before := s.window.chromium
	saving.Go(func() { before.saveCookies(ctx, s.env) })
	if s.out.acted {
		saving.Go(func() { before.storage.save(ctx, s.env, false) })
	}
	state, err := s.observe(ctx)
	saving.Wait()
	if err != nil && parent.Err() == nil && s.window.box.Err() == nil {
		if err = s.recoverFrom(ctx, err); err == nil {
			state, err = s.observe(ctx)
		}
	}
	if t := s.window.currentPage().tab; t != nil {
		sendAsync(s.window.conn, t.session, runtime.ReleaseObjectGroup, runtime.ReleaseObjectGroupParams{ObjectGroup: objectGroup})
	}
	s.out.write(state, history.ResultsOf(toolName, s.env.Events()))
	if err != nil && parent.Err() == nil {
		err = fmt.Errorf("the page cannot be shown (%w); navigate elsewhere, or restart", err)
	}
	return err
}

// openWindow finds or makes the agent's window in a container, and sets up the types that work in it.
func (s *step) openWindow(ctx context.Context, where place) (isNew bool, err error) {
	c, err := s.browser.chromiumIn(ctx, s.env, where)
	if err != nil {
		return false, err
	}
	if err := c.awaitReturn(ctx, s.env); err != nil {
		return false, err
	}
	w, isNew := c.windowFor(s.env)
	s.browser.screens.note(w, s.env)
	env, out, find := s.env, s.out, finder{w, s.out.format}
	s.window, s.navigator, s.camera = w, navigator{w, out.format}, camera{w, out, env.Files, env.Sandbox}
	s.refusals, s.egress = c.box.Network.WatchRefusals(), egress{s.browser.Guard, env, w}
	s.asker = asker{out, find, s.camera, env.Language(), env.Seat().Thread.Private, env.ShowAddresses}
	s.consent = &consent{window: w, out: out, camera: s.camera, env: env}
	s.hands = hands{w, out, find, aimer{w, find, s.egress}, s.consent, s.egress, env.Secrets}
	s.files = fileTransfer{w, out, find, s.hands, s.egress, s.navigator, env.Sandbox}
	s.observer, s.devTools = observer{w, out, s.camera, env, captchaAdvice}, devTools{w, out, s.consent, s.egress}
	if s.browser.Takeovers.IsOn() && env.MayAsk() {
		s.observer.atCaptcha = takeOverCaptchaAdvice
	}
	s.extractor = extractor{observer: s.observer, hands: s.hands}
	return isNew, nil
}

// observe reports what happened by itself during the step, and then describes the page.
func (s *step) observe(ctx context.Context) (pageState, error) {
	if !s.window.alive() {
		return pageState{}, errGone
	}
	var notes []string
	s.window.locked(func() { notes, s.window.notes = s.window.notes, nil })
	refusals := s.refusals() // only the last two are shown, since a page may ask for a dozen trackers
	s.refusals = s.window.box.Network.WatchRefusals()
	for _, refusal := range refusals[max(0, len(refusals)-2):] {
		cause, next := splitAdvice(refusal)
		if notes = append(notes, cause+"."); next != "" {
			s.out.advise("About the refusal: %s.", next)
		}
	}
	for _, note := range notes {
		s.out.quote(trim.Clip(s.out.format.plain(note), 500))
	}
	return s.observer.observe(ctx)
}

// reloadLastPage loads, in a new window, the page that the agent saw last. It reports whether there was one.
func (s *step) reloadLastPage(ctx context.Context) bool {
	for _, result := range slices.Backward(history.ResultsOf(toolName, s.env.Events())) {
		if len(result.Pages) > 0 {
			s.out.say("The browser was started anew. Logins are kept and the last page is loaded again, but other tabs and what was typed are gone.")
			a, err := s.prepare(ctx, action{Do: "navigate", URL: result.Pages[0].URL}, nil)
			if err == nil {
				err = s.navigator.navigate(ctx, a)
			}
			if err != nil { // also if the guard has a question, since no action is waiting for the answer
				s.out.fail("Loading it", err)
			}
			s.window.waitUntilReady(ctx)
			return true
		}
	}
	return false
}

// runActions does the actions in order. It drops the rest after a failure, a question, a dialog or a change of page.
// Done counts those that came before them, ahead of a question.
func (s *step) runActions(ctx context.Context, actions []action, done int) {
	for i, a := range actions {
		name, before := a.Do, s.window.currentPage()
		if a.Element != 0 {
			name += fmt.Sprintf(" %d", a.Element)
		}
		a, err := s.prepare(ctx, a, actions[i+1:])
		handler := s.handlers()[a.Do] // only now, since that may have changed the window
		if err == nil {
			err = s.consent.begin(ctx, a, i == 0)
		}
		if err == nil {
			err = handler.run(ctx, a)
		}
		if needed, asks := errors.AsType[*leaveNeeded](err); asks {
			s.pauseFor(needed.request, done+i)
			return
		}
		var why string
		switch {
		case errors.Is(err, errAsked):
			return
		case errors.Is(err, errAskFirst):
			s.out.say("%s: not done yet.", name)
			s.out.advise("%s needs the person's answer, so send it as the first action of your next call.", name)
			why = "they come after it"
		case err != nil:
			s.out.fail(name, err)
			if why = "of that failure"; errors.Is(err, errHung) && before.tab != nil {
				s.out.say("%s", before.tab.unfreeze(ctx))
			}
			s.window.waitUntilReady(ctx)
		default:
			s.out.say("%s: done.", name)
			if s.out.acted = true; !handler.passive {
				s.window.waitUntilReady(ctx)
			}
			if s.window.openDialog() != nil {
				if i+1 == len(actions) || actions[i+1].Do != "accept" && actions[i+1].Do != "dismiss" {
					why = "a dialog opened"
				}
			} else if s.out.replacesView {
				why = "extract comes last"
			} else if s.window.currentPage() != before && slices.ContainsFunc(actions[i+1:], action.touchesPage) {
				why = "the page changed"
			}
		}
		if left := len(actions) - i - 1; why != "" && left > 0 {
			s.out.say("The remaining actions (%d) were dropped, because %s.", left, why)
			return
		}
	}
}

// recoverFrom unfreezes a page that could not be observed, or replaces a crashed Chromium, so that observing can be tried again.
func (s *step) recoverFrom(ctx context.Context, cause error) error {
	if t := s.window.currentPage().tab; t != nil && errors.Is(cause, errHung) {
		s.out.fail("Looking at the page", cause)
		s.out.say("%s", t.unfreeze(ctx))
		if _, err := s.window.activeTab(ctx); !errors.Is(err, errGone) {
			return err
		}
	}
	if s.window.alive() {
		return nil // a dialog opened, or the tab closed
	}
	s.out.result.Status = store.StatusFailed
	s.out.say("The browser crashed.")
	s.out.advise("Check whether your last action took effect before you repeat it.")
	return s.replaceChromium(ctx)
}

func (s *step) restart(ctx context.Context, _ action) error {
	brief, cancel := withTimeLimit(ctx, 3*time.Second, errHung)
	defer cancel()
	s.window.saveLogins(brief, s.env)
	return s.replaceChromium(ctx)
}

func (s *step) replaceChromium(ctx context.Context) error {
	old := s.window
	old.close()
	if _, err := s.openWindow(ctx, old.place); err != nil {
		return err
	}
	if old.other != nil {
		s.window.pairWith(old.other)
	}
	s.reloadLastPage(ctx)
	return nil
}

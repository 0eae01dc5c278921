package browser

import (
	"context"
	"errors"

	"deckhand/agent"
	"deckhand/feature/takeover"
)

// What the models are told of logins. The first is for where the person cannot take over.
const (
	askPrompt      = "At a login or a CAPTCHA, use the action ask, which shows them the page."
	takeOverPrompt = "At a login or a CAPTCHA, or if they want to work the browser themselves, use the action take_over."
	takeOverHelp   = "\ntake_over: text (what the person should do in the browser, which is theirs until they hand it back)."
	takeOverTalent = ", or lets the person take over"
	takeOverAction = "take_over"
)

const takeOverCaptchaAdvice = "This page seems to have a CAPTCHA. If it is in your way, leave it to the person with take_over."

var errTakenOver = errors.New("the person has this browser, for another task; try again")

// takeOver gives the person the agent's tabs. The step is run again when they hand those back, or want a new link.
func (s *step) takeOver(ctx context.Context, a action) error {
	w := s.window
	var isBack bool
	w.locked(func() { isBack, w.handedBack = w.handedBack, false })
	switch {
	case isBack && takeover.IsRequest(s.env.Approved):
		s.out.say("The person has handed the browser back.")
		s.out.advise("Check on the page what they did.")
		return nil
	case !s.browser.Takeovers.IsOn() || !s.env.MayAsk():
		return errors.New("nobody can take over here; use ask, or ask_password")
	case s.out.acted:
		return errAskFirst
	case !w.sealed():
		return errors.New("this page is open in the workspace, where code could read what they type; publish it for them instead")
	case w.currentPage().tab == nil || siteAt(w.currentPage().tab.address()) == nil:
		return errors.New("no site is open; open it first, since they cannot enter an address")
	}
	why, err := s.env.ShowAddresses(ctx, a.Text)
	if err != nil {
		return err
	}
	r, err := w.lend(s.env)
	if err != nil {
		return err
	}
	asked, err := s.browser.Takeovers.Offer(ctx, s.env, r, why)
	if err != nil {
		r.Release(false)
		return err
	}
	s.out.result.Status, s.out.result.Question, s.out.result.Advice, s.out.result.Commit = asked.Status, asked.Question, asked.Advice, asked.Commit
	return errAsked
}

// awaitReturn waits until the person does not have this Chromium, for any agent: all share its logins. It then has the task hide what they typed.
func (c *chromium) awaitReturn(ctx context.Context, env *agent.ToolEnv) error {
	for {
		var lent *remote
		if c.locked(func() { lent = c.remote }); lent == nil {
			c.hideTyped(env.Secrets)
			return nil
		}
		select {
		case <-lent.released:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

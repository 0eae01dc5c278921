package browser

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/cdproto/page"

	"deckhand/agent"
)

const maxWait = time.Minute

type verb struct {
	do func(*step, context.Context, action) error
	// passive is set if it sets nothing off in the page, and anywhere if it does not matter which page is open.
	passive, anywhere bool
}

// verbs holds every action, by the name that the model gives as "do".
var verbs = map[string]verb{
	"navigate":     {do: (*step).navigate, anywhere: true},
	"new_tab":      {do: (*step).openTab, anywhere: true},
	"restart":      {do: (*step).restart, anywhere: true},
	"back":         {do: (*step).back},
	"switch_tab":   {do: (*step).switchTab},
	"close_tab":    {do: (*step).closeTab},
	"click":        {do: clicker(input.MouseButtonLeft, 1)},
	"double_click": {do: clicker(input.MouseButtonLeft, 2)},
	"right_click":  {do: clicker(input.MouseButtonRight, 1)},
	"hover":        {do: (*step).hover},
	"drag":         {do: (*step).drag},
	"scroll":       {do: (*step).scroll},
	"type":         {do: (*step).typeText},
	"press":        {do: (*step).press},
	"select":       {do: (*step).choose},
	"wait":         {do: (*step).wait},
	"upload":       {do: (*step).upload},
	"download":     {do: (*step).download},
	"accept":       {do: (*step).answerDialog},
	"dismiss":      {do: (*step).answerDialog},
	"script":       {do: (*step).script},
	"extract":      {do: (*step).extract, passive: true},
	"console":      {do: (*step).readConsole, passive: true},
	"screenshot":   {do: (*step).screenshot, passive: true},
	"ask":          {do: (*step).askPerson, passive: true},
	"ask_password": {do: (*step).askPassword, passive: true},
}

func (s *step) navigate(ctx context.Context, a action) error {
	if agent.Placeholder.MatchString(a.URL) {
		return errors.New("a password cannot go in an address")
	}
	t, err := s.front(ctx)
	if err != nil {
		return err
	}
	download, err := t.navigate(ctx, a.URL)
	if download {
		return s.awaitDownload(ctx)
	}
	return err
}

func (s *step) openTab(ctx context.Context, a action) error {
	a.URL = cmp.Or(a.URL, blank)
	if _, err := webAddress(a.URL); err != nil {
		return err
	}
	if _, err := s.newTab(ctx); err != nil {
		return err
	}
	return s.navigate(ctx, a)
}

func (s *step) restart(ctx context.Context, _ action) error {
	brief, cancel := within(ctx, 3*time.Second, errHung)
	defer cancel()
	s.saveCookies(brief, s.env)
	s.close()
	if _, err := s.enter(ctx, s.env, s.box); err != nil {
		return err
	}
	s.reopen(ctx)
	return nil
}

func (s *step) back(ctx context.Context, _ action) error {
	t, err := s.front(ctx)
	if err != nil {
		return err
	}
	history, err := call(ctx, t, page.GetNavigationHistory, cdp.Empty{})
	if err != nil {
		return err
	}
	i := int(history.CurrentIndex) - 1
	if i < 0 || i >= len(history.Entries) || history.Entries[i] == nil || history.Entries[i].URL == blank {
		return errors.New("this tab has no earlier page")
	}
	return do(ctx, t, page.NavigateToHistoryEntry, page.NavigateToHistoryEntryParams{EntryID: history.Entries[i].ID})
}

func (s *step) withTab(n number, work func(*tab)) (err error) {
	s.locked(func() {
		if i := slices.IndexFunc(s.open, func(t *tab) bool { return t.number == int(n) }); i >= 0 {
			work(s.open[i])
		} else {
			err = fmt.Errorf("there is no tab %d; give tab, one of the numbers shown below", n)
		}
	})
	return err
}

func (s *step) switchTab(_ context.Context, a action) error { return s.withTab(a.Tab, s.raise) }

func (s *step) closeTab(_ context.Context, a action) error {
	if t := s.place().tab; t != nil && a.Tab == 0 {
		a.Tab = number(t.number)
	}
	return s.withTab(a.Tab, func(t *tab) { t.discard(errClosed) })
}

func (s *step) wait(ctx context.Context, a action) error {
	limit := time.Duration(min(max(a.Seconds, 0), maxWait.Seconds()) * float64(time.Second))
	if a.Text == "" {
		s.pause(ctx, cmp.Or(limit, time.Second))
		return nil
	}
	for deadline := time.Now().Add(cmp.Or(limit, patience)); time.Now().Before(deadline) && s.pause(ctx, 200*time.Millisecond); {
		v, err := s.lookAtFront(ctx)
		if err != nil {
			return err
		}
		if text, err := v.wholeText(ctx); err != nil || strings.Contains(s.redact(text), a.Text) {
			return err
		}
	}
	return errors.New("that text did not appear")
}

func (s *step) lookAtFront(ctx context.Context) (*view, error) {
	t, err := s.front(ctx)
	if err != nil {
		return nil, err
	}
	return s.survey(ctx, t)
}

func (s *step) topOfFront(ctx context.Context) (*world, error) {
	t, err := s.front(ctx)
	if err != nil {
		return nil, err
	}
	return t.top(ctx)
}

package browser

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/cdproto/page"

	"deckhand/agent"
	reader "deckhand/agent/internal/page"
	"deckhand/internal/say"
	"deckhand/internal/trim"
)

const (
	maxWait = 60 * time.Second
	// extractBytes is how much of a page one extract gives.
	extractBytes = maxOutput - 500
)

type verb struct {
	do func(*step, context.Context, action) error
	// passive is set if it sets nothing off in the page, and anywhere if it does not matter which page is open.
	passive, anywhere bool
}

var verbs map[string]verb

func init() {
	verbs = map[string]verb{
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
	s.saveCookies(brief, s.desk)
	s.close()
	if _, err := s.enter(ctx, s.desk, s.box); err != nil {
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

func (s *step) answerDialog(ctx context.Context, a action) error {
	d, accept := s.openDialog(), a.Do == "accept"
	if d == nil {
		return errors.New("no dialog is open; one that is drawn in the page has buttons to click")
	}
	if agent.Placeholder.MatchString(a.Text) {
		return errors.New("a password goes only into a password field")
	}
	if accept && !d.approved && weighty().MatchString(d.Message) {
		if done, err := s.approve(ctx, d.tab, say.BrowserAccept.With(s.writer.quoted(d.Message, 200)), 0); !done {
			return err
		}
	}
	post(s.conn, d.tab.session, page.HandleJavaScriptDialog, page.HandleJavaScriptDialogParams{Accept: accept, PromptText: cmp.Or(a.Text, d.DefaultPrompt)})
	if !s.await(ctx, patience, func() bool { return s.dialog != d }) {
		return errHung
	}
	return nil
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

func (s *step) screenshot(ctx context.Context, _ action) error {
	v, err := s.lookAtFront(ctx)
	if err != nil {
		return err
	}
	picture, err := s.photograph(ctx, v)
	if err != nil {
		return err
	}
	name := fmt.Sprintf("screenshots/%s.jpg", time.Now().UTC().Format("150405.000"))
	file, err := s.desk.Keep(path.Base(name), bytes.NewReader(picture), maxScreenshot)
	if err == nil {
		err = s.box.Write(ctx, s.desk.Path(name), bytes.NewReader(picture))
	}
	if err == nil {
		file.Name, file.Source = name, s.desk.Path(name)
		s.result.Saved = append(s.result.Saved, file)
		s.say("Saved %s.", name)
	}
	return err
}

func (s *step) extract(ctx context.Context, a action) error {
	v, err := s.lookAtFront(ctx)
	if err != nil {
		return err
	}
	var texts []string
	left := 3 * maxPageText // long addresses in links can make Markdown far larger than its page
	for i, w := range v.worlds {
		drawn, err := run[markup](ctx, w, "markup", maxPageText/(1+7*min(i, 1)))
		if err != nil {
			return err
		}
		address, err := url.Parse(s.redact(drawn.URL))
		if err != nil {
			address = new(url.URL)
		}
		read, err := reader.Read([]byte(s.redact(drawn.HTML)), address)
		if err != nil && i == 0 {
			return err
		}
		texts = append(texts, read.Whole)
		if left -= len(read.Whole); left <= 0 {
			break
		}
	}
	whole, t := agent.Lines(texts...), v.worlds[0].tab
	if a.Offset < 0 || int(a.Offset) > len(whole) {
		return fmt.Errorf("offset must be from 0 to %d", len(whole))
	}
	from := trim.RuneStart(whole, int(a.Offset))
	to := trim.RuneStart(whole, min(len(whole), from+max(extractBytes-len(agent.Lines(s.output...)), 0)))
	if s.quote(s.heading(t, v.Title) + "\n" + whole[from:to]); to < len(whole) {
		s.say("This is up to byte %d of %d. To read on, extract with offset %[1]d.", to, len(whole))
	}
	s.enough = !s.acted
	return s.keepPage(t.address(), v.Title, whole)
}

package browser

import (
	"cmp"
	"context"
	"errors"

	"github.com/chromedp/cdproto/page"

	"deckhand/agent"
	"deckhand/internal/say"
)

var errDialog = errors.New("a dialog is open; answer it with accept or dismiss first")

type dialog struct {
	tab *tab
	page.EventJavascriptDialogOpening
	// approved is set if it was opened by an action to which the person said yes.
	approved bool
}

func (w *window) openDialog() (d *dialog) {
	w.locked(func() { d = w.dialog })
	return d
}

// onDialog leaves to the model only the dialogs that offer a choice.
func (w *window) onDialog(t *tab, e page.EventJavascriptDialogOpening) {
	e.Message = bound(e.Message)
	switch {
	case e.Type == page.DialogTypeAlert:
		w.note("An alert said: " + e.Message)
		fallthrough
	case e.Type == page.DialogTypeBeforeunload:
		post(w.conn, t.session, page.HandleJavaScriptDialog, page.HandleJavaScriptDialogParams{Accept: true})
	case w.unattended || w.dialog != nil:
		post(w.conn, t.session, page.HandleJavaScriptDialog, page.HandleJavaScriptDialogParams{})
	default:
		w.dialog = &dialog{tab: t, EventJavascriptDialogOpening: e}
		w.raise(t)
		w.block()
	}
}

func (w *window) onDialogClosed(t *tab) {
	if w.dialog != nil && w.dialog.tab == t {
		w.dialog = nil
		w.unblocked, w.block = context.WithCancel(context.Background())
	}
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

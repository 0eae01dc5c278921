package browser

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/target"

	"deckhand/agent"
	"deckhand/agent/history"
)

const (
	maxTabs  = 8
	maxNotes = 10
)

// window is one agent's tabs in one Chromium.
type window struct {
	*chromium
	// unattended is set if there is no model to answer dialogs or use pop-ups.
	unattended bool
	// context is set if its tabs share no cookies or storage with any others.
	context cdp.BrowserContextID

	// These belong to the agent's goroutine.
	env        *agent.ToolEnv
	lastNumber int
	kept       keptPage
	lastPress  lastPress
	extracted  extraction
	// other is the agent's window in the other container, if it has been there.
	other *window
	// uploads holds the folders of the files that its pages have been given, which they may read at any time.
	uploads []string

	// chromium.mu guards these. The last of the tabs is the one in front.
	open      []*tab
	lastTab   int
	dialog    *dialog
	downloads []download
	// unblocked is cancelled when a dialog opens, since the page answers no call until that is closed.
	unblocked context.Context
	block     context.CancelFunc
	// notes tell the model what happened by itself since it last looked. They may hold a page's words, so they are untrusted.
	notes []string
	// handedBack is set if that is how the last takeover ended.
	handedBack bool
}

func (c *chromium) newWindow() *window {
	w := &window{chromium: c}
	w.unblocked, w.block = context.WithCancel(context.Background())
	return w
}

// windowFor returns an agent's window, and whether it is new. It closes when the agent finishes.
func (c *chromium) windowFor(env *agent.ToolEnv) (w *window, isNew bool) {
	name := env.AgentID()
	c.locked(func() {
		if w = c.windows[name]; w == nil {
			w, isNew = c.newWindow(), true
			c.windows[name] = w
		}
	})
	if isNew { // it reuses no number that the model has seen, so an old one cannot hit another element
		for _, result := range history.ResultsOf(toolName, env.Events()) {
			w.lastNumber = max(w.lastNumber, recordOf(result).LastNumber)
		}
	}
	if w.env != env {
		w.env = env
		env.OnClose(func(finished bool) {
			c.saveLogins(context.Background(), env)
			if finished {
				w.discard(name)
				w.other.discard(name)
			}
		})
	}
	return w, isNew
}

// discard does nothing to a nil window.
func (w *window) discard(name string) {
	if w != nil {
		w.locked(func() { delete(w.windows, name) })
		w.closeTabs()
		w.removeFiles(context.Background(), w.uploads...)
		w.uploads = nil
	}
}

// pairWith has a window take over from the agent's other one, whose numbers for elements and tabs it will not use again.
func (w *window) pairWith(other *window) {
	w.other, other.other, w.lastNumber = other, w, max(w.lastNumber, other.lastNumber)
	var lastTab int
	other.locked(func() { lastTab = other.lastTab })
	w.locked(func() { w.lastTab = max(w.lastTab, lastTab) })
}

// holderOf returns the agent's other window if only that has a tab, and otherwise this one.
func (w *window) holderOf(n number) *window {
	has := func(w *window) bool { return w != nil && w.alive() && w.withTab(n, func(*tab) {}) == nil }
	if !has(w) && has(w.other) {
		return w.other
	}
	return w
}

func (w *window) closeTabs() {
	w.locked(func() {
		for len(w.open) > 0 {
			w.open[0].closeLocked(errClosed)
		}
		for _, d := range w.downloads {
			w.abandonDownload(d.id)
		}
		w.downloads = nil
	})
}

// activeTab returns the tab in front, and opens one if there is none.
func (w *window) activeTab(ctx context.Context) (*tab, error) {
	if t := w.currentPage().tab; t != nil {
		return t, nil
	}
	return w.newTab(ctx)
}

func (w *window) newTab(ctx context.Context) (t *tab, err error) {
	if w.lockedBool(func() bool { return len(w.open) >= maxTabs }) {
		return nil, errors.New("too many tabs are open; close one first")
	}
	created, err := call(ctx, w.conn, target.CreateTarget, target.CreateTargetParams{URL: blankURL, BrowserContextID: w.context})
	if errors.Is(err, errHung) {
		w.close()
		return nil, errGone
	} else if err != nil {
		return nil, err
	}
	if !w.await(ctx, callTimeout, func() bool {
		if t = w.tabOf(created.TargetID); t != nil {
			w.addTab(t)
		}
		return t != nil
	}) {
		return nil, errGone
	}
	// A navigation that overtook the tab's set-up would go unreported.
	return t, do(ctx, t, page.GetFrameTree, cdp.Empty{})
}

func (w *window) addTab(t *tab) {
	w.lastTab++
	t.window, t.number = w, w.lastTab
	w.open = append(w.open, t)
}

func (w *window) activate(t *tab) {
	w.open = append(slices.DeleteFunc(w.open, func(other *tab) bool { return other == t }), t)
}

func (w *window) note(text string) {
	if len(w.notes) < maxNotes && !slices.Contains(w.notes, text) {
		w.notes = append(w.notes, text)
	}
}

func (w *window) withTab(n number, work func(*tab)) (err error) {
	w.locked(func() {
		if i := slices.IndexFunc(w.open, func(t *tab) bool { return t.number == int(n) }); i >= 0 {
			work(w.open[i])
		} else {
			err = fmt.Errorf("there is no tab %d; give tab, one of the numbers shown", n)
		}
	})
	return err
}

func (w *window) activeWorld(ctx context.Context) (*world, error) {
	t, err := w.activeTab(ctx)
	if err != nil {
		return nil, err
	}
	return t.topWorld(ctx)
}

package browser

import (
	"context"
	"errors"
	"slices"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/target"

	"deckhand/agent"
)

const (
	maxTabs  = 8
	maxNotes = 10
)

// window is one agent's tabs.
type window struct {
	*chromium
	// unattended is set if there is no model to answer dialogs or use pop-ups.
	unattended bool

	// These belong to the agent's goroutine.
	env        *agent.ToolEnv
	lastNumber int
	kept       keptPage

	// chromium.mu guards these. The last of the tabs is the one in front.
	open    []*tab
	lastTab int
	dialog  *dialog
	// unblocked ends when a dialog opens, since a page answers no call from then on.
	unblocked context.Context
	block     context.CancelFunc
	// notes tell of what happened by itself since the model last looked. They hold pages' words.
	notes []string
}

func (c *chromium) newWindow() *window {
	w := &window{chromium: c}
	w.unblocked, w.block = context.WithCancel(context.Background())
	return w
}

// windowFor returns an agent's window, and whether it is new. It closes when the agent finishes.
func (c *chromium) windowFor(env *agent.ToolEnv) (w *window, fresh bool) {
	name := env.AgentID()
	c.locked(func() {
		if w = c.windows[name]; w == nil {
			w, fresh = c.newWindow(), true
			c.windows[name] = w
		}
	})
	if w.env != env {
		w.env = env
		env.OnClose(func(finished bool) {
			c.saveCookies(context.Background(), env)
			if finished {
				c.locked(func() { delete(c.windows, name) })
				w.closeTabs()
			}
		})
	}
	return w, fresh
}

func (w *window) closeTabs() {
	w.locked(func() {
		for len(w.open) > 0 {
			w.open[0].discard(errClosed)
		}
		for id, d := range w.downloads {
			if d.window == w {
				w.abandonDownload(id)
			}
		}
	})
}

// front returns the tab in front, which is a new one if there was none.
func (w *window) front(ctx context.Context) (t *tab, err error) {
	if w.locked(func() { t = w.frontLocked() }); t != nil {
		return t, nil
	}
	return w.newTab(ctx)
}

func (w *window) frontLocked() *tab {
	if len(w.open) == 0 {
		return nil
	}
	return w.open[len(w.open)-1]
}

func (w *window) newTab(ctx context.Context) (t *tab, err error) {
	if w.is(func() bool { return len(w.open) >= maxTabs }) {
		return nil, errors.New("too many tabs are open; close one first")
	}
	created, err := call(ctx, w.conn, target.CreateTarget, target.CreateTargetParams{URL: blank})
	if errors.Is(err, errHung) {
		w.close()
		return nil, errGone
	} else if err != nil {
		return nil, err
	}
	if !w.await(ctx, patience, func() bool {
		if t = w.tabOf(created.TargetID); t != nil {
			w.adopt(t)
		}
		return t != nil
	}) {
		return nil, errGone
	}
	// A navigation that overtook the tab's set-up would go unreported.
	return t, do(ctx, t, page.GetFrameTree, cdp.Empty{})
}

func (w *window) adopt(t *tab) {
	w.lastTab++
	t.window, t.number = w, w.lastTab
	w.open = append(w.open, t)
}

func (w *window) raise(t *tab) {
	w.open = append(slices.DeleteFunc(w.open, func(other *tab) bool { return other == t }), t)
}

func (w *window) note(text string) {
	if len(w.notes) < maxNotes && !slices.Contains(w.notes, text) {
		w.notes = append(w.notes, text)
	}
}

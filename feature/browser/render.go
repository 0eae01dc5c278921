package browser

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"strings"
	"time"

	"deckhand/agent"
	"deckhand/sandbox"
	"deckhand/store"
)

// A page with less than sparseText characters is given sparseWait to draw more, as one behind a spinner will.
const (
	sparseText = 200
	sparseWait = 2 * time.Second
)

var errOwnHost = errors.New("for the browser, localhost is the sandbox and not that site")

type markup struct{ URL, HTML string }

// Render returns a page as its scripts have drawn it, in UTF-8. In found it sets only URL, which is
// where the page ended up, and Own. It uses a tab of its own, which has the person's cookies.
func (b *Browser) Render(ctx context.Context, env *agent.ToolEnv, address string) (found store.Page, html []byte, err error) {
	if u, err := url.Parse(address); err == nil && ownHost().MatchString(u.Hostname()) {
		return found, nil, errOwnHost
	}
	var drawn markup
	err = env.Sandbox.Use(ctx, func(box *sandbox.Box) error {
		c, err := b.chromium(ctx, box)
		if err != nil {
			return err
		}
		w := c.newWindow()
		w.unattended = true
		defer w.closeTabs()
		refusals := box.WatchRefusals()
		if drawn, err = w.render(ctx, address); err != nil && len(refusals()) > 0 {
			err = fmt.Errorf("%w. %s", err, strings.Join(refusals(), " "))
		}
		found = store.Page{URL: env.Secrets.Redact(drawn.URL), Own: c.modelCouldHaveWritten(drawn.URL)}
		return err
	})
	return found, []byte(env.Secrets.Redact(drawn.HTML)), err
}

func (w *window) render(ctx context.Context, address string) (markup, error) {
	t, err := w.newTab(ctx)
	if err != nil {
		return markup{}, err
	}
	if download, err := t.navigate(ctx, address); err != nil {
		return markup{}, err
	} else if download {
		return markup{}, errors.New("that address is a file, not a page")
	}
	var top *world
	for began := time.Now(); ; {
		w.waitUntilReady(ctx)
		v, err := w.readView(ctx, t) // this also opens closed shadow roots to the scripts
		if err != nil {
			return markup{}, err
		}
		top = v.worlds[0]
		if text, _ := run[string](ctx, top, "wholeText", sparseText); len(text) >= sparseText || time.Since(began) > sparseWait {
			break
		}
	}
	if w.lockedBool(func() bool { return t.status >= 400 }) {
		return markup{}, errors.New("the site answered the browser with an error page")
	}
	return run[markup](ctx, top, "markup", maxPageText)
}

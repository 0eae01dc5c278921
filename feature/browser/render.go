package browser

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/chromedp/cdproto/target"

	"deckhand/agent"
	"deckhand/feature/guard"
	"deckhand/store"
)

// A page with less than sparseText characters is given sparseWait to draw more, as one behind a spinner will.
const (
	sparseText = 200
	sparseWait = 2 * time.Second
)

var errOwnHost = errors.New("for the browser, localhost is the sandbox and not that site")

type markup struct {
	URL, HTML string
	// GridRedrawn is set if a grid has only the rows that were in view, since it was not gathered as it now is.
	GridRedrawn bool
}

// Render returns a page as its scripts have drawn it, in UTF-8. In found it sets only URL, which is
// where the page ended up, and Own. The page gets none of the person's cookies, and leaves none.
func (b *Browser) Render(ctx context.Context, env *agent.ToolEnv, address string) (found store.Page, html []byte, err error) {
	u, err := guard.Parse(address)
	if err != nil {
		return found, nil, err
	} else if ownHost().MatchString(u.Hostname()) {
		return found, nil, errOwnHost
	}
	c, err := b.chromiumIn(ctx, env, placeFor(env, u))
	if err != nil {
		return found, nil, err
	}
	fresh, err := call(ctx, c, target.CreateBrowserContext, target.CreateBrowserContextParams{})
	if err != nil {
		return found, nil, err
	}
	defer sendAsync(c.conn, "", target.DisposeBrowserContext, target.DisposeBrowserContextParams(fresh))
	w := c.newWindow()
	w.unattended, w.context = true, fresh.BrowserContextID
	defer w.closeTabs()
	refusals := c.box.Network.WatchRefusals()
	drawn, err := w.render(ctx, u.String())
	if err != nil && len(refusals()) > 0 {
		err = fmt.Errorf("%w. %s", err, strings.Join(refusals(), " "))
	}
	found = store.Page{URL: env.Secrets.Redact(drawn.URL), Own: c.modelCouldHaveWritten(env, drawn.URL)}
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
		v, err := w.readView(ctx, t, false) // this also opens closed shadow roots to the scripts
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

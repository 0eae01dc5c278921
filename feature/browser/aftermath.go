package browser

import (
	"context"
	_ "embed"
	"fmt"
	"time"

	"github.com/chromedp/cdproto/runtime"
)

//go:embed standalone/timers.js
var timersScript string

const (
	// aftermathLimit is how long after an action a page's timers are waited for, and its new requests are put down to it.
	aftermathLimit = 6 * time.Second
	// toastLife is the shortest timer that, once a page has shown new words, is taken to be the one that removes them.
	toastLife = 3 * time.Second
	// fileDelay is how long Chromium may take to report a download that a page has begun.
	fileDelay = 250 * time.Millisecond
)

// change is what a page has done since an action began: whether it offers more controls, says more or has more of them disabled or busy, and the words that have gone again.
type change struct {
	Offers, Says, Works bool
	Gone                []string
}

// withAftermath does an input, and waits for the timers and requests that it sets off, so that a file which they bring is reported by the same step.
// The wait ends if the input leads to a page, a dialog or more to choose from.
func (w *world) withAftermath(ctx context.Context, input func() error) error {
	t, window := w.tab, w.tab.window
	page, isLongPoll := window.currentPage(), map[string]bool{}
	var pageWorld string
	var downloads int
	window.locked(func() {
		pageWorld, downloads = t.pageWorlds[w.frame], len(window.downloads)
		for _, r := range t.requests {
			isLongPoll[r.address] = true
		}
	})
	_, _ = run[any](ctx, w, "noteOutset") // if the page cannot answer, the input says so
	timers := t.watchTimers(ctx, pageWorld)
	defer timers.stop()
	began := time.Now()
	if err := input(); err != nil {
		return err
	}
	// What is sent over a socket has no reply that could be told from other news, so it counts for as long as the page looks at work.
	since := change{Works: true}
	awaitsReply := func() bool {
		if since.Works && t.lastSocketSend.After(began) && time.Since(began) < aftermathLimit {
			return true
		}
		for _, r := range t.requests {
			if r.began.After(began) && r.began.Sub(began) < aftermathLimit && !isLongPoll[r.address] {
				return true
			}
		}
		return false
	}
	hasLeft := func() bool { return window.dialog != nil || t.awaitingDocument }
	hasFile := func() bool { return len(window.downloads) > downloads }
	longest := aftermathLimit
	for lastPending := (time.Time{}); time.Since(began) < downloadWait && window.currentPage() == page; {
		// The page is asked first, since its answer comes after the news of its requests.
		if time.Since(began) < aftermathLimit && timers.anyUnder(ctx, longest) || window.lockedBool(awaitsReply) {
			lastPending = time.Now()
		}
		if time.Since(lastPending) > fileDelay || window.await(ctx, domQuiet, hasLeft) {
			break
		}
		var err error
		since, err = run[change](ctx, w, "sinceOutset")
		if w.keepMessages(since.Gone); err != nil || since.Offers || window.lockedBool(hasFile) {
			break
		} else if since.Says {
			longest = toastLife
		}
	}
	return nil
}

// timerWatch refers to the value of standalone/timers.js. One that could not be set up sees no timers.
type timerWatch struct {
	tab    *tab
	object runtime.RemoteObjectID
}

func (t *tab) watchTimers(ctx context.Context, pageWorld string) timerWatch {
	value, err := runScript(ctx, t, runtime.Evaluate, runtime.EvaluateParams{Expression: timersScript, UniqueContextID: pageWorld, ObjectGroup: objectGroup, Silent: new(true)})
	if err != nil {
		return timerWatch{tab: t}
	}
	return timerWatch{t, value.ObjectID}
}

func (w timerWatch) anyUnder(ctx context.Context, longest time.Duration) bool {
	value, err := runScript(ctx, w.tab, runtime.CallFunctionOn, w.calling(fmt.Sprintf("anyUnder(%d)", longest.Milliseconds())))
	return err == nil && formatValue(value) == "true"
}

func (w timerWatch) stop() {
	sendAsync(w.tab.chromium.conn, w.tab.session, runtime.CallFunctionOn, w.calling("stop()"))
}

func (w timerWatch) calling(method string) runtime.CallFunctionOnParams {
	return runtime.CallFunctionOnParams{ObjectID: w.object, FunctionDeclaration: "function() { return this." + method + " }", Silent: new(true)}
}

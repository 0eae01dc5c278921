package browser

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"time"

	"deckhand/agent/history"
	"deckhand/feature/internal/page"
	"deckhand/internal/trim"
)

const (
	// extractBytes is how much of a page one extract gives.
	extractBytes = maxOutput - 500
	// gridLimit is how long a document's grids are scrolled through, and turnLimit how long the next page may take to show.
	gridLimit, turnLimit = 45 * time.Second, 5 * time.Second
	// pagingLimit leaves a step the time to report the pages that it has read.
	pagingLimit = 3 * time.Minute
)

// extraction is the latest extract's whole text. An offset reads on in it, so that no page is turned or scrolled through twice.
type extraction struct {
	page  pageID
	title string
	text  string
}

// extractor gives the model whole pages as Markdown.
type extractor struct {
	observer
	hands hands
	// isPaging is set while the rows that a grid lacks may be on the pages that are being read.
	isPaging bool
}

func (x extractor) extract(ctx context.Context, a action) (err error) {
	read := x.window.extracted
	switch {
	case a.Pages > 1:
		read, err = x.readPages(ctx, a)
	case a.Offset == 0 || read.page != x.window.currentPage():
		read, err = x.readPage(ctx)
	}
	if read.page.tab == nil || a.Pages <= 1 && err != nil {
		return err
	}
	x.window.extracted = read
	whole := read.text
	if a.Offset < 0 || int(a.Offset) > len(whole) {
		return fmt.Errorf("offset must be from 0 to %d", len(whole))
	}
	from := trim.RuneStart(whole, int(a.Offset))
	to := trim.RuneStart(whole, min(len(whole), from+max(extractBytes-len(history.Lines(x.out.pageLines...)), 0)))
	if end := strings.LastIndexByte(whole[from:to], '\n'); to < len(whole) && end > extractBytes/2 {
		to = from + end + 1 // so that no row is cut in two
	}
	if x.out.quote(x.heading(read.page.tab, read.title) + "\n" + whole[from:to]); to < len(whole) {
		x.out.say("This is up to byte %d of %d.", to, len(whole))
		x.out.advise("To read on, extract with offset %d.", to)
		if from == 0 && len(whole) > 2*extractBytes {
			x.saveText(ctx, whole)
		}
	}
	x.out.replacesView = !x.out.acted && err == nil
	return cmp.Or(err, x.keepPage(read.page.tab.address(), read.title, whole))
}

// saveText spares the model reading and retyping what is better counted by code.
func (x extractor) saveText(ctx context.Context, text string) {
	if name, err := x.camera.save(ctx, "extracts/%s.md", []byte(text)); err == nil {
		x.out.say("All of it is in %s.", name)
		x.out.advise("You can pass that file on.")
	}
}

func (x extractor) readPage(ctx context.Context) (extraction, error) {
	v, err := x.window.activeView(ctx)
	if err != nil {
		return extraction{}, err
	}
	if !x.isPaging && v.Pictured >= largeDrawing && slices.ContainsFunc(v.elements, func(e *element) bool { return e.Kind == "canvas" }) {
		x.out.say("What is only drawn on a canvas is missing here.")
		x.out.advise("Look at the canvas, or find an export.")
	}
	var texts []string
	left := 3 * maxPageText // long addresses in links can make Markdown far larger than its page
	for i, w := range v.worlds {
		text, err := x.markdown(ctx, w, i > 0)
		if err != nil {
			return extraction{}, err
		}
		texts = append(texts, text)
		if left -= len(text); left <= 0 {
			break
		}
	}
	return extraction{x.window.currentPage(), v.Title, history.Lines(texts...)}, nil
}

func (x extractor) markdown(ctx context.Context, w *world, isFrame bool) (string, error) {
	limit := maxPageText
	if isFrame {
		limit /= 8
	}
	grids, drawn, err := markupWithGrids(ctx, w, limit)
	if err != nil {
		return "", err
	}
	if drawn.GridRedrawn {
		x.out.say("A grid kept changing while it was read, so some of its rows may be missing here.")
	}
	for _, grid := range grids {
		if x.isPaging {
			grid.ClaimedRows, grid.Scrolled = 0, false
		}
		if remark := grid.remark(); remark != "" && len(x.out.ownLines) < 40 && !slices.Contains(x.out.ownLines, remark) {
			x.out.say("%s", remark)
		}
		if grid.Rows < grid.ClaimedRows || grid.Cut {
			x.out.advise("For the grid's other rows, look for its pager, a filter or an export.")
		}
	}
	address, err := url.Parse(x.out.format.redact(drawn.URL))
	if err != nil {
		address = new(url.URL)
	}
	read, err := page.Read([]byte(x.out.format.redact(drawn.HTML)), address)
	if isFrame {
		err = nil
	}
	return read.Whole, err
}

// markupWithGrids begins again if the page redraws a grid meanwhile, as an app does when its data arrives.
func markupWithGrids(ctx context.Context, w *world, limit int) (grids []gridReport, drawn markup, err error) {
	const tries = 3
	patient, cancel := withTimeLimit(ctx, gridLimit+callTimeout, errHung)
	defer cancel()
	deadline := time.Now().Add(gridLimit)
	for range tries {
		if grids, err = run[[]gridReport](patient, w, "gatherGrids", time.Until(deadline).Milliseconds()); err == nil {
			drawn, err = run[markup](ctx, w, "markup", limit)
		}
		if err != nil || !drawn.GridRedrawn || time.Now().After(deadline) {
			break
		}
	}
	return grids, drawn, err
}

// gridReport is how much of a grid was found, beside how much it declares. Cut is set if it was not scrolled to its end.
type gridReport struct {
	Rows, ClaimedRows, Columns, ClaimedColumns int
	Scrolled, Cut                              bool
}

func (g gridReport) remark() string {
	switch {
	case g.Rows < g.ClaimedRows:
		return fmt.Sprintf("A grid has %d rows, and %d of them are missing here.", g.ClaimedRows, g.ClaimedRows-g.Rows)
	case g.Cut:
		return fmt.Sprintf("A grid has more rows than the first %d, which are here.", g.Rows)
	case g.Columns < g.ClaimedColumns:
		return fmt.Sprintf("A grid has %d columns, and %d of them are hidden or missing here.", g.ClaimedColumns, g.ClaimedColumns-g.Columns)
	case g.Scrolled:
		return fmt.Sprintf("A grid was scrolled to its end: %d rows, with any heading.", g.Rows)
	}
	return ""
}

// errLastPage is no failure: there were fewer pages than the model allowed for.
var errLastPage = errors.New("there is no further page")

// readPages reads a page and those after it. With an error it still returns what it has read, unless it has turned no page.
func (x extractor) readPages(ctx context.Context, a action) (extraction, error) {
	x.isPaging = true
	last, err := x.readPage(ctx)
	if err != nil {
		return extraction{}, err
	}
	texts, began, size := []string{"(Page 1)\n" + last.text}, time.Now(), len(last.text)
	site := hostAt(last.page.tab.address())
	err = x.hands.repeat(int(a.Pages)-1, func(h hands) error {
		if time.Since(began) > pagingLimit || size > maxPageText {
			return errors.New("that is as much as one step reads; extract again from here")
		}
		address := last.page.tab.address()
		if err := x.turnPage(ctx, h, &a, len(texts) == 1); err != nil {
			return err
		}
		if t := x.window.currentPage().tab; t == nil || hostAt(t.address()) != site {
			return errors.New("that led to another site")
		}
		next, err := x.readPage(ctx)
		if err == nil && next.page.tab.address() != address { // a quote is checked against the page that has it
			err = x.keepPage(address, last.title, last.text)
		}
		if err != nil {
			return err
		}
		texts, size = append(texts, fmt.Sprintf("(Page %d)\n%s", len(texts)+1, newIn(next.text, last.text))), size+len(next.text)
		last = next
		return nil
	})
	if errors.Is(err, errLastPage) {
		x.out.say("There is no page after page %d.", len(texts))
	} else if err != nil && len(texts) == 1 {
		return extraction{}, err
	} else if err == nil {
		x.out.say("There may be more pages. The last that was read is open.")
	}
	x.out.say("Pages read: %d. What a page repeats of the one before, at its start and end, is left out.", len(texts))
	if last.text = strings.Join(texts, "\n\n"); errors.Is(err, errLastPage) {
		err = nil
	}
	return last, err
}

// turnPage clicks the pager, and waits for the page to change. A new page has new elements, so after the first it goes by the pager's words.
func (x extractor) turnPage(ctx context.Context, h hands, a *action, isFirst bool) error {
	before, _, err := x.shown(ctx)
	if err == nil {
		err = h.egress.checkChoice(ctx, *a)
	}
	if err != nil {
		return err
	}
	var pager spot
	if a.Text == "" {
		if pager, err = h.aimer.aim(ctx, a.Element, "", nil); err == nil {
			a.Element, a.Text = 0, pager.Name
		}
	} else {
		var found match
		found, err = h.aimer.search(ctx, a.Element, a.Text) // of a pager above and below the list, either will do
		if errors.Is(err, errDisabled) || !isFirst && (errors.Is(err, errNoText) || err == nil && !found.Exact) {
			return errLastPage
		} else if err == nil {
			pager, err = h.aimer.atMatch(ctx, found)
		}
		if a.Element = 0; err == nil && !found.Exact {
			a.Text = pager.Name
		}
	}
	if err == nil {
		err = h.clickAt(ctx, pager, action{Do: "click"})
	}
	if err != nil {
		return err
	}
	x.window.waitUntilReady(ctx)
	for deadline := time.Now().Add(turnLimit); ; {
		now, isBusy, err := x.shown(ctx)
		switch isLate := time.Now().After(deadline) || !x.window.pause(ctx, 50*time.Millisecond); {
		case err != nil || now != before && (!isBusy || isLate):
			return err
		case isLate && isBusy:
			return errors.New("the next page is still loading")
		case isLate:
			return errLastPage
		}
	}
}

// shown is the page's text, and whether more is on its way.
func (x extractor) shown(ctx context.Context) (text string, isBusy bool, err error) {
	v, err := x.window.activeView(ctx)
	if err != nil {
		return "", false, err
	}
	text, err = v.wholeText(ctx)
	t := v.worlds[0].tab
	return text, v.Busy || x.window.lockedBool(func() bool { return t.awaitsReplySince(time.Now().Add(-turnLimit - requestLimit - time.Second)) }), err
}

// newIn drops the paragraphs with which a page begins and ends as the one before did. Of a list that has only grown, it keeps the new part.
func newIn(text, before string) string {
	now, old := strings.Split(text, "\n\n"), strings.Split(before, "\n\n")
	for len(now) > 0 && len(old) > 0 && now[0] == old[0] {
		now, old = now[1:], old[1:]
	}
	for len(now) > 0 && len(old) > 0 && now[len(now)-1] == old[len(old)-1] {
		now, old = now[:len(now)-1], old[:len(old)-1]
	}
	if len(now) > 0 && len(old) > 0 {
		now[0] = strings.TrimPrefix(now[0], old[0]+"\n")
	}
	return strings.Join(now, "\n\n")
}

package browser

import (
	"context"
	"errors"
	"fmt"
	"math"
	"strings"
)

var (
	errNoText   = errors.New("the page does not have that text")
	errDisabled = errors.New("what has that text is disabled")
)

// spot is a point of the tab, and the element that a press there would hit.
type spot struct {
	*element
	at point
}

// aimer finds where the mouse must go. What has no number is checked with egress here, by the frame that it turns out to be in.
type aimer struct {
	window *window
	finder finder
	egress egress
}

// aim takes an element, a text or a point. With an element, the text is looked for in it and the point is measured from its corner.
func (m aimer) aim(ctx context.Context, n number, text string, at *point) (spot, error) {
	switch {
	case at != nil:
		return m.atPoint(ctx, n, point{math.Round(at.X), math.Round(at.Y)})
	case strings.TrimSpace(text) != "":
		found, err := m.search(ctx, n, text)
		if err == nil && found.Count > 1 {
			err = fmt.Errorf("%d places have that text; give a number, more of the text, or also the element that it is in", found.Count)
		}
		if err != nil {
			return spot{}, err
		}
		return m.atMatch(ctx, found)
	case n == 0:
		return spot{}, errors.New("nothing was named; give element, text, or a point of the screenshot")
	}
	e, middle, err := m.finder.locate(ctx, n)
	return spot{e, middle}, err
}

func (m aimer) atPoint(ctx context.Context, n number, at point) (spot, error) {
	if n != 0 {
		e, _, err := m.finder.locate(ctx, n)
		if err != nil {
			return spot{}, err
		}
		within, err := m.finder.runOn(ctx, n, e, "aimWithin", at)
		if err == nil {
			at, err = m.finder.inTab(ctx, n, e.world, within.At)
		}
		if err != nil {
			return spot{}, err
		}
	}
	if at.X < 0 || at.Y < 0 || at.X >= width || at.Y >= height {
		return spot{}, fmt.Errorf("that point is outside the view, which is %d by %d pixels", width, height)
	}
	found, err := m.hit(ctx, at)
	if err == nil { // a point says more than a choice among elements does, so this counts it a second time
		err = m.egress.checkFrame(ctx, found.world, false)
	}
	return found, err
}

// hit asks the innermost document at a point what lies there.
func (m aimer) hit(ctx context.Context, at point) (spot, error) {
	top, err := m.window.activeWorld(ctx)
	if err != nil {
		return spot{}, err
	}
	under := elementReply{At: at}
	w, err := top.innermost(ctx, func(w *world) (_ int, err error) {
		under, err = run[elementReply](ctx, w, "hitAt", under.At)
		return under.Frame, err
	})
	if err == nil && under.Hit == nil {
		err = errors.New("there is nothing at that point")
	}
	if err != nil {
		return spot{}, err
	}
	return spot{&element{viewPart: *under.Hit, world: w}, at}, nil
}

// match is a document's best place for some words. Count is how many are as good, and Exact is set if the words are all of its label.
type match struct {
	Rank, Count     int
	Exact, Disabled bool
	world           *world
}

// scope returns the documents to search, and the element to search within, if there is one.
func (m aimer) scope(ctx context.Context, n number) (worlds []*world, id int, err error) {
	if n == 0 {
		v, err := m.window.activeView(ctx)
		if err != nil {
			return nil, 0, err
		}
		return v.worlds, 0, nil
	}
	e, err := m.finder.find(ctx, n)
	if err != nil {
		return nil, 0, err
	} else if e.Kind != frameKind {
		return []*world{e.world}, e.ID, nil
	}
	inner, err := e.world.inside(ctx, e.ID)
	return []*world{inner}, 0, err
}

// search looks for words in the page and its frames in view. The page sees nothing of it.
func (m aimer) search(ctx context.Context, n number, text string) (best match, err error) {
	worlds, id, err := m.scope(ctx, n)
	if err != nil {
		return best, err
	}
	for _, w := range worlds {
		found, err := run[match](ctx, w, "findWords", text, id)
		if found.world = w; err != nil {
			return best, err
		} else if found.Rank > best.Rank {
			best = found
		} else if found.Rank == best.Rank {
			best.Count += found.Count
		}
	}
	switch {
	case best.Rank == 0 && n != 0:
		return best, fmt.Errorf("element %d does not have that text", n)
	case best.Rank == 0:
		return best, errNoText
	case best.Disabled:
		return best, errDisabled
	}
	return best, nil
}

func (m aimer) atMatch(ctx context.Context, found match) (spot, error) {
	if err := m.checkIfFramed(ctx, found.world); err != nil {
		return spot{}, err
	}
	aimed, err := m.finder.runOn(ctx, 0, &element{world: found.world}, "aimAtWords")
	if err == nil {
		aimed.At, err = m.finder.inTab(ctx, 0, found.world, aimed.At)
	}
	if err != nil {
		return spot{}, err
	}
	return m.hit(ctx, aimed.At)
}

// checkIfFramed counts a choice for a frame's site. The tab's own has been counted before the action began.
func (m aimer) checkIfFramed(ctx context.Context, w *world) error {
	if w.host == nil {
		return nil
	}
	return m.egress.checkFrame(ctx, w, false)
}

// selectText selects words in a field, an editor or plain text.
func (h hands) selectText(ctx context.Context, a action) error {
	if strings.TrimSpace(a.Text) == "" {
		return errors.New("no words were named; give text, the words to select")
	}
	worlds, id, err := h.aimer.scope(ctx, a.Element)
	if err != nil {
		return err
	}
	for _, w := range worlds {
		has, err := run[bool](ctx, w, "hasWords", id, a.Text)
		if err == nil && has { // a selection has two ends, so it counts a second time
			err = h.egress.checkFrame(ctx, w, false)
		}
		if err != nil {
			return err
		} else if !has {
			continue
		}
		selected, err := run[match](ctx, w, "selectWords", id, a.Text)
		if selected.Count > 1 {
			h.out.say("That text is there %d times, and the first is selected.", selected.Count)
		}
		return err
	}
	return errNoText
}

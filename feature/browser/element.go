package browser

import (
	"context"
	"errors"
	"fmt"
	"strings"
)

// finder turns the model's numbers into elements, and checks that they are still what it was shown.
type finder struct {
	window *window
	format *formatter
}

// elementReply is what a function of scripts/act.js returns. Problem is empty if it succeeded.
type elementReply struct {
	Problem string
	Cover   *viewPart
	Options []string

	Name string
	At   point
	// Done is set if a field has been filled without typing, and OneLine if it takes no line breaks.
	Done, OneLine bool
	// Controls are what an action would set off. If Frame is set, it is the one to ask.
	Controls []viewPart
	Frame    int
	// Hit is what lies at a point, and Dropped is set if choosing an option took it out of the selection.
	Hit     *viewPart
	Dropped bool
}

// runOn calls a function of scripts/act.js on an element, and turns any problem into an error.
func (f finder) runOn(ctx context.Context, n number, e *element, function string, arguments ...any) (elementReply, error) {
	v, err := run[elementReply](ctx, e.world, function, append([]any{e.ID}, arguments...)...)
	what := fmt.Sprintf("element %d %.120s", n, v.Problem)
	if n == 0 { // it was found by its words
		what = fmt.Sprintf("that text %.120s", v.Problem)
	}
	switch {
	case isProtocolError(err) && n != 0:
		return v, noSuchElement(n)
	case err != nil || v.Problem == "":
		return v, err
	case v.Cover != nil:
		return v, &pageError{what + " something else", fmt.Sprintf("%.20s %s", v.Cover.Kind, f.format.quoted(v.Cover.Name, 200))}
	case v.Options != nil:
		return v, &pageError{what, "it has " + f.format.quoted(strings.Join(v.Options, " | "), 2000)}
	}
	return v, errors.New(what)
}

func noSuchElement(n number) error {
	return fmt.Errorf("there is no element %d on this page now; use a number from this view", n)
}

// find returns an element only if its label is unchanged, since some lists reuse an element for another row.
func (f finder) find(ctx context.Context, n number) (*element, error) {
	if n == 0 {
		return nil, errors.New("no element was named; give element, the number shown before it")
	}
	t, err := f.window.activeTab(ctx)
	if err != nil {
		return nil, err
	}
	e := t.elementNumbered(int(n))
	if e == nil {
		return nil, noSuchElement(n)
	}
	now, err := f.runOn(ctx, n, e, "inspect")
	if err == nil && now.Name != e.Name && e.Kind != "scrollable" && e.Kind != frameKind {
		err = &pageError{fmt.Sprintf("element %d has changed", n), fmt.Sprintf("it was %s and is now %s", f.format.quoted(e.Name, 100), f.format.quoted(now.Name, 100))}
	}
	return e, err
}

// locate finds an element and the point of the tab at which a click reaches it, scrolling to it if need be.
func (f finder) locate(ctx context.Context, n number) (*element, point, error) {
	e, err := f.find(ctx, n)
	if err != nil {
		return nil, point{}, err
	}
	at, err := f.pointOn(ctx, n, e)
	if err != nil && !errors.Is(err, errHung) {
		if _, err = run[any](ctx, e.world, "reveal", e.ID); err == nil {
			at, err = f.pointOn(ctx, n, e)
		}
	}
	return e, at, err
}

func (f finder) pointOn(ctx context.Context, n number, e *element) (point, error) {
	v, err := f.runOn(ctx, n, e, "aim")
	if err != nil {
		return point{}, err
	}
	return f.inTab(ctx, n, e.world, v.At)
}

// inTab takes a point of a document out through the frames around it, none of which may be covered there.
func (f finder) inTab(ctx context.Context, n number, w *world, at point) (_ point, err error) {
	v := elementReply{At: at}
	for depth, host := 0, w.host; err == nil && host != nil && depth < maxFrameDepth; depth, host = depth+1, host.world.host {
		v, err = f.runOn(ctx, n, host, "aimThrough", v.At)
	}
	return v.At, err
}

// elementNumbered finds the element that has a number, among the documents that a tab holds now.
func (t *tab) elementNumbered(number int) (found *element) {
	t.chromium.locked(func() {
		for _, w := range t.frames {
			if w == nil {
				continue
			}
			for _, e := range w.listed {
				if e.number == number {
					found = e
				}
			}
		}
	})
	return found
}

package browser

import (
	"context"
	"errors"
	"fmt"
	"strings"
)

// verdict is what the scripts say of an attempt on an element.
type verdict struct {
	Problem string
	Cover   *part
	Options []string

	Name string
	At   point
	// Done is set if a field has been filled without typing, and OneLine if it takes no line breaks.
	Done, OneLine bool
}

// attempt runs one of the scripts' functions on an element, and makes an error of any problem.
func (s *step) attempt(ctx context.Context, n number, e *element, function string, arguments ...any) (verdict, error) {
	v, err := run[verdict](ctx, e.world, function, append([]any{e.ID}, arguments...)...)
	what := fmt.Sprintf("element %d %.120s", n, v.Problem)
	switch {
	case refused(err):
		return v, stale(n)
	case err != nil || v.Problem == "":
		return v, err
	case v.Cover != nil:
		return v, &pageError{what + " something else", fmt.Sprintf("%.20s %s", v.Cover.Kind, s.writer.quoted(v.Cover.Name, 200))}
	case v.Options != nil:
		return v, &pageError{what, "it has " + s.writer.quoted(strings.Join(v.Options, " | "), 2000)}
	}
	return v, errors.New(what)
}

func stale(n number) error {
	return fmt.Errorf("there is no element %d on this page now; use a number from below", n)
}

// find returns an element if it is still what the model was shown. Lists reuse their elements for other rows.
func (s *step) find(ctx context.Context, n number) (*element, error) {
	if n == 0 {
		return nil, errors.New("give element, the number shown before it")
	}
	t, err := s.front(ctx)
	if err != nil {
		return nil, err
	}
	e := t.numbered(int(n))
	if e == nil {
		return nil, stale(n)
	}
	now, err := s.attempt(ctx, n, e, "inspect")
	if err == nil && now.Name != e.Name && e.Kind != "scrollable" && e.Kind != frameKind {
		err = &pageError{fmt.Sprintf("element %d has changed", n), fmt.Sprintf("it was %s and is now %s", s.writer.quoted(e.Name, 100), s.writer.quoted(now.Name, 100))}
	}
	return e, err
}

// aim finds an element, and the point of the tab at which a click reaches it.
func (s *step) aim(ctx context.Context, n number) (*element, point, error) {
	e, err := s.find(ctx, n)
	if err != nil {
		return nil, point{}, err
	}
	at, err := s.pointOn(ctx, n, e)
	if err != nil && !errors.Is(err, errHung) {
		if _, err = run[any](ctx, e.world, "reveal", e.ID); err == nil {
			at, err = s.pointOn(ctx, n, e)
		}
	}
	return e, at, err
}

func (s *step) pointOn(ctx context.Context, n number, e *element) (point, error) {
	v, err := s.attempt(ctx, n, e, "aim")
	for depth, host := 0, e.world.host; err == nil && host != nil && depth < maxFrameDepth; depth, host = depth+1, host.world.host {
		v, err = s.attempt(ctx, n, host, "aimThrough", v.At)
	}
	return v.At, err
}

// numbered finds the element that has a number, among the documents that a tab holds now.
func (t *tab) numbered(number int) (found *element) {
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

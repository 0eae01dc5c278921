package browser

import (
	"context"
	"errors"
	"net/url"

	"deckhand/feature/guard"
)

var errTooDeep = errors.New("that is too deep in frames")

// siteAt returns nil for anything but an http or https address.
func siteAt(address string) *url.URL {
	if parsed, err := guard.Parse(address); err == nil && webScheme().MatchString(address) {
		return parsed
	}
	return nil
}

// site is who gets what a document is given: its origin or, if a frame's attributes have hidden that, where it was loaded from.
// It is nil if the document has neither.
func (w *world) site(ctx context.Context) (*url.URL, error) {
	candidates, err := run[[]string](ctx, w, "whereabouts")
	for _, address := range candidates {
		if site := siteAt(address); site != nil {
			return site, nil
		}
	}
	return nil, err
}

// focusedFrame returns the innermost document, from this one down, that has the focus.
func (w *world) focusedFrame(ctx context.Context) (*world, error) {
	for range maxFrameDepth + 1 {
		frame, err := run[int](ctx, w, "frameInFocus")
		if err != nil || frame == 0 {
			return w, err
		}
		if w, err = w.inside(ctx, frame); err != nil {
			return nil, err
		}
	}
	return nil, errTooDeep
}

// frameAt returns the innermost document at a point of the tab.
func (t *tab) frameAt(ctx context.Context, at point) (*world, error) {
	w, err := t.topWorld(ctx)
	for range maxFrameDepth + 1 {
		if err != nil {
			return nil, err
		}
		under, failure := run[struct {
			Frame int
			At    point
		}](ctx, w, "frameAt", at)
		if failure != nil || under.Frame == 0 {
			return w, failure
		}
		w, err = w.inside(ctx, under.Frame)
		at = under.At
	}
	return nil, errTooDeep
}

package browser

import (
	"context"
	"errors"
	"net/url"

	"deckhand/feature/guard"
)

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

// innermost goes down through frames from this document. Next names the frame element to enter, or 0 to stop.
func (w *world) innermost(ctx context.Context, next func(*world) (frame int, err error)) (*world, error) {
	for range maxFrameDepth + 1 {
		frame, err := next(w)
		if err != nil || frame == 0 {
			return w, err
		}
		if w, err = w.inside(ctx, frame); err != nil {
			return nil, err
		}
	}
	return nil, errors.New("that is too deep in frames")
}

// frameAt returns the innermost document at a point of the tab.
func (t *tab) frameAt(ctx context.Context, at point) (*world, error) {
	top, err := t.topWorld(ctx)
	if err != nil {
		return nil, err
	}
	return top.innermost(ctx, func(w *world) (int, error) {
		under, err := run[elementReply](ctx, w, "frameAt", at)
		at = under.At
		return under.Frame, err
	})
}

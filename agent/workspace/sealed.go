package workspace

import (
	"context"
	"errors"

	"deckhand/sandbox"
)

// UseSealed is Use for the sandbox's sealed container, which has none of the workspace. Work must not run the model's code there.
func (w *Workspace) UseSealed(ctx context.Context, work func(*sandbox.Box) error) error {
	try := func() error {
		box, err := w.sealedBox(ctx)
		if err != nil {
			return notStarted(ctx, err)
		}
		return work(box)
	}
	err := try()
	if errors.Is(err, sandbox.ErrNotStarted) {
		err = try()
	}
	return err
}

func (w *Workspace) sealedBox(ctx context.Context) (_ *sandbox.Box, err error) {
	if err := w.hold(ctx); err != nil {
		return nil, err
	}
	if w.sealed == nil {
		lease, isReal := w.lease.(realLease)
		if !isReal {
			return nil, errors.ErrUnsupported
		}
		if w.sealed, err = lease.Sealed(ctx); err != nil {
			return nil, err
		}
	}
	return w.sealed.Box(ctx)
}

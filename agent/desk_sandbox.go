package agent

import (
	"cmp"
	"context"
	"errors"
	"log/slog"

	"deckhand/sandbox"
)

// Session is the agent's own Python in a box.
func (d *Desk) Session(box *sandbox.Box) sandbox.Session { return box.Session(d.Folder(), d.run.log) }

func (d *Desk) owner() sandbox.Owner { return sandbox.OwnerOf(d.run.Conversation.Seat) }

// Use gives work the running sandbox, with the person's uploads in place. If
// that turns out to be past use before anything ran, work gets a new one.
func (d *Desk) Use(ctx context.Context, work func(*sandbox.Box) error) error {
	err := d.try(ctx, work)
	if errors.Is(err, sandbox.ErrNotStarted) {
		err = d.try(ctx, work)
	}
	return err
}

// inspect is Use for the program's own work that changes nothing in the sandbox,
// and so can be done again if it is cut. What it found in a box that was lost meanwhile does not count.
func (d *Desk) inspect(ctx context.Context, work func(*sandbox.Box) error) error {
	var began bool
	whole := func(box *sandbox.Box) error {
		began = true
		err := work(box)
		return cmp.Or(box.Err(), err)
	}
	err := d.Use(ctx, whole)
	if err != nil && began && ctx.Err() == nil {
		err = d.Use(ctx, whole)
	}
	return err
}

func (d *Desk) try(ctx context.Context, work func(*sandbox.Box) error) error {
	box, err := d.box(ctx)
	if err != nil {
		if ctx.Err() == nil {
			slog.ErrorContext(ctx, "a task has no sandbox", "error", err)
		}
		return errors.New("the sandbox could not be started; if a second try fails too, tell the person that whoever runs Deckhand should run deckhand doctor")
	}
	zone, _ := d.Account().Location()
	box.SetZone(zone)
	if d.used == nil {
		d.copyUploads(ctx, box)
	}
	if d.latest == nil && !d.run.isWorker {
		d.run.catchUp(ctx, box)
	}
	d.used, d.latest = box, box
	return work(box)
}

func (d *Desk) box(ctx context.Context) (*sandbox.Box, error) {
	if d.lease == nil {
		var err error
		if d.lease, err = d.acquire(ctx); err != nil {
			d.release()
			return nil, err
		}
	}
	return d.lease.Box(ctx)
}

func (d *Desk) acquire(ctx context.Context) (*sandbox.Lease, error) {
	r := d.run
	defer r.journal.Queued(false)
	if !r.isWorker {
		return r.Sandboxes.Acquire(ctx, d.owner(), func() { r.journal.Queued(true) })
	}
	r.journal.Queued(true)
	d.turn = r.Team.sandboxes.join(r.Team.Sandboxes, r.Conversation.Person, r.Conversation.ID)
	if err := d.turn.wait(ctx); err != nil {
		return nil, err
	}
	return r.Sandboxes.Throwaway(r.Conversation.Person)
}

func (d *Desk) leave(finished bool) {
	for _, work := range d.closers {
		work(finished)
	}
	if d.latest != nil && d.run.log != "" {
		d.Session(d.latest).Close()
	}
	d.release()
}

func (d *Desk) release() {
	if d.lease != nil {
		d.lease.Release()
		d.lease = nil
	}
	if d.turn != nil {
		d.turn.leave()
		d.turn = nil
	}
}

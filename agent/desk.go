package agent

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"path"
	"slices"
	"strings"
	"time"

	"deckhand/sandbox"
	"deckhand/store"
)

// Desk is what a tool works at: the conversation's folder in the person's sandbox.
type Desk struct {
	run   *run
	lease *sandbox.Lease
	// turn is a worker's place among the throwaway sandboxes.
	turn *ticket
	// used is the box that served the current call, if one did.
	used *sandbox.Box
	// latest is the one that served any call last.
	latest *sandbox.Box
	// uncopied holds the uploads that the current call had to do without, and why says why.
	uncopied []store.File
	why      []string
	// approved is set while a call runs for which the person has given leave.
	approved *store.Result
	// closers run when the desk is left.
	closers []func(finished bool)
}

// Folder is the absolute path of a conversation's folder in its sandbox.
func Folder(c *store.Conversation) string { return path.Join(sandbox.Workspace, c.Folder) }

// Folder is where commands start, and what paths are relative to.
func (d *Desk) Folder() string { return Folder(d.run.Conversation) }

// Path makes a path from the model absolute.
func (d *Desk) Path(name string) string {
	name = strings.TrimPrefix(name, "sandbox:")
	if rest, ok := strings.CutPrefix(name, "~/"); ok {
		return path.Join(sandbox.Workspace, rest)
	}
	if path.IsAbs(name) {
		return path.Clean(name)
	}
	return path.Join(d.Folder(), name)
}

// Name is different for each agent's log, and the same each time that agent resumes.
func (d *Desk) Name() string { return path.Join(d.run.Conversation.ID, d.run.log) }

// Seat is the person for whom the agent works, and where they asked.
func (d *Desk) Seat() store.Seat { return d.run.Conversation.Seat }

// Events returns the agent's own log, which ends with the reply whose call is running, or with that reply's earlier results.
func (d *Desk) Events() []store.Event { return d.run.journal.Events() }

// Sees reports whether it is worth showing the agent's model a picture.
func (d *Desk) Sees() bool {
	model, knows := d.run.Model.(interface{ Blind() bool })
	return !knows || !model.Blind()
}

// Keep streams content into the gateway's own files. Past the limit its error is [store.ErrTooLarge].
func (d *Desk) Keep(name string, content io.Reader, limit int64) (store.File, error) {
	return d.run.Store.Keep(d.run.Conversation.ID, name, content, limit)
}

// Open opens a file that the gateway has kept.
func (d *Desk) Open(file store.File) (*os.File, error) {
	return os.Open(d.run.Store.Path(d.run.Conversation.ID, file))
}

// OnLeave has work done when the agent stops running, while it still holds its
// sandbox. Unless it has finished, it waits for an answer or a restart and will be back.
func (d *Desk) OnLeave(work func(finished bool)) { d.closers = append(d.closers, work) }

// Waiting reports whether a question is open already.
func (d *Desk) Waiting() bool { return Pending(d.run.journal.Events()) != nil }

// Sent reports whether this task has sent the person that file already.
func (d *Desk) Sent(file store.File) bool {
	events, _ := d.run.withDelegates(d.run.events()) // at worst the file goes twice
	return slices.ContainsFunc(handedOver(events), sameContent(file))
}

// MaxFile is the size of the largest file that can be sent to the person.
func (d *Desk) MaxFile() int64 {
	if d.run.isWorker {
		return maxWorkerFile
	}
	return d.run.MaxFile
}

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
		return errors.New("the sandbox could not be started; if a second try fails too, tell the person that whoever runs Deckhand should check its Docker engine")
	}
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

// copyUploads lets the call go on after a failure, since that call may be the one that mends it.
func (d *Desk) copyUploads(ctx context.Context, box *sandbox.Box) {
	events := d.run.journal.Events()
	if d.run.isWorker && d.latest == nil { // a throwaway sandbox has nothing that an earlier one was given
		events = slices.Clone(events)
		for i, event := range events {
			if event.Result != nil {
				events[i].Result = &store.Result{Saved: event.Result.Saved}
			}
		}
	}
	for _, upload := range Uncopied(events) {
		if err := d.copyUpload(ctx, box, upload); err != nil {
			d.uncopied = append(d.uncopied, upload)
			d.why = append(d.why, fmt.Sprintf(uncopiedNote, upload.Name, err))
		}
	}
}

// clear readies the desk for the next call.
func (d *Desk) clear() { d.used, d.uncopied, d.why = nil, nil, nil }

func (d *Desk) copyUpload(ctx context.Context, box *sandbox.Box, upload store.File) error {
	content, err := d.Open(upload)
	if err != nil {
		return err
	}
	defer func() { _ = content.Close() }()
	if upload.Replaces {
		return box.Write(ctx, path.Join(d.Folder(), upload.Name), content)
	}
	return box.Add(ctx, path.Join(d.Folder(), upload.Name), content, upload.Size)
}

// Take copies a file out of the sandbox, so that using it later needs none. Past
// the limit its error is [store.ErrTooLarge].
func (d *Desk) Take(ctx context.Context, box *sandbox.Box, source string, limit int64) (store.File, error) {
	content, size, err := box.Open(ctx, source)
	if err != nil {
		return store.File{}, err
	}
	defer func() { _ = content.Close() }()
	if size > limit {
		return store.File{Size: size}, store.ErrTooLarge
	}
	file, err := d.Keep(path.Base(source), content, limit)
	file.Source = source
	return file, err
}

// TakeToSend is Take for a file that goes to the person. One that is too large
// for their chat is zipped, if that makes it fit.
func (d *Desk) TakeToSend(ctx context.Context, box *sandbox.Box, source string) (store.File, error) {
	file, err := d.Take(ctx, box, source, d.MaxFile())
	if !errors.Is(err, store.ErrTooLarge) {
		return file, err
	}
	// The limit on file size ends the attempt as soon as it is hopeless.
	const folder = sandbox.Workspace + "/.zipping"
	zipped := path.Join(folder, d.run.Conversation.ID, path.Base(source)+".zip")
	script := fmt.Sprintf("ulimit -Sf %d; mkdir -p %s && zip -qj -nw %s %s",
		d.MaxFile()>>10, sandbox.Quote(path.Dir(zipped)), sandbox.Quote(zipped), sandbox.Quote(source))
	defer func() {
		_, _ = box.Shell(context.WithoutCancel(ctx), "/", "rm -rf "+sandbox.Quote(path.Dir(zipped)), time.Minute)
	}()
	if outcome, _ := box.Shell(ctx, "/", script, 10*time.Minute); outcome != (sandbox.Outcome{}) {
		return file, err
	}
	file, err = d.Take(ctx, box, zipped, d.MaxFile())
	file.Source = source
	return file, err
}

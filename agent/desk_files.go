package agent

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"slices"
	"time"

	"deckhand/sandbox"
	"deckhand/store"
)

// Keep streams content into the gateway's own files. Past the limit its error is [store.ErrTooLarge].
func (d *Desk) Keep(name string, content io.Reader, limit int64) (store.File, error) {
	return d.run.Store.Keep(d.run.Conversation.ID, name, content, limit)
}

// OwnName turns the path of a file that the program makes into one that no other agent in the folder is given.
func (d *Desk) OwnName(name string) string {
	if d.run.log == "" {
		return name
	}
	return path.Join(path.Dir(name), d.run.log+"-"+path.Base(name))
}

// Open opens a file that the gateway has kept.
func (d *Desk) Open(file store.File) (*os.File, error) {
	return os.Open(d.run.Store.Path(d.run.Conversation.ID, file))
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
// for their chat is zipped, if that makes it fit. Its error may be [sandbox.ErrCut].
func (d *Desk) TakeToSend(ctx context.Context, box *sandbox.Box, source string) (store.File, error) {
	if err := box.CheckWhole(ctx, source); err != nil {
		return store.File{}, err
	}
	file, err := d.Take(ctx, box, source, d.MaxFile())
	if !errors.Is(err, store.ErrTooLarge) {
		return file, err
	}
	// The limit on file size ends the attempt as soon as it is hopeless.
	const folder = sandbox.Workspace + "/.zipping"
	zipped := path.Join(d.OwnName(path.Join(folder, d.run.Conversation.ID)), path.Base(source)+".zip")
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

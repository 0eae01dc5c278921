package workspace

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"time"

	"deckhand/agent/history"
	"deckhand/sandbox"
	"deckhand/store"
)

// copyUploads lets the call go on after a failure, since that call may be the one that mends it.
func (w *Workspace) copyUploads(ctx context.Context, box Box) {
	events := w.Events()
	if w.Throwaway != nil && w.latest == nil { // a throwaway sandbox has nothing that an earlier one was given
		events = slices.Clone(events)
		for i, event := range events {
			if event.Result != nil {
				events[i].Result = &store.Result{Saved: event.Result.Saved}
			}
		}
	}
	for _, upload := range history.Uncopied(events) {
		if err := w.copyUpload(ctx, box, upload); err != nil {
			w.call.uncopied = append(w.call.uncopied, upload)
			w.call.why = append(w.call.why, fmt.Sprintf(uncopiedNote, upload.Name, err))
		}
	}
}

func (w *Workspace) copyUpload(ctx context.Context, box Box, upload store.File) error {
	content, err := w.Files.Open(upload)
	if err != nil {
		return err
	}
	defer func() { _ = content.Close() }()
	if upload.Replaces {
		return box.Write(ctx, path.Join(w.Folder(), upload.Name), content)
	}
	return box.Add(ctx, path.Join(w.Folder(), upload.Name), content, upload.Size)
}

// Take copies a file out of the sandbox, so that using it later needs none. Past
// the limit its error is [store.ErrTooLarge].
func (w *Workspace) Take(ctx context.Context, box Box, source string, limit int64) (store.File, error) {
	content, size, err := box.Open(ctx, source)
	if err != nil {
		return store.File{}, err
	}
	defer func() { _ = content.Close() }()
	if size > limit {
		return store.File{Size: size}, store.ErrTooLarge
	}
	file, err := w.Files.Keep(path.Base(source), content, limit)
	file.Source = source
	return file, err
}

// TakeToSend is Take for a file that goes to the person. One that is too large
// for their chat is zipped, if that makes it fit. Its error may be [sandbox.ErrCut].
func (w *Workspace) TakeToSend(ctx context.Context, box Box, source string) (store.File, error) {
	if err := box.CheckWhole(ctx, source); err != nil {
		return store.File{}, err
	}
	file, err := w.Take(ctx, box, source, w.Files.MaxSend)
	if !errors.Is(err, store.ErrTooLarge) {
		return file, err
	}
	// The limit on file size ends the attempt as soon as it is hopeless.
	const folder = sandbox.Workspace + "/.zipping"
	zipped := path.Join(w.Files.OwnName(path.Join(folder, w.Conversation.ID)), path.Base(source)+".zip")
	script := fmt.Sprintf("ulimit -Sf %d; mkdir -p %s && zip -qj -nw %s %s",
		w.Files.MaxSend>>10, sandbox.Quote(path.Dir(zipped)), sandbox.Quote(zipped), sandbox.Quote(source))
	defer func() {
		_, _ = box.Shell(context.WithoutCancel(ctx), "/", "rm -rf "+sandbox.Quote(path.Dir(zipped)), time.Minute)
	}()
	if outcome, _ := box.Shell(ctx, "/", script, 10*time.Minute); outcome != (sandbox.Outcome{}) {
		return file, err
	}
	file, err = w.Take(ctx, box, zipped, w.Files.MaxSend)
	file.Source = source
	return file, err
}

// Explain puts a file error into words that suggest a next step.
func Explain(err error, name string) error {
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return fmt.Errorf("%s does not exist; list the folder to find the right name", name)
	case errors.Is(err, fs.ErrPermission):
		return fmt.Errorf("%s is not yours to use; only %s and /tmp can be written", name, sandbox.Workspace)
	case errors.Is(err, sandbox.ErrNotRegular):
		return fmt.Errorf("%s is a folder or a special file; use shell for it", name)
	}
	return err
}

package versions

import (
	"cmp"
	"context"
	"errors"
	"io"
	"io/fs"
	"log/slog"
	"os"
	"path"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"deckhand/agent/history"
	"deckhand/agent/workspace"
	"deckhand/internal/credential"
	"deckhand/internal/trim"
	"deckhand/sandbox"
	"deckhand/store"
)

// transfers is how many files go in or out of a sandbox at once.
const transfers = 8

// folder is a conversation's folder in a sandbox, with its ledger. It lasts for one turn.
type folder struct {
	*Ledger
	archive      *Archive
	conversation *store.Conversation
	box          workspace.Box
	// events is the conversation's log.
	events []store.Event
	// pasted stands for the tokens that its person has ever given to a task.
	pasted credential.Fingerprints
	// found is the latest survey.
	found map[string]sandbox.Surveyed

	mu sync.Mutex
	// stored holds the blobs that are on disk, whether the ledger still needs them or not.
	stored sizes
}

func (f *folder) save(ended uint64) error {
	var since time.Time
	if f.archive.retention > 0 {
		since = time.Now().Add(-f.archive.retention)
	}
	f.trim(f.archive.room, since)
	key := keyOf(f.conversation)
	return f.archive.store.TryUpdate(func(tx *store.Tx) error {
		if !tx.Conversations().Has(f.conversation.ID) {
			return errErased
		}
		mark, _ := marks.Get(tx, key...)
		return errors.Join(ledgers.Put(tx, *f.Ledger, key...), marks.Put(tx, Mark{f.conversation.ID, max(mark.Task, ended)}, key...))
	})
}

func (f *folder) path(name string) string { return path.Join(workspace.Folder(f.conversation), name) }

// lost returns an error if what was read or written since the turn began cannot be relied on.
func (f *folder) lost(ctx context.Context) error { return cmp.Or(ctx.Err(), f.box.Err()) }

// record brings the ledger up to date with the folder. What has changed is put down to a task, unless that is zero.
func (f *folder) record(ctx context.Context, task uint64) error {
	unseen, err := f.survey(ctx)
	if lost := f.lost(ctx); lost != nil {
		return lost
	}
	s := step{Task: task, Asked: asked(f.events, task), Unknown: (f.Blind || err != nil) && task != 0}
	if task != 0 {
		s.Unseen = unseen
	}
	if err != nil {
		slog.WarnContext(ctx, "cannot keep a version of a folder", "person", f.conversation.Person, "error", err)
		f.Blind = true
		f.add(s)
		return nil
	}
	for name, now := range f.read(ctx) {
		old := f.Files[name]
		if now.Made = old.Made; !now.isSame(old) || old.Made == 0 {
			now = now.after(old)
			if old.Made == 0 {
				old = f.asUploaded(name, now)
			}
			if !f.Blind && !now.isSame(old) {
				s.Changes = append(s.Changes, change{name, old, now})
			}
		}
		f.Files[name] = now
	}
	f.Blind = false
	f.add(s)
	return f.lost(ctx)
}

// asked is the start of a task's request as it last stood, since colleagues read it. It is
// empty for one that was deleted, and for a scheduled task, whose words may have been given in a private chat.
func asked(events []store.Event, task uint64) string {
	var request *store.Message
	for _, event := range events {
		switch {
		case task == 0 || event.Seq < task:
		case event.End != nil:
			return startOf(request)
		case request == nil && history.IsOwnWords(event), request != nil && event.Message != nil && event.Message.Amends != "" && event.Message.ID == request.ID:
			request = event.Message
		}
	}
	return startOf(request)
}

func startOf(request *store.Message) string {
	if request == nil || request.Amends == store.Deleted {
		return ""
	}
	return trim.Clip(trim.OneLine(request.Text), 80)
}

// asUploaded returns a new file as the person sent it, if they did. That is not the task's change, and undo leaves it.
func (f *folder) asUploaded(name string, now file) file {
	for _, upload := range history.Uploads(f.events) {
		switch {
		case upload.Name != name:
		case now.Exists && now.Size == upload.Size && (now.Blob == upload.Blob || now.isUnkept()):
			return now
		default:
			sent := file{Exists: true, Size: upload.Size}
			if f.archive.Fits(upload.Size) && f.copyBlob(f.archive.store.Path(f.conversation.ID, upload), upload.Blob, upload.Size) == nil {
				sent.Blob = upload.Blob
			}
			return sent
		}
	}
	return file{}
}

// read returns the files that may have changed since the ledger saw them, and keeps the content of as many as there is room for.
func (f *folder) read(ctx context.Context) map[string]file {
	news, room := map[string]file{}, f.archive.room/2
	for name, old := range f.Files {
		if found, exists := f.found[name]; old.Exists && (!exists || found.Link) {
			news[name] = file{}
		}
	}
	var unread []string
	for name, found := range f.found {
		switch old := f.Files[name]; {
		case found.Link:
		case old.Blob != "" && old.Size == found.Size && old.Stamp == found.Touched:
			room -= found.Size
		case !old.isUnkept() || old.Size != found.Size || old.Stamp != found.Modified:
			unread = append(unread, name)
		}
	}
	// What is kept already stays so, and then the smallest come first.
	growth := func(name string) int64 {
		if old := f.Files[name]; old.Blob != "" && old.Size == f.found[name].Size {
			return 0
		}
		return f.found[name].Size
	}
	slices.SortFunc(unread, func(a, b string) int { return cmp.Or(cmp.Compare(growth(a), growth(b)), cmp.Compare(a, b)) })
	files := make([]file, len(unread))
	var group errgroup.Group
	group.SetLimit(transfers)
	for i, name := range unread {
		found := f.found[name]
		files[i] = file{Exists: true, Size: found.Size, Stamp: found.Modified}
		if growth(name) > max(room, 0) {
			continue
		}
		room -= found.Size
		group.Go(func() error {
			if content, _, err := f.box.Open(ctx, f.path(name)); err == nil {
				if kept, err := f.keepBlob(content, found.Size); err == nil {
					files[i] = file{Exists: true, Blob: kept.Blob, Size: kept.Size, Executable: found.Executable, Stamp: found.Touched}
				}
			}
			return nil // one that cannot be had is listed as not kept, and so is never replaced
		})
	}
	_ = group.Wait()
	for i, name := range unread {
		news[name] = files[i]
	}
	for _, upload := range history.Uploads(f.events) { // which its own task may have removed
		if _, isThere := f.found[upload.Name]; !isThere && !f.leavesOut(upload.Name) && f.Files[upload.Name].Made == 0 && wasCopied(f.events, upload) {
			news[upload.Name] = file{}
		}
	}
	return news
}

func wasCopied(events []store.Event, upload store.File) bool {
	return !slices.Contains(history.Uncopied(events), upload)
}

func (f *folder) keepBlob(content io.ReadCloser, size int64) (store.File, error) {
	defer func() { _ = content.Close() }()
	kept, err := f.archive.blobs.Keep(f.conversation.ID, &secretFilter{content: content, held: f.archive.secrets.Of(f.conversation), pasted: f.pasted}, size)
	if err == nil {
		f.mu.Lock()
		defer f.mu.Unlock()
		f.stored[kept.Blob] = kept.Size
	}
	return kept, err
}

// copyBlob makes one from elsewhere on this host the conversation's own.
func (f *folder) copyBlob(from, blob string, size int64) error {
	f.mu.Lock()
	_, has := f.stored[blob]
	f.mu.Unlock()
	if has {
		return nil
	}
	content, err := os.Open(from)
	if err == nil {
		_, err = f.keepBlob(content, size)
	}
	return err
}

// held is a file, and the conversation that has its blob.
type held struct {
	file
	by string
}

// put makes paths as they are wanted, straight after [folder.record]. It returns what it changed, and the paths that it had to leave.
func (f *folder) put(ctx context.Context, wanted map[string]held) (changes []change, left []string, err error) {
	var removals, writes []string
	for name, want := range wanted {
		switch old := f.Files[name]; {
		case f.leavesOut(name):
			left = append(left, name)
		case want.isSame(old):
		case f.Blind || want.isUnkept() || old.isUnkept() || f.isThroughLink(name):
			left = append(left, name)
		case want.Exists:
			writes = append(writes, name)
		default:
			removals = append(removals, name)
		}
	}
	for _, names := range [][]string{removals, writes} { // a file may take the place of a folder
		failures := make([]error, len(names))
		var group errgroup.Group
		group.SetLimit(transfers)
		for i, name := range names {
			group.Go(func() error {
				failures[i] = f.putOne(ctx, name, wanted[name])
				return nil
			})
		}
		_ = group.Wait()
		for i, name := range names {
			if failures[i] != nil {
				left = append(left, name)
				continue
			}
			now := wanted[name].file
			now.Stamp = "" // so that it is read again
			changes, f.Files[name] = append(changes, change{name, f.Files[name], now}), now
		}
	}
	slices.Sort(left)
	return changes, left, f.lost(ctx)
}

// isThroughLink reports whether writing at a path would reach something else, of which no version is kept.
func (f *folder) isThroughLink(name string) bool {
	for ; name != "."; name = path.Dir(name) {
		if f.found[name].Link {
			return true
		}
	}
	return false
}

func (f *folder) putOne(ctx context.Context, name string, want held) error {
	if !want.Exists {
		if err := f.box.Remove(f.path(name)); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		for dir := path.Dir(name); dir != "." && dir != "outputs" && f.box.Remove(f.path(dir)) == nil; {
			dir = path.Dir(dir)
		}
		return nil
	}
	if err := f.copyBlob(f.archive.pathOf(want), want.Blob, want.Size); err != nil {
		return err
	}
	content, err := os.Open(f.archive.pathOf(held{want.file, f.conversation.ID}))
	if err != nil {
		return err
	}
	defer func() { _ = content.Close() }()
	if err := f.box.Write(ctx, f.path(name), content); err != nil || !want.Executable {
		return err
	}
	return f.box.MakeExecutable(f.path(name))
}

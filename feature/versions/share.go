package versions

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"deckhand/agent/history"
	"deckhand/agent/workspace"
	"deckhand/store"
)

// Sharing says whose files a conversation is to have beside its own.
type Sharing interface {
	// WorkFor returns the piece of work that a message would join, or nothing.
	WorkFor(tx *store.Tx, in store.Inbound) string
	// Colleagues returns the conversations of other people, in the same piece of work, that may pass to it.
	Colleagues(tx *store.Tx, of *store.Conversation) []store.Conversation
	// Pass is called before anything passes from one to another, and fails if it may not.
	Pass(tx *store.Tx, from, to *store.Conversation) error
}

// colleagues finds the conversations that share a piece of work with another. Without sharing there are none.
type colleagues struct {
	store   *store.Store
	sharing Sharing
}

func (cs colleagues) in(tx *store.Tx, of *store.Conversation) []store.Conversation {
	if cs.sharing == nil || of.Thread.Private {
		return nil
	}
	return cs.sharing.Colleagues(tx, of)
}

func (cs colleagues) of(c *store.Conversation) ([]store.Conversation, error) {
	return store.Read(cs.store, func(tx *store.Tx) ([]store.Conversation, error) { return cs.in(tx, c), nil })
}

// view is what a colleague may have of a ledger.
type view struct {
	*Ledger
	of store.Conversation
}

// viewOf leaves out what an open task has done so far, and hidden files, in which programs keep their settings and logins.
func viewOf(tx *store.Tx, c store.Conversation) view {
	l := ledgerOf(tx, &c)
	if open, _ := tx.Tasks().Get(c.ID); open != nil {
		for i, s := range slices.Backward(l.Steps) {
			if s.Task != open.First {
				continue
			}
			for _, change := range s.Changes {
				if l.Files[change.Name].Made == change.To.Made {
					l.Files[change.Name] = change.From
				}
			}
			l.Steps = slices.Delete(l.Steps, i, i+1)
		}
	}
	maps.DeleteFunc(l.Files, func(name string, _ file) bool { return isHidden(name) })
	for i, s := range l.Steps {
		l.Steps[i].Changes = slices.DeleteFunc(s.Changes, func(c change) bool { return isHidden(c.Name) })
	}
	return view{l, c}
}

func isHidden(name string) bool { return strings.HasPrefix(path.Base(name), ".") }

// views returns the ledgers of those that have kept anything.
func (cs colleagues) views(c *store.Conversation) ([]view, error) {
	return store.Read(cs.store, func(tx *store.Tx) (views []view, _ error) {
		for _, colleague := range cs.in(tx, c) {
			if v := viewOf(tx, colleague); len(v.Files) > 0 || len(v.Steps) > 0 {
				views = append(views, v)
			}
		}
		return views, nil
	})
}

// pass records that a conversation is about to have something of some others'.
func (cs colleagues) pass(views []view, to *store.Conversation) error {
	if len(views) == 0 {
		return nil
	}
	return cs.store.TryUpdate(func(tx *store.Tx) (err error) {
		for _, v := range views {
			err = errors.Join(err, cs.sharing.Pass(tx, &v.of, to))
		}
		return err
	})
}

// newerIn returns the latest state of each path at which a colleague is ahead of a ledger.
func newerIn(views []view, own *Ledger) map[string]held {
	newer := map[string]held{}
	for _, v := range views {
		for name, theirs := range v.Files {
			// Of two copies of one change, one may stand for a file that was too large to pass.
			if best := newer[name]; theirs.Made > own.Files[name].Made && (theirs.Made > best.Made || theirs.Made == best.Made && theirs.Exists) {
				newer[name] = held{theirs, v.Conversation}
			}
		}
	}
	return newer
}

// What the model is told with the first result after colleagues' files have come.
const (
	overwrittenNote = "You and a colleague both changed these, and they finished first, so the folder now has theirs: %s. Make your change again on top of it."
	notPassedNote   = "A colleague's latest version of these could not be put in your folder, as it is too large or something is in its way: %s. Make them again if they are needed, or say so."
	leftOutNote     = "These of a colleague's are too many to be passed on, so your folder lacks them or has older ones: %s. Make them again if they are needed, or say so."
	crowdedNote     = "A colleague's folder has too many files to be passed on, so yours may lack their latest changes. Say so."
)

// bringIn puts colleagues' changes in a folder, and returns what the model is to be told. The caller holds the
// conversation's turn. Task is its running one if that may have changed files already, or else zero.
func (a *Archive) bringIn(ctx context.Context, c *store.Conversation, box workspace.Box, events []store.Event, task uint64) (note string, err error) {
	views, err := a.colleagues.views(c)
	if len(views) == 0 {
		return "", err
	}
	if slices.ContainsFunc(views, func(v view) bool { return v.Blind && len(v.Steps) > 0 }) {
		note = crowdedNote
	}
	for _, v := range views {
		if len(v.LeftOut) > 0 {
			note = history.Lines(note, fmt.Sprintf(leftOutNote, quoted(patterns(v.LeftOut))))
		}
	}
	own, err := store.Read(a.store, func(tx *store.Tx) (*Ledger, error) { return ledgerOf(tx, c), nil })
	if err != nil || len(newerIn(views, own)) == 0 {
		return note, err
	}
	err = a.inFolder(c, box, events, 0, func(f *folder) error {
		more, err := f.catchUp(ctx, views, task)
		note = history.Lines(note, more)
		return err
	})
	return note, err
}

// catchUp records the folder as it is, so that nothing is lost, and then puts in it what colleagues have changed.
func (f *folder) catchUp(ctx context.Context, views []view, task uint64) (note string, err error) {
	if err := f.archive.colleagues.pass(views, f.conversation); err != nil {
		return "", err
	}
	wanted, before := newerIn(views, f.Ledger), maps.Clone(f.Files)
	if err := f.record(ctx, task); err != nil {
		return "", err
	}
	var missing, overwritten []string
	for name, want := range wanted {
		if want.isUnkept() { // an older copy must not pass for it
			missing, wanted[name] = append(missing, name), held{file: file{Made: want.Made}}
		}
	}
	changes, left, err := f.put(ctx, wanted)
	for name, want := range wanted {
		if now := f.Files[name]; now.isSame(want.file) {
			now.Made = want.Made
			f.Files[name] = now
		}
	}
	for _, c := range changes {
		if task != 0 && !c.From.isSame(before[c.Name]) {
			overwritten = append(overwritten, c.Name)
		}
	}
	if len(overwritten) > 0 {
		note = fmt.Sprintf(overwrittenNote, quoted(overwritten))
	}
	if missing = append(missing, left...); len(missing) > 0 {
		note = history.Lines(note, fmt.Sprintf(notPassedNote, quoted(missing)))
	}
	return note, err
}

// Latest is a file of a piece of work, as the last task left it.
type Latest struct {
	Name string
	Size int64
	// Blob is the SHA-256 of its content, and Path where that is on this host. Both are empty if it is not kept.
	Blob, Path string
}

// LatestOf returns, by name, the files that a colleague could have of some conversations in one piece of work. The caller decides whether they may.
func (a *Archive) LatestOf(tx *store.Tx, conversations []store.Conversation) (files []Latest) {
	var views []view
	for _, c := range conversations {
		views = append(views, viewOf(tx, c))
	}
	latest := newerIn(views, &Ledger{})
	for _, name := range slices.Sorted(maps.Keys(latest)) {
		if f := latest[name]; f.isUnkept() {
			files = append(files, Latest{Name: name, Size: f.Size})
		} else if f.Exists {
			files = append(files, Latest{name, f.Size, f.Blob, a.pathOf(f)})
		}
	}
	return files
}

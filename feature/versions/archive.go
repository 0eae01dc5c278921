package versions

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"deckhand/agent"
	"deckhand/agent/history"
	"deckhand/agent/workspace"
	"deckhand/bot/intake"
	"deckhand/store"
)

// Archive holds the ledgers, and the contents of the files that they name. It starts no sandbox, and takes no turn.
type Archive struct {
	store      *store.Store
	blobs      store.Folder
	colleagues colleagues
	// room is each conversation's, in bytes.
	room      int64
	retention time.Duration
	// secrets keeps a password or a token that code has left in a file from being stored here.
	secrets *agent.Secrets
}

// Fits reports whether a file is small enough to be kept.
func (a *Archive) Fits(size int64) bool { return size <= a.room/2 }

func (a *Archive) pathOf(h held) string {
	return a.blobs.Path(store.FolderFile{Conversation: h.by, Name: h.Blob})
}

// inFolder does work on a folder and then saves its ledger. The caller holds the conversation's turn.
// Ended, if not zero, is the task whose end the work has kept.
func (a *Archive) inFolder(c *store.Conversation, box workspace.Box, events []store.Event, ended uint64, work func(*folder) error) error {
	f := &folder{archive: a, conversation: c, box: box, events: events}
	if err := a.store.View(func(tx *store.Tx) error {
		f.Ledger, f.pasted = ledgerOf(tx, c), intake.PastedBy(tx, c.Person)
		return nil
	}); err != nil {
		return err
	}
	needed := f.allBlobs()
	f.stored = maps.Clone(needed)
	err := work(f)
	if err == nil {
		if err = f.save(ended); err == nil {
			needed = f.allBlobs()
		}
	}
	for blob := range f.stored {
		if _, isNeeded := needed[blob]; !isNeeded {
			err = errors.Join(err, a.blobs.Remove(store.FolderFile{Conversation: c.ID, Name: blob}))
		}
	}
	return err
}

var errErased = errors.New("the conversation has been erased")

func (a *Archive) logOf(c *store.Conversation) ([]store.Event, error) {
	return store.Read(a.store, func(tx *store.Tx) ([]store.Event, error) {
		if !tx.Conversations().Has(c.ID) {
			return nil, errErased
		}
		return tx.Logs().Recent(c)
	})
}

// due returns the latest task of a log that may have changed files and whose end is not kept, or zero.
// A folder that [beganUnseen] needs a first version too, which is no task's.
func (a *Archive) due(c *store.Conversation, events []store.Event) (task uint64, isDue bool) {
	mark, _ := store.Read(a.store, func(tx *store.Tx) (*Mark, error) { return marks.Find(tx, keyOf(c)...) })
	if mark == nil && beganUnseen(c) {
		return 0, true
	}
	for _, ended := range slices.Backward(history.Tasks(events)) {
		if mark != nil && ended[0].Seq <= mark.Task {
			break
		} else if history.MayHaveChangedFiles(ended) {
			return firstOf(ended), true
		}
	}
	return 0, false
}

// firstOf returns the Seq of a task's own first event, which follows whatever undo and retry have logged since the task before.
func firstOf(task []store.Event) uint64 {
	i := slices.IndexFunc(task, func(e store.Event) bool {
		return (e.Notice == nil || e.Notice.Kind != TakenBack && e.Notice.Kind != retried) && (e.Replacement == nil || !e.Replacement.Rewound)
	})
	return task[i].Seq
}

// keepIfDue takes the version that is due, if any. The caller holds the conversation's turn.
func (a *Archive) keepIfDue(ctx context.Context, c *store.Conversation, box workspace.Box, events []store.Event) error {
	task, isDue := a.due(c, events)
	if !isDue {
		return nil
	}
	if task != 0 && task <= uint64(store.Outlined(events)) { // an outline has neither its request nor what stands before that
		whole, err := store.Read(a.store, func(tx *store.Tx) ([]store.Event, error) { return tx.Logs().Events(c) })
		if len(whole) < len(events) {
			return cmp.Or(err, errErased)
		}
		return a.keepIfDue(ctx, c, box, whole[:len(events)])
	}
	ended := task
	if task == 0 {
		ended = uint64(len(events))
	}
	return a.inFolder(c, box, events, ended, func(f *folder) error { return f.record(ctx, task) })
}

// prune removes the records of conversations that are gone. The store removes their blobs.
func (a *Archive) prune(ctx context.Context) error {
	all, err := store.Read(a.store, func(tx *store.Tx) ([]Mark, error) {
		all, err := marks.All(tx)
		return slices.DeleteFunc(all, func(m Mark) bool { return tx.Conversations().Has(m.Conversation) }), err
	})
	if len(all) == 0 { // a ledger goes with its mark, so none need be read
		return err
	}
	if err := ledgers.Sweep(ctx, a.store, func(tx *store.Tx, l Ledger) bool { return !tx.Conversations().Has(l.Conversation) }); err != nil {
		return err
	}
	return errors.Join(err, marks.Sweep(ctx, a.store, func(tx *store.Tx, m Mark) bool { return !tx.Conversations().Has(m.Conversation) }))
}

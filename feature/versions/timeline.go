package versions

import (
	"context"
	"slices"

	"deckhand/store"
)

// entry is a step, and the conversation that took it.
type entry struct {
	step
	in       store.Conversation
	isUndone bool
	// isSilent is set for a scheduled task that posted nothing, and so is not what anyone means by the last.
	isSilent bool
}

// timeline is the steps of a conversation and its colleagues, the oldest first.
type timeline []entry

func timelineOf(tx *store.Tx, c *store.Conversation, colleagues []view) (t timeline) {
	for _, v := range append([]view{{ledgerOf(tx, c), *c}}, colleagues...) {
		for _, s := range v.Steps {
			t = append(t, entry{step: s, in: v.of, isSilent: s.Task != 0 && s.Asked == "" && endedSilently(tx, v.of.ID, s.Task)})
		}
	}
	slices.SortStableFunc(t, func(a, b entry) int { return a.At.Compare(b.At) })
	undone := map[string]bool{}
	for i, e := range slices.Backward(t) { // an undo that has been taken back has no effect
		if t[i].isUndone = undone[e.ID]; !t[i].isUndone {
			for _, id := range e.Undoes {
				undone[id] = true
			}
		}
	}
	return t
}

func endedSilently(tx *store.Tx, conversation string, task uint64) bool {
	for seq := task; ; seq++ {
		if event, _ := tx.Logs().Event(conversation, seq); event == nil || event.End != nil {
			return event != nil && event.End.Silent
		}
	}
}

// readTimeline returns a conversation's steps and its colleagues', and their ledgers.
func (a *Archive) readTimeline(c *store.Conversation) (timeline, []view, error) {
	views, err := a.colleagues.views(c)
	if err != nil {
		return nil, nil, err
	}
	t, err := store.Read(a.store, func(tx *store.Tx) (timeline, error) { return timelineOf(tx, c, views), nil })
	return t, views, err
}

// stands reports whether it is a task's change that has not been taken back.
func (e entry) stands() bool { return e.Task != 0 && len(e.Undoes) == 0 && !e.isUndone }

func (t timeline) only(keep func(entry) bool) timeline {
	return slices.DeleteFunc(slices.Clone(t), func(e entry) bool { return !keep(e) })
}

// ofTask returns the steps of one task that have not been taken back.
func (t timeline) ofTask(conversation string, task uint64) timeline {
	return t.only(func(e entry) bool { return e.in.ID == conversation && e.Task == task && !e.isUndone })
}

// lastTask returns the steps that undo would take back.
func (t timeline) lastTask() timeline {
	for _, e := range slices.Backward(t) {
		if e.stands() && e.mayHaveChanged() && !e.isSilent {
			return t.ofTask(e.in.ID, e.Task).only(entry.stands)
		}
	}
	return nil
}

func (t timeline) isUnknown() bool {
	return slices.ContainsFunc(t, func(e entry) bool { return e.Unknown })
}

func (t timeline) ids() (ids []string) {
	for _, e := range t {
		ids = append(ids, e.ID)
	}
	return ids
}

// before returns each path that the steps changed, as it was before the first of them.
func (t timeline) before() map[string]held {
	was := map[string]held{}
	for _, e := range slices.Backward(t) {
		for _, c := range e.Changes {
			was[c.Name] = held{c.From, e.in.ID}
		}
	}
	return was
}

// without returns the paths that one task's steps changed, as they would be had it never run:
// as they were before it, or as a colleague has made them since.
func (t timeline) without(task timeline) map[string]held {
	wanted := task.before()
	for _, e := range t {
		for _, c := range e.Changes {
			if was, isChanged := wanted[c.Name]; isChanged && e.stands() && e.in.ID != task[0].in.ID && c.To.Made > was.Made {
				wanted[c.Name] = held{c.To, e.in.ID}
			}
		}
	}
	return wanted
}

// goBack makes paths as they once were, by a new step, so that what it replaces is kept too. Task is as for [Archive.bringIn].
func (f *folder) goBack(ctx context.Context, views []view, task uint64, wanted map[string]held, s step) (step, error) {
	// What is wanted may be older than anything that the ledger keeps after this, but no blob is removed before the turn ends.
	if _, err := f.catchUp(ctx, views, task); err != nil {
		return s, err
	}
	theirs := newerIn(views, &Ledger{})
	for name, want := range wanted {
		if theirs[name].isUnkept() && theirs[name].Made >= f.Files[name].Made { // it is in a colleague's folder alone, and stays there
			s.Left = append(s.Left, name)
			delete(wanted, name)
		} else {
			wanted[name] = held{want.after(f.Files[name]), want.by}
		}
	}
	changes, left, err := f.put(ctx, wanted)
	s.Changes, s.Left = changes, slices.Sorted(slices.Values(append(s.Left, left...)))
	for name, want := range wanted { // a colleague's copy may still have the change that this one never got
		if now := f.Files[name]; now.isSame(want.file) && !slices.Contains(s.Left, name) {
			now.Made = want.Made
			f.Files[name] = now
		}
	}
	return f.add(s), err
}

// Undone returns the tasks of a conversation's colleagues whose changes have been taken back, as the Seq of each one's first event, by conversation.
func (a *Archive) Undone(c *store.Conversation) (map[string][]uint64, error) {
	t, _, err := a.readTimeline(c)
	undone := map[string][]uint64{}
	for _, e := range t {
		if e.isUndone && e.Task != 0 && !slices.Contains(undone[e.in.ID], e.Task) {
			undone[e.in.ID] = append(undone[e.in.ID], e.Task)
		}
	}
	return undone, err
}

package bot

import (
	"cmp"
	"slices"

	"deckhand/store"
)

// A quiet task shows nothing while it works. Its announcement heads the first thing that it posts, if it ever does.

// headed puts a quiet task's announcement ahead of its first posts. Other posts are returned as they are.
func (j *journal) headed(tx *store.Tx, task store.Task, posts []store.Outgoing) ([]store.Outgoing, error) {
	if len(posts) == 0 || !isUnheard(tx, task) {
		return posts, nil
	}
	heading := j.loops.sourceOf(task).Announcement(task)
	posts = slices.Clone(posts) // a change may be run again
	if posts[0].Markdown == "" {
		posts = append([]store.Outgoing{{Markdown: heading}}, posts...)
	} else {
		posts[0].Markdown = heading + "\n\n" + posts[0].Markdown
	}
	return posts, tx.Tasks().Change(task.Conversation, func(stored *store.Task) { stored.Origin.Heard = true })
}

// isUnheard reports whether a task is quiet, and has posted nothing yet.
func isUnheard(tx *store.Tx, task store.Task) bool {
	if !task.IsQuiet() {
		return false
	}
	stored, _ := tx.Tasks().Get(task.Conversation)
	return stored != nil && !stored.Origin.Heard
}

// settleSilence decides whether a task's end is posted. If a quiet task fails before it has posted anything, its [TaskSource] reports that.
func settleSilence(tx *store.Tx, task store.Task, end *store.End) {
	switch {
	case !isUnheard(tx, task):
		end.Silent = false
	case end.Outcome != store.Answered && end.Outcome != store.Stopped:
		end.Silent, end.Note, end.Text, end.Files, end.Undelivered, end.Summarised = true, cmp.Or(end.Note, end.Text), "", nil, nil, false
	}
}

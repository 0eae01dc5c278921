package history

import (
	"slices"

	"deckhand/store"
)

// Rewind takes a whole task out of the model's view, as if it had never been asked.
func Rewind(task []store.Event) store.Event {
	return store.Event{Replacement: &store.Replacement{From: task[0].Seq, To: task[len(task)-1].Seq, Rewound: true}}
}

// WithoutRewound blanks the tasks that have been rewound in a log. What later events count on stays: each event's
// place, the end of each task, the orders that number jobs, and the profiles of uploads, which may be sent again.
func WithoutRewound(events []store.Event) []store.Event {
	if !slices.ContainsFunc(events, func(e store.Event) bool { return isRewind(&e) }) {
		return events
	}
	view := slices.Clone(events)
	for at, rewind := range events {
		if !isRewind(&rewind) {
			continue
		}
		view[at].Replacement = nil
		task := Between(view[:at], rewind.Replacement.From-1, rewind.Replacement.To)
		for i := range task {
			task[i] = remnantOf(task[i])
		}
	}
	return view
}

func isRewind(event *store.Event) bool { return event.Replacement != nil && event.Replacement.Rewound }

func remnantOf(old store.Event) store.Event {
	left := store.Event{Seq: old.Seq, At: old.At, Outlined: old.Outlined, Profile: old.Profile}
	if old.End != nil {
		left.End = &store.End{Outcome: store.Answered}
	} else if old.Result != nil && old.Result.Order != nil {
		left.Result = &store.Result{Order: old.Result.Order}
	}
	return left
}

// Tasks cuts a log, or a part of one that begins between tasks, after each end. What follows the last end is left out.
// The program's own events between two tasks stand at the start of the later.
func Tasks(events []store.Event) (tasks [][]store.Event) {
	from := 0
	for i, event := range events {
		if event.End != nil {
			tasks, from = append(tasks, events[from:i+1]), i+1
		}
	}
	return tasks
}

// MayHaveChangedFiles reports whether the events show any use of the sandbox, or work that they cannot see into.
func MayHaveChangedFiles(events []store.Event) bool {
	return slices.ContainsFunc(events, func(e store.Event) bool {
		return e.Profile != nil && e.Profile.Copied || e.Result != nil && (e.Result.Box != "" || e.Result.Order != nil || e.Result.Status == store.StatusInterrupted)
	})
}

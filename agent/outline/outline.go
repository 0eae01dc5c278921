// Package outline decides how much of a long log later tasks must read, and what they need of the rest: the files that came
// and went, the jobs, the systems that were read, the notices in force and the state of the sandbox. None of it grows with talk.
//
// Code that looks further back than the model's summary either finds what it needs here, or asks for the whole log.
package outline

import (
	"slices"

	"deckhand/agent/history"
	"deckhand/agent/jobs"
	"deckhand/store"
)

// Next returns a new outline for a log that ends with a task's end, or nil if the one that it was read with will do.
func Next(log []store.Event, reader *jobs.Reader) (*store.Outline, error) {
	from, through := store.Outlined(log), needless(log)
	if through <= from {
		return nil, nil
	}
	delegated, err := reader.WithDelegates(log, log[from:through])
	if err != nil {
		return nil, err
	}
	old := remnants(log, through)
	// What the delegates sent and read is kept with the last order, so that their logs need not be read either.
	last := lastOf(old, func(e store.Event) bool { return e.Result != nil && e.Result.Order != nil })
	for _, event := range delegated {
		result := event.Result
		if result == nil || len(result.Sent)+len(result.Sources) == 0 || event.Seq <= uint64(through) && log[event.Seq-1].Result == result {
			continue
		}
		event.Result = &store.Result{Sent: result.Sent, Sources: result.Sources, Box: result.Box}
		old[last].Result.Delegated = append(old[last].Result.Delegated, event)
	}
	return &store.Outline{Through: uint64(through), Events: slices.DeleteFunc(old, func(e store.Event) bool { return e == store.Event{} })}, nil
}

// needless counts the events that lie behind the model's summary, its latest step and any work that is unfinished there.
func needless(log []store.Event) int {
	before := log[:max(0, min(history.Summarised(log), lastOf(log, func(e store.Event) bool { return e.Reply != nil })))]
	return len(before) - len(history.CurrentWork(before))
}

func lastOf(log []store.Event, matches func(store.Event) bool) int {
	return len(log) - len(history.Since(log, matches)) - 1
}

// landmarks are the events of which only the latest of a kind matters, each by its index.
type landmarks struct {
	message, sandboxUse, change int
	// ends holds the last, and those around the change. Notices holds those in force.
	ends    []int
	notices map[store.NoticeKind]int
}

func landmarksOf(whole []store.Event, through int) landmarks {
	log := whole[:through]
	isEnd := func(e store.Event) bool { return e.End != nil }
	at := landmarks{
		message:    lastOf(log, history.IsOwnWords),
		sandboxUse: lastOf(log, func(e store.Event) bool { return e.Result != nil && e.Result.Box != "" }),
		change:     lastOf(log, func(e store.Event) bool { return history.MayHaveChangedFiles([]store.Event{e}) }),
		notices:    map[store.NoticeKind]int{},
	}
	change := max(0, at.change)
	at.ends = []int{lastOf(log[:change], isEnd), change + slices.IndexFunc(log[change:], isEnd), len(log) - 1}
	for i, event := range history.Known(whole) { // since the event that rewinds a task comes after its end
		if i < through && event.Notice != nil && event.Notice.Kind != "" {
			at.notices[event.Notice.Kind] = max(at.notices[event.Notice.Kind], i)
		}
	}
	return at
}

// remnants returns what is kept of each of the first so many events, which for most is the zero value.
func remnants(log []store.Event, through int) []store.Event {
	at, kept := landmarksOf(log, through), make([]store.Event, through)
	for i, event := range log[:through] {
		var left store.Event
		switch {
		case event.Message != nil && (i == at.message || len(event.Message.Uploads) > 0):
			left.Message = &store.Message{ID: event.Message.ID, Uploads: event.Message.Uploads}
		case event.Profile != nil:
			left.Profile = &store.Profile{Name: event.Profile.Name, Text: event.Profile.Text, Copied: event.Profile.Copied}
		case event.Notice != nil:
			left.Notice = at.ofNotice(i, event.Notice)
		case event.Result != nil:
			left.Result = at.ofResult(i, event.Result)
		case event.Replacement != nil:
			if swap, saved := event.Replacement, at.uncopied(i, event.Replacement.Saved); swap.Rewound || swap.Refused || len(saved) > 0 {
				left.Replacement = &store.Replacement{From: swap.From, To: swap.To, Rewound: swap.Rewound, Refused: swap.Refused, Saved: saved}
			}
		case event.End != nil:
			if end := event.End; slices.Contains(at.ends, i) || len(end.Files)+len(end.Unsent)+len(end.Undelivered) > 0 {
				left.End = &store.End{Outcome: end.Outcome, Files: end.Files, Unsent: end.Unsent, Undelivered: end.Undelivered}
			}
		}
		if left != (store.Event{}) {
			left.Seq, left.At = event.Seq, event.At
			kept[i] = left
		}
	}
	return kept
}

// uncopied returns the files that an event saved, unless the sandbox has been used since, which puts them in the folder.
func (at landmarks) uncopied(i int, saved []store.File) []store.File {
	if i < at.sandboxUse {
		return nil
	}
	return saved
}

func (at landmarks) ofNotice(i int, notice *store.Notice) *store.Notice {
	left := &store.Notice{Sent: notice.Sent, DealtWith: notice.DealtWith, Saved: at.uncopied(i, notice.Saved), ClearsPython: notice.ClearsPython && i > at.sandboxUse}
	if last, isKnown := at.notices[notice.Kind]; isKnown && i == last {
		left.Kind, left.Text, left.Payload = notice.Kind, notice.Text, notice.Payload
	} else if len(left.Sent)+len(left.DealtWith)+len(left.Saved) == 0 && !left.ClearsPython {
		return nil
	}
	return left
}

func (at landmarks) ofResult(i int, result *store.Result) *store.Result {
	left := &store.Result{Status: result.Status, Order: result.Order, Sent: result.Sent, Sources: result.Sources, Saved: at.uncopied(i, result.Saved), Box: result.Box, Delegated: result.Delegated}
	if i == at.sandboxUse {
		left.Kernel, left.BoxLost, left.Uncopied = result.Kernel, result.BoxLost, result.Uncopied
	} else if i != at.change && left.Order == nil && len(left.Sent)+len(left.Sources)+len(left.Saved) == 0 {
		return nil
	}
	return left
}

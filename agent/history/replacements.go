package history

import (
	"slices"

	"deckhand/store"
)

// Replaced returns what the model is shown of a log: the events that are [Known], with their replacements applied. It begins
// with the latest summary, as a notice with the Seq of the last event that this covers, so its length does not grow with the log's.
func Replaced(events []store.Event) []store.Event { return replaced(events, true) }

// Unabridged is Replaced with the results that are only outdated left whole.
func Unabridged(events []store.Event) []store.Event { return replaced(events, false) }

func replaced(events []store.Event, abridges bool) []store.Event {
	summary, view := sinceSummary(events)
	var folds []*store.Replacement
	for _, event := range view {
		switch swap := event.Replacement; {
		case swap == nil || swap.Summary || swap.Outdated && !abridges:
		case swap.Folded:
			folds = append(folds, swap)
		default:
			if old := Between(view, swap.From-1, swap.From); len(old) == 1 {
				old[0] = withText(old[0], swap.Text)
			}
		}
	}
	for _, swap := range folds {
		fold(Between(view, swap.From-1, swap.To), swap.Saved[0].Name)
	}
	if summary == nil {
		return view
	}
	return slices.Insert(view, 0, store.Event{Seq: summary.To, Notice: &store.Notice{Text: summary.Text}, Replacement: summary})
}

func withText(old store.Event, text string) store.Event {
	switch {
	case old.Result != nil:
		old.Result = &store.Result{CallID: old.Result.CallID, Status: old.Result.Status, Text: text, Order: old.Result.Order, Figures: old.Result.Figures}
	case old.Profile != nil:
		old.Profile = &store.Profile{Name: old.Profile.Name, Text: text}
	case old.Message != nil:
		old.Message = &store.Message{Answers: old.Message.Answers, Text: text}
	}
	return old
}

// Replace replaces one event in the model's view.
func Replace(seq uint64, text string) store.Event {
	return store.Event{Replacement: &store.Replacement{From: seq, To: seq, Text: text}}
}

// Summarised returns how many of a log's events its latest summary covers.
func Summarised(events []store.Event) int {
	for _, event := range Known(events) {
		if event.Replacement != nil && event.Replacement.Summary {
			return int(event.Replacement.To)
		}
	}
	return 0
}

// Outdated returns the replacements that put their briefs in place of old results, once there are so many.
func Outdated(events []store.Event, batch int) []store.Event {
	_, events = sinceSummary(events)
	gone, folded := map[uint64]bool{}, Folded(events)
	for _, event := range events {
		if swap := event.Replacement; swap != nil && swap.From == swap.To {
			gone[swap.From] = gone[swap.From] || swap.Withheld || swap.Outdated
		}
	}
	hasBrief := func(e store.Event) bool {
		return e.Result != nil && e.Result.Brief != "" && e.Result.Status != store.StatusPending
	}
	_, unread := LastStep(events)
	var swaps []store.Event
	for _, event := range events[:len(events)-len(unread)] {
		if hasBrief(event) && event.Seq > folded && !gone[event.Seq] {
			swaps = append(swaps, store.Event{Replacement: &store.Replacement{From: event.Seq, To: event.Seq, Text: event.Result.Brief, Outdated: true}})
		}
	}
	// The latest stays, whether the model has read it or not.
	if !slices.ContainsFunc(unread, hasBrief) && len(swaps) > 0 {
		swaps = swaps[:len(swaps)-1]
	}
	if len(swaps) < batch {
		return nil
	}
	return swaps
}

package agent

import "deckhand/store"

// Outdated results leave the model's view so many at a time, since each time breaks the cached prefix.
const outdatedBatch = 4

// outdated returns the replacements that put their briefs in place of old results, once there are so many.
func outdated(events []store.Event, batch int) []store.Event {
	gone := map[uint64]bool{}
	for _, event := range events {
		if swap := event.Replacement; swap != nil && swap.From == swap.To && events[swap.From-1].Result != nil {
			gone[swap.From] = gone[swap.From] || swap.Withheld || swap.Text == events[swap.From-1].Result.Brief
		}
	}
	_, unread := lastStep(events)
	read := events[:len(events)-len(unread)]
	var swaps []store.Event
	for _, event := range read[min(summarised(events), len(read)):] {
		if result := event.Result; result != nil && result.Brief != "" && result.Status != store.StatusPending && !gone[event.Seq] {
			swaps = append(swaps, swapOne(event.Seq, result.Brief))
		}
	}
	// The latest stays, whether the model has read it or not.
	fresher := false
	for _, event := range unread {
		fresher = fresher || event.Result != nil && event.Result.Brief != "" && event.Result.Status != store.StatusPending
	}
	if !fresher && len(swaps) > 0 {
		swaps = swaps[:len(swaps)-1]
	}
	if len(swaps) < batch {
		return nil
	}
	return swaps
}

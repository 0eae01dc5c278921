package agent

import (
	"encoding/json"
	"slices"

	"deckhand/store"
)

// After so many steps with the same failing call the model is warned, and after so many more the task ends.
const warnAtRepeats, maxRepeats = 3, 5

// repeats returns the most steps in which any one call has failed.
func repeats(events []store.Event) (most int) {
	for _, count := range recentFailures(events) {
		most = max(most, count)
	}
	return most
}

// recentFailures counts, by each call's gist, the steps in which it has failed since a call last worked or the person last spoke.
func recentFailures(events []store.Event) map[[2]string]int {
	failures := map[[2]string]int{}
	failed := map[string]bool{}
	for _, event := range slices.Backward(events) {
		switch {
		case event.Message != nil, event.Result != nil && event.Result.Status == store.StatusOK:
			return failures
		case event.Result != nil:
			failed[event.Result.CallID] = failed[event.Result.CallID] || event.Result.Status == store.StatusFailed
		case event.Reply != nil:
			inStep := map[[2]string]bool{}
			for _, call := range event.Reply.Calls {
				if key := gist(call); failed[call.ID] && !inStep[key] {
					inStep[key] = true
					failures[key]++
				}
			}
			clear(failed)
		}
	}
	return failures
}

// gist is the same for calls that differ only in their title, or in how their JSON is laid out.
func gist(call store.Call) [2]string {
	var arguments map[string]any
	if json.Unmarshal([]byte(call.Arguments), &arguments) != nil {
		return [2]string{call.Name, call.Arguments}
	}
	delete(arguments, "title")
	tidied, _ := json.Marshal(arguments)
	return [2]string{call.Name, string(tidied)}
}

// warning follows the step in which one of that step's own calls reached the count.
func warning(events []store.Event) []store.Event {
	reply, latest := lastStep(events)
	failures := recentFailures(events)
	reached := func(call store.Call) bool { return failures[gist(call)] == warnAtRepeats }
	if len(failures) == 0 || !slices.ContainsFunc(reply.Calls, reached) || notices(latest, store.NoticeRepeating) > 0 {
		return nil
	}
	return []store.Event{notice(store.NoticeRepeating, repeatingNotice)}
}

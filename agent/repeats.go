package agent

import (
	"encoding/json"
	"slices"

	"deckhand/agent/history"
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
	events = history.Since(events, func(e store.Event) bool {
		return e.Message != nil || e.Result != nil && e.Result.Status == store.StatusOK
	})
	failures, countedIn := map[[2]string]int{}, map[[2]string]*store.Event{}
	for _, call := range history.ToolCalls(events) {
		if key := gist(call.Call); call.Status() == store.StatusFailed && countedIn[key] != call.Made {
			failures[key], countedIn[key] = failures[key]+1, call.Made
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

// repeatWarning follows the step in which one of that step's own calls reached the count.
func repeatWarning(events []store.Event) []store.Event {
	reply, latest := history.LastStep(events)
	failures := recentFailures(events)
	reached := func(call store.Call) bool { return failures[gist(call)] == warnAtRepeats }
	if len(failures) == 0 || !slices.ContainsFunc(reply.Calls, reached) || history.Notices(latest, store.NoticeRepeating) > 0 {
		return nil
	}
	return []store.Event{history.NewNotice(store.NoticeRepeating, repeatingNotice)}
}

package agent

import (
	"slices"

	"deckhand/store"
)

// ResultsOf returns the results of one tool's calls, in order. Each is matched within its own step, since some providers use a call's id again.
func ResultsOf(tool string, events []store.Event) (found []*store.Result) {
	var calls []store.Call
	for _, event := range events {
		if event.Reply != nil {
			calls = event.Reply.Calls
		}
		if result := event.Result; result != nil && slices.ContainsFunc(calls, func(c store.Call) bool { return c.ID == result.CallID && c.Name == tool }) {
			found = append(found, result)
		}
	}
	return found
}

package plan

import (
	"slices"
	"strings"

	"deckhand/agent/history"
	"deckhand/store"
)

const noticeKind store.NoticeKind = "plan"

// remindEvery is how many steps may follow a plan before its open items are repeated.
const remindEvery = 4

// reminder repeats a plan's open items, where a model heeds them most: every few steps, and when a new task begins.
func reminder(events []store.Event) string {
	since := 0
	for _, event := range slices.Backward(events) {
		if plans.Of(event.Result) != nil || event.Notice != nil && event.Notice.Kind == noticeKind {
			break
		}
		if event.End != nil {
			since += remindEvery
		} else if event.Reply != nil {
			since++
		}
	}
	if since < remindEvery {
		return ""
	}
	return openItems(events)
}

// openItems says what is left of the plan, if anything is.
func openItems(events []store.Event) string {
	var open []string
	for _, item := range latest(history.ResultsOf("plan", history.CurrentWork(events))) {
		if item.Status != done {
			open = append(open, "- "+item.Text)
		}
	}
	if len(open) == 0 {
		return ""
	}
	return "Still open in your plan, unless the person now wants something else:\n" + strings.Join(open, "\n")
}

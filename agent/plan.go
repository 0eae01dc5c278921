package agent

import (
	"fmt"
	"slices"
	"strings"

	"deckhand/store"
)

// reciteEvery is how many steps may follow a plan before its open items are repeated.
const reciteEvery = 4

// Undertaking returns the events of the latest task, with those of the unfinished tasks that it goes on from.
func Undertaking(events []store.Event) []store.Event {
	for i, event := range slices.Backward(events) {
		if event.End != nil && event.End.Outcome == store.Answered && event.End.Parked == nil {
			return events[i+1:]
		}
	}
	return events
}

// Plan returns the plan that is in force at the end of a log, if there is one.
func Plan(events []store.Event) []store.PlanItem {
	for _, event := range slices.Backward(Undertaking(events)) {
		if event.Result != nil && event.Result.Plan != nil {
			return event.Result.Plan
		}
	}
	return nil
}

// recital repeats a plan's open items, where a model heeds them most: every few steps, and when a new task begins.
func recital(events []store.Event) []store.Event {
	since := 0
	for _, event := range slices.Backward(events) {
		if event.Result != nil && event.Result.Plan != nil || event.Notice != nil && event.Notice.Kind == store.NoticePlan {
			break
		}
		if event.End != nil {
			since += reciteEvery
		} else if event.Reply != nil {
			since++
		}
	}
	open := openItems(events)
	if since < reciteEvery || open == "" {
		return nil
	}
	return []store.Event{notice(store.NoticePlan, open)}
}

// openItems says what is left of the plan, if anything is.
func openItems(events []store.Event) string {
	var open []string
	for _, item := range Plan(events) {
		if item.Status != store.PlanDone {
			open = append(open, "- "+item.Text)
		}
	}
	if len(open) == 0 {
		return ""
	}
	return fmt.Sprintf(planNotice, strings.Join(open, "\n"))
}

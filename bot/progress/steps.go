package progress

import (
	"maps"
	"slices"

	"deckhand/agent"
	"deckhand/agent/history"
	"deckhand/bot/chat"
	"deckhand/internal/say"
	"deckhand/internal/trim"
	"deckhand/store"
)

var stepStates = map[store.Status]chat.StepState{
	store.StatusOK: chat.StepDone, store.StatusPending: chat.StepRunning, store.StatusRunning: chat.StepRunning,
}

// stepsOf gives a line to each of the lead's tool calls, and its delegates'. They are in order of time, so that each keeps its number.
func stepsOf(views *agent.Views, events []store.Event, delegates map[string][]store.Event, language say.Language) (steps []chat.Step) {
	type line struct {
		*history.Call
		form say.Phrase
		log  []store.Event
		// ended is set for a delegate that has, which may have been stopped while it waited for the person.
		ended bool
	}
	var lines []line
	for _, call := range history.ToolCalls(events) {
		lines = append(lines, line{call, say.Verbatim, events, false})
	}
	for _, name := range slices.Sorted(maps.Keys(delegates)) {
		if log := delegates[name]; len(events) > 0 && !log[0].At.Before(events[0].At) {
			for _, call := range history.ToolCalls(log) {
				lines = append(lines, line{call, say.StepDelegated, log, log[len(log)-1].End != nil})
			}
		}
	}
	slices.SortStableFunc(lines, func(a, b line) int { return a.Made.At.Compare(b.Made.At) })
	for i, line := range lines {
		step := chat.Step{Number: i + 1, State: stepStates[line.ShownStatus(line.log)]}
		if step.State == "" || step.State == chat.StepRunning && line.ended {
			step.State = chat.StepFailed
		}
		if len(lines)-i <= chat.MaxCardSteps { // no card shows the rest, and words are what takes the time
			step.Text = trim.Line(line.form.In(language, views.Line(line.Call.Call, language)))
		}
		steps = append(steps, step)
	}
	return steps
}

// Package history reads a log: which result belongs to which call (calls.go), what the task has come to so far
// (task.go), and what the model is shown of it (turns.go). It changes nothing, and does no I/O.
package history

import (
	"slices"
	"strings"

	"deckhand/store"
)

// An aside is a result that answers none of the model's calls: a job's outcome that
// came after its call was closed, or a question from the program or a sub-agent.
const (
	AsidePrefix = "aside:"
	// RelayPrefix is for an aside that puts a sub-agent's question to the person.
	RelayPrefix = AsidePrefix + "relay:"
)

// IsAside reports whether a result's CallID is an aside's.
func IsAside(callID string) bool { return strings.HasPrefix(callID, AsidePrefix) }

// Call is a tool call, or an aside, with all that has come of it.
type Call struct {
	store.Call
	// Made is the reply that has the call at Index, or an aside's first result.
	Made  *store.Event
	Index int
	// Updates holds its results, and the person's answer if it asked something, in order.
	Updates []*store.Event
}

// Calls pairs a log's calls with their results. Everything that needs such a pairing uses this one.
func Calls(events []store.Event) (calls []*Call) {
	inStep := map[string]*Call{}
	for i := range events {
		var id string
		switch event := &events[i]; {
		case event.Reply != nil:
			clear(inStep) // some providers use an id again in a later step
			for index, call := range event.Reply.Calls {
				inStep[call.ID] = &Call{Call: call, Made: event, Index: index}
				calls = append(calls, inStep[call.ID])
			}
			continue
		case event.Result != nil:
			if id = event.Result.CallID; inStep[id] == nil && IsAside(id) {
				inStep[id] = &Call{Call: store.Call{ID: id}, Made: event}
				calls = append(calls, inStep[id])
			}
		case event.Message != nil && event.Message.Answers != "":
			id = event.Message.Answers
		default:
			continue
		}
		if call := inStep[id]; call != nil {
			call.Updates = append(call.Updates, &events[i])
		}
	}
	return calls
}

// ToolCalls is Calls without the asides.
func ToolCalls(events []store.Event) []*Call {
	return slices.DeleteFunc(Calls(events), func(call *Call) bool { return call.Made.Reply == nil })
}

// LatestCalls is Calls for the latest step alone, which is the only one that can have any still open.
func LatestCalls(events []store.Event) []*Call {
	_, following := LastStep(events)
	return Calls(events[max(0, len(events)-len(following)-1):])
}

// Outcome is the latest update, or nil.
func (c *Call) Outcome() *store.Event {
	if len(c.Updates) == 0 {
		return nil
	}
	return c.Updates[len(c.Updates)-1]
}

// Result is the latest that says anything, or nil.
func (c *Call) Result() *store.Result {
	for _, update := range slices.Backward(c.Updates) {
		if update.Result != nil && update.Result.Status != store.StatusRunning {
			return update.Result
		}
	}
	return nil
}

// Status is running for a call with no result yet, and OK for a question that has its answer.
func (c *Call) Status() store.Status {
	switch outcome := c.Outcome(); {
	case outcome == nil:
		return store.StatusRunning
	case outcome.Message != nil:
		return store.StatusOK
	default:
		return outcome.Result.Status
	}
}

// ShownStatus is Status for a view of the log, where a call that the latest event approves is not done, but about to run.
func (c *Call) ShownStatus(log []store.Event) store.Status {
	if outcome := c.Outcome(); outcome == &log[len(log)-1] && outcome.Message != nil && outcome.Message.Decision.Approves() {
		return store.StatusRunning
	}
	return c.Status()
}

// Approval returns the call's request for leave, if it has made one, and the answer, if that has come.
func (c *Call) Approval() (asked *store.Result, answer *store.Message) {
	for _, update := range c.Updates {
		if update.Message != nil {
			answer = update.Message
		} else if question := update.Result.Question; question != nil && question.Approval != nil {
			asked, answer = update.Result, nil
		}
	}
	return asked, answer
}

// AnswerSeq is that of the person's latest answer to the call, or zero.
func (c *Call) AnswerSeq() (seq uint64) {
	for _, update := range c.Updates {
		if update.Message != nil {
			seq = update.Seq
		}
	}
	return seq
}

// IsDeferred reports whether the call has been held back, and so is no step that a person need see.
func (c *Call) IsDeferred() bool {
	outcome := c.Outcome()
	return outcome != nil && outcome.Result != nil && outcome.Result.Deferred
}

// ShownCalls returns the tool calls that a view shows.
func ShownCalls(events []store.Event) []*Call {
	return slices.DeleteFunc(ToolCalls(events), (*Call).IsDeferred)
}

// Waiting returns the results that wait for the person or for a job.
func Waiting(events []store.Event) (results []*store.Event) {
	for _, call := range LatestCalls(events) {
		if call.Status() == store.StatusPending {
			results = append(results, call.Outcome())
		}
	}
	return results
}

// OpenQuestion returns the result whose question waits for the person's answer, or nil.
func OpenQuestion(events []store.Event) *store.Event {
	for _, event := range Waiting(events) {
		if event.Result.Question != nil {
			return event
		}
	}
	return nil
}

// Unfinished returns the calls that have no result, or that began after an approval and have none since.
func Unfinished(events []store.Event) []*Call {
	return slices.DeleteFunc(LatestCalls(events), func(call *Call) bool { return call.Status() != store.StatusRunning })
}

// ResultsOf returns the result of each of one tool's calls that is not running, in order.
func ResultsOf(tool string, events []store.Event) (results []*store.Result) {
	for _, call := range Calls(events) {
		if call.Name == tool && call.Status() != store.StatusRunning {
			results = append(results, call.Result())
		}
	}
	return results
}

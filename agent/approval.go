package agent

import (
	"context"
	"errors"
	"strings"

	"deckhand/internal/say"
	"deckhand/store"
)

// ErrQuestionOpen is for a call that would ask a second question at once.
var ErrQuestionOpen = errors.New("another question is open; make this call again after its answer")

// AskApproval is the result of a call that needs the person's leave. If they give it, the
// call is run again, once, and then [Desk.Approved] is set. The prompt is Markdown.
func (d *Desk) AskApproval(prompt string) (store.Result, error) {
	if d.Waiting() {
		return store.Result{}, ErrQuestionOpen
	}
	options := []string{say.ApproveButton.In(d.Language()), say.DeclineButton.In(d.Language())}
	return store.Result{Status: store.StatusPending, Question: &store.Question{Text: prompt, Options: options, Approval: true}}, nil
}

// Approved returns the result with which the running call asked for approval, if that has been given.
func (d *Desk) Approved() *store.Result { return d.approved }

// decision is the person's answer to a request for approval, on which nothing has been done yet.
type decision struct {
	call   store.Call
	asked  *store.Result
	answer *store.Message
}

func (d decision) approves() bool {
	return strings.EqualFold(strings.TrimSpace(d.answer.Text), d.asked.Question.Options[0]) || say.IsYes(d.answer.Text)
}

// isRepeatable reports whether the call does nothing until its result is logged. One that a crash cuts is simply run again.
func (d decision) isRepeatable() bool { return d.asked.Question.Repeatable }

func decisions(events []store.Event) (undone []decision) {
	reply, following := lastStep(events)
	for _, event := range following {
		if event.Result == nil || event.Result.Question == nil || !event.Result.Question.Approval {
			continue
		}
		for _, call := range reply.Calls {
			if outcome := outcomeOf(call.ID, following); call.ID == event.Result.CallID && outcome.Message != nil {
				undone = append(undone, decision{call, event.Result, outcome.Message})
			}
		}
	}
	return undone
}

// carryOut runs the calls that have been approved, and closes those that have not.
func (r *run) carryOut(ctx context.Context) error {
	for _, d := range decisions(r.events()) {
		result := &store.Result{CallID: d.call.ID, Status: store.StatusCancelled}
		switch {
		case ctx.Err() != nil:
			return ctx.Err()
		case d.approves():
			if !d.isRepeatable() { // on disk first, so that after a crash it is not run again
				if err := r.journal.Append(store.Event{Result: &store.Result{CallID: d.call.ID, Status: store.StatusRunning}}); err != nil {
					return err
				}
			}
			r.desk.approved = d.asked
			result = r.call(ctx, d.call)
			r.desk.approved = nil
		default:
			result.Text = declinedResult + describe(d.answer, profiles(r.journal.Events()))
		}
		if err := r.journal.Append(store.Event{Result: result}); err != nil {
			return err
		}
	}
	return nil
}

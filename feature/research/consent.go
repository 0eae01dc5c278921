package research

import (
	"errors"
	"slices"
	"strconv"

	"deckhand/agent/jobs"
	"deckhand/store"
)

// consent is what the person has said of a job's price.
type consent int

const (
	notNeeded consent = iota
	awaited
	refused
	given
)

// priceAction is what the person is asked to approve after a trial. Its target is the job's number.
const priceAction = "research"

// consentTo takes any answer but a plain no as leave for the lead to act on it. After a no, a later message is needed.
func consentTo(events []store.Event, job int) (state consent) {
	var question string
	priced := map[string]bool{}
	for _, event := range events {
		switch result, message := event.Result, event.Message; {
		case result != nil && result.Order != nil && result.Order.Job == job && termsOf(result.Order).Trial:
			state, question = awaited, ""
		case result != nil && result.Question != nil && result.Question.Approval != nil && result.Question.Approval.Action == priceAction:
			if priced[result.CallID] = true; result.Question.Approval.Target == strconv.Itoa(job) {
				question = result.CallID
			}
		case message == nil || question == "":
		case message.Answers == question && message.Decision == store.No:
			state = refused
		case message.Answers == question || !priced[message.Answers]:
			state = given
		}
	}
	return state
}

// unpriced counts the items that jobs are at work on without the person's say, so that splitting a list does not avoid the question.
func unpriced(events []store.Event, all []*jobs.Job) (count int) {
	for _, job := range all {
		if job.Open && !job.Cancelled && job.Only == nil && len(columnsOf(job)) > 0 && consentTo(events, job.ID) == notNeeded {
			done, total := job.Progress()
			count += total - done
		}
	}
	return count
}

// holdBack decides which nodes an order lets start. Only wait releases those that were parked, and only with the person's consent if they are many.
func holdBack(order *order, job *jobs.Job, resumes bool, price consent, askAbove int) error {
	asked := slices.Clone(order.Redo)
	for _, node := range order.Add {
		asked = append(asked, node.ID)
	}
	live, grows := job.Open && !job.Cancelled, !resumes && len(order.Drop) == 0
	pending, allowed := len(asked), idsWhere(job, func(node *jobs.Node) bool { return job.Only[node.ID] })
	if live && price == notNeeded {
		pending += len(idsWhere(job, func(node *jobs.Node) bool { return node.Parked() && !slices.Contains(asked, node.ID) }))
	}
	switch isTable := len(columnsOf(job))+len(order.Columns) > 0; {
	case isTable && grows && pending > askAbove: // a few are tried, and then the person is asked
		order.Trial, order.Only = true, asked[:min(len(asked), trialSize)]
	case resumes && live && len(job.Only) > 0: // the lead goes back to waiting for those that it chose
		order.Trial, order.Only, order.Redo = isTrial(job), allowed, slices.DeleteFunc(order.Redo, func(id string) bool { return !job.Only[id] })
	case price == refused && resumes:
		return errors.New("the person said not now, so the job stays parked until they ask for it")
	case price == awaited && (resumes || live): // the trial goes on
		order.Trial, order.Only = true, allowed
	case resumes || live && job.Only == nil: // all may start
		return nil
	case live:
		order.Only = append(asked, allowed...)
	default: // those that were parked stay so
		order.Only = asked
	}
	// A new job that starts whole is left open to whatever is added later.
	order.Held = order.Trial || job.ID != 0
	if !order.Held {
		order.Only = nil
	}
	return nil
}

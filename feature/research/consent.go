package research

import (
	"errors"
	"slices"
	"strconv"

	"deckhand/agent"
	"deckhand/agent/jobs"
	"deckhand/store"
)

// consent is what the person has said of a job's price.
type consent int

const (
	consentNotNeeded consent = iota
	consentAwaited
	consentRefused
	consentGiven
)

// priceAction is what the person is asked to approve after a trial. Its target is the job's number.
const priceAction = "research"

// logWithPrice returns a log that has whatever the person said to a job's price, which an outline leaves out.
func logWithPrice(env *agent.ToolEnv, job int) ([]store.Event, error) {
	if log := env.Events(); !slices.Contains(jobs.IDs(log[:store.Outlined(log)]), job) {
		return log, nil
	}
	return env.WholeLog()
}

// consentTo reads from the log what the person has said to a job's price. Any answer but a plain no lets the lead resume
// the job, since it must judge words such as "yes, but skip the banks". After a no, it takes a later message to allow that.
func consentTo(events []store.Event, job int) (state consent) {
	var question string
	priced := map[string]bool{}
	for _, event := range events {
		switch result, message := event.Result, event.Message; {
		case result != nil && result.Order != nil && result.Order.Job == job && detailsOf(result.Order).Trial:
			state, question = consentAwaited, ""
		case result != nil && result.Question != nil && result.Question.Approval != nil && result.Question.Approval.Action == priceAction:
			if priced[result.CallID] = true; result.Question.Approval.Target == strconv.Itoa(job) {
				question = result.CallID
			}
		case message == nil || question == "" || message.Amends != "":
		case message.Answers == question && message.Decision == store.No:
			state = consentRefused
		case message.Answers == question || !priced[message.Answers]:
			state = consentGiven
		}
	}
	return state
}

// itemsWithoutConsent counts the items that running jobs have left and that nobody was asked about, so that splitting a list does not avoid the question.
func itemsWithoutConsent(events []store.Event, all []*jobs.Job) (count int) {
	for _, job := range all {
		if job.Open && !job.Cancelled && job.Only == nil && len(columnsOf(job)) > 0 && consentTo(events, job.ID) == consentNotNeeded {
			done, total := job.Progress()
			count += total - done
		}
	}
	return count
}

// limitNodes sets which of a job's nodes an order lets start. Only the action wait releases parked nodes, and after a trial only with the person's consent.
func limitNodes(order *order, job *jobs.Job, resumes bool, price consent, askAbove int) error {
	asked := slices.Clone(order.Redo)
	for _, node := range order.Add {
		asked = append(asked, node.ID)
	}
	live, grows := job.Open && !job.Cancelled, !resumes && len(order.Drop) == 0
	pending, allowed := len(asked), idsWhere(job, func(node *jobs.Node) bool { return job.Only[node.ID] })
	if live && price == consentNotNeeded {
		pending += len(idsWhere(job, func(node *jobs.Node) bool { return node.Parked() && !slices.Contains(asked, node.ID) }))
	}
	switch isTable := len(columnsOf(job))+len(order.Columns) > 0; {
	case isTable && grows && pending > askAbove: // a few are tried, and then the person is asked
		order.Trial, order.Only = true, asked[:min(len(asked), trialSize)]
	case resumes && live && len(job.Only) > 0: // wait again for the nodes that were allowed, and release no others
		order.Trial, order.Only, order.Redo = isTrial(job), allowed, slices.DeleteFunc(order.Redo, func(id string) bool { return !job.Only[id] })
	case price == consentRefused && resumes:
		return errors.New("the person said not now, so the job stays parked until they ask for it")
	case price == consentAwaited && (resumes || live): // the trial goes on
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

package research

import (
	"errors"
	"regexp"
	"slices"

	"deckhand/agent"
	"deckhand/internal/say"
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

var endsInPriceQuestion = regexp.MustCompile(anyForm(say.PriceQuestion) + `$`)

// consentTo takes any answer but a plain no as leave for the lead to act on it. After a no, a later message is needed.
func consentTo(events []store.Event, job int) (state consent) {
	var closed int
	var question string
	priced := map[string]bool{}
	for _, event := range events {
		switch result, message := event.Result, event.Message; {
		case result != nil && result.Order != nil:
			if closed = 0; result.Order.Action == store.JobClose {
				closed = result.Order.Job
			} else if result.Order.Job == job && result.Order.Trial {
				state, question = awaited, ""
			}
		case result != nil && result.Question != nil && closed != 0 && endsInPriceQuestion.MatchString(result.Question.Text):
			if priced[result.CallID] = true; closed == job {
				question = result.CallID
			}
		case message == nil || question == "":
		case message.Answers == question && say.IsNo(message.Text):
			state = refused
		case message.Answers == question || !priced[message.Answers]:
			state = given
		}
	}
	return state
}

// unpriced counts the items that jobs are at work on without the person's say, so that splitting a list does not avoid the question.
func unpriced(events []store.Event, jobs []*agent.Job) (count int) {
	for _, job := range jobs {
		if job.Open && !job.Cancelled && job.Only == nil && len(job.Columns) > 0 && consentTo(events, job.ID) == notNeeded {
			done, total := job.Progress()
			count += total - done
		}
	}
	return count
}

// holdBack decides which nodes an order lets start. Only wait releases those that were parked, and only with the person's consent if they are many.
func holdBack(order *store.Order, job *agent.Job, resumes bool, price consent, askAbove int) error {
	asked := slices.Clone(order.Redo)
	for _, node := range order.Add {
		asked = append(asked, node.ID)
	}
	live, grows := job.Open && !job.Cancelled, !resumes && len(order.Drop) == 0
	pending, allowed := len(asked), idsWhere(job, func(node *agent.Node) bool { return job.Only[node.ID] })
	if live && price == notNeeded {
		pending += len(idsWhere(job, func(node *agent.Node) bool { return node.Parked() && !slices.Contains(asked, node.ID) }))
	}
	switch isTable := len(job.Columns)+len(order.Columns) > 0; {
	case isTable && grows && pending > askAbove: // a few are tried, and then the person is asked
		order.Trial, order.Only = true, asked[:min(len(asked), trialSize)]
	case resumes && live && len(job.Only) > 0: // the lead goes back to waiting for those that it chose
		order.Trial, order.Only, order.Redo = job.Trial, allowed, slices.DeleteFunc(order.Redo, func(id string) bool { return !job.Only[id] })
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

package bot

import (
	"cmp"
	"slices"
	"time"

	"deckhand/agent"
	"deckhand/bot/chat"
	"deckhand/store"
)

// openQuestion knows which messages can answer a task's question. It is zero for a task that has none.
//
// A "yes" that was typed before a request for approval reached the chat was meant for something else. It may still
// arrive after that, as it does when the gateway has been down, so it is judged by its place in the chat.
type openQuestion struct {
	logged time.Time
	// The rest are set only for a request for approval. underWay is set while its text is in the outbox.
	underWay bool
	delivery *store.Delivery
}

func openQuestionOf(tx *store.Tx, task *store.Task) (q openQuestion, _ error) {
	if task == nil || task.Question == 0 {
		return q, nil
	}
	q.logged = tx.Tasks().AskedAt(*task)
	if event, _ := tx.Logs().Event(task.Conversation, task.Question); event == nil || event.Result.Question.Approval == nil {
		return q, nil
	}
	posts, err := tx.Outbox().To(task.Thread)
	q.delivery, q.underWay = task.Delivery, slices.ContainsFunc(posts, func(out store.Outgoing) bool {
		return out.Conversation == task.Conversation && out.Question == task.Question && out.Markdown != ""
	})
	return q, err
}

// precedes reports whether the question came before a message, which can then answer it.
func (q openQuestion) precedes(in store.Inbound) bool {
	switch {
	case q.logged.IsZero() || !in.At.After(q.logged):
		return false
	case !in.IsTyped(): // a button is taken only while its own question is open
		return true
	case in.Amends != "": // what was asked may no longer be wanted, so the question must not stay open
		return true
	case q.delivery == nil:
		return !q.underWay
	case q.delivery.Message != "":
		return chat.IsLater(cmp.Or(in.FirstID, in.ID), q.delivery.Message)
	}
	return in.At.After(q.delivery.At)
}

// answer makes a message the question's answer, if it can be. A yes, typed or pressed, to one that never
// arrived approves nothing, but closes it all the same, so that the task can go on. Nor does a yes that an edit has put there.
func (q openQuestion) answer(events []store.Event, in store.Inbound, message *store.Message) {
	if !q.precedes(in) {
		return
	}
	if agent.Answer(events, message); message.Decision != "" && in.Decision != "" {
		message.Decision = in.Decision
	} else if message.Decision != "" && in.Amends != "" || message.Decision.Approves() && (q.isInDoubt(in) || in.Edits > 0) {
		message.Decision = store.Undecided
	}
}

// isInDoubt reports whether the person may not have read the question before they sent a message: it did
// not all arrive, or it has no known place in the chat, as when it went as a file and its buttons failed.
func (q openQuestion) isInDoubt(in store.Inbound) bool {
	return q.delivery != nil && (q.delivery.Failed || in.IsTyped() && q.delivery.Message == "")
}

// forTask returns the messages in a seat's queue that a task may take now. While its question is being posted, typed
// messages wait, since it is not yet known whether they come after it in the chat. A press or a command does not wait.
func (q openQuestion) forTask(task store.Task, queue []store.Inbound) []store.Inbound {
	if q.underWay && !slices.ContainsFunc(queue, func(in store.Inbound) bool { return in.Command != "" || !in.IsTyped() }) {
		return nil
	}
	if task.Origin == nil || !task.Origin.Visiting && !task.Origin.Quiet {
		return queue
	}
	// While a task visits or is quiet, the person's messages wait for the conversation that they are in, but for an answer to its own question.
	answer := slices.IndexFunc(queue, func(in store.Inbound) bool { return in.Command == "" && q.precedes(in) })
	var taken []store.Inbound
	for i, in := range queue {
		if i == answer || in.Command != "" {
			taken = append(taken, in)
		}
	}
	return taken
}

package intake

import (
	"slices"

	"deckhand/bot/chat"
	"deckhand/store"
)

const (
	// maxQueue bounds a person's waiting messages and running tasks together, in
	// all threads. A chat app may let 100 messages be forwarded at once.
	maxQueue = 150
)

// overLimit reports whether a message is not to be queued, and then tells its sender why.
func (it *Intake) overLimit(tx *store.Tx, in store.Inbound) (bool, error) {
	if refusal := chat.Oversized(in.Text, len(in.Files)); refusal != nil {
		return true, it.Outbox.Refuse(tx, in.Seat, refusal.Reason)
	}
	tasks, err := tx.Tasks().Of(in.Person)
	running := slices.DeleteFunc(tasks, func(task store.Task) bool { return task.Question != 0 })
	if err != nil || tx.Inbox().Count(in.Person)+len(running) < maxQueue {
		return false, err
	}
	if in.Command == "" {
		return true, it.Outbox.Refuse(tx, in.Seat, queueFull.With(maxQueue))
	}
	// A command gets through, unless the same one is waiting and will answer for both.
	queue, err := tx.Inbox().At(in.Seat)
	for _, waiting := range slices.Backward(queue) {
		if waiting.Command == "" || waiting.Command == in.Command {
			return waiting.Command != "", err
		}
	}
	return false, err
}

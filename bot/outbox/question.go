package outbox

import (
	"time"

	"deckhand/store"
)

// recordQuestion tells a task how its question was delivered, if a try has just taken that out of the outbox.
// One that was posted only in part has failed, until the file with the whole of it arrives. An upload
// gives no id, so the buttons that follow that file mark its place in the chat.
func (o *Outbox) recordQuestion(tx *store.Tx, r tryResult) error {
	out := r.out
	if out.Question == 0 || tx.Outbox().Has(out) {
		return nil
	}
	return tx.Tasks().Change(out.Conversation, func(task *store.Task) {
		switch {
		case task.Question != out.Question:
			return
		case task.Delivery != nil && out.File == nil: // only its buttons
			task.Delivery.Message = r.id
		default:
			failed := r.failure != nil || out.File == nil && (out.Apology || out.Attached)
			task.Delivery = &store.Delivery{At: time.Now(), Message: r.id, Failed: failed}
		}
		tx.AfterCommit(func() { o.QuestionLeft(task.Seat) })
	})
}

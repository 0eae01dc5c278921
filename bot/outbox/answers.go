package outbox

import (
	"fmt"

	"deckhand/store"
)

// answerPosts has, by [store.MessageKey], the task in whose answer a message of the bot's stands.
const answerPosts store.Notes = "answer_posts"

// recordAnswer notes to which task a message that was just posted belongs. It must be called while the entry is still in the outbox.
func recordAnswer(tx *store.Tx, r tryResult) error {
	out := r.out
	if r.id == "" || r.failure != nil || out.Task == 0 || out.Question != 0 || out.Aside || !tx.Outbox().Has(out) {
		return nil
	}
	return answerPosts.Put(tx, fmt.Sprint(out.Conversation, " ", out.Task), store.MessageKey(store.Seat{Person: out.Person, Thread: out.Thread}, r.id)...)
}

// AnswerAt returns the task of a person's that one of the bot's messages answers, as its conversation and first event. They are zero for any other message.
func AnswerAt(tx *store.Tx, in store.Seat, messageID string) (conversation string, first uint64) {
	_, _ = fmt.Sscan(answerPosts.Get(tx, store.MessageKey(in, messageID)...).Value, &conversation, &first)
	return conversation, first
}

// LatestAnswer returns the id of the last message, up to a given one, for which [AnswerAt] has a task. It is empty if there is none.
func LatestAnswer(tx *store.Tx, in store.Seat, upTo string) (messageID string) {
	return answerPosts.Floor(tx, store.MessageKey(in, upTo)...)
}

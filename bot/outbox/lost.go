package outbox

import (
	"deckhand/bot/chat"
	"deckhand/store"
)

// lostPosts marks, by person and conversation, those whose latest post was dropped because nothing gets to its thread.
const lostPosts store.Notes = "lost_posts"

func recordLoss(tx *store.Tx, r tryResult) error {
	switch key := []string{string(r.out.Person), r.out.Conversation}; {
	case r.out.Task == 0 || !tx.Outbox().Has(r.out):
	case chat.IsUnreachable(r.failure):
		return lostPosts.Put(tx, "", key...)
	case r.failure == nil && lostPosts.Has(tx, key...):
		return lostPosts.Delete(tx, key...)
	}
	return nil
}

// HasLost reports whether a conversation's latest post was dropped because nothing gets to its thread.
func HasLost(tx *store.Tx, person store.Person, conversation string) bool {
	return lostPosts.Has(tx, string(person), conversation)
}

// DismissLoss clears what [HasLost] reports, once the caller has acted on it.
func DismissLoss(tx *store.Tx, person store.Person, conversation string) error {
	return lostPosts.Delete(tx, string(person), conversation)
}

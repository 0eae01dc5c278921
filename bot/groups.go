package bot

import (
	"slices"
	"time"

	"deckhand/internal/say"
	"deckhand/store"
)

// What follows is for a platform whose groups have no thread for each request.

// FormerChat returns the id by which a chat was first known, or nothing if it has had only this one.
func (b *Bot) FormerChat(platform, chat string) (former string, err error) {
	err = b.store.View(func(tx *store.Tx) (err error) {
		former, err = tx.FormerChat(platform, chat)
		return err
	})
	return former, ignoreDamage(err)
}

// SetFormerChat records that a chat has a new id.
func (b *Bot) SetFormerChat(platform, chat, former string) error {
	return b.accept(func(tx *store.Tx) error { return tx.PutFormerChat(platform, chat, former) })
}

// Decline answers a message with the reason why it is not taken, and does nothing else about it.
func (b *Bot) Decline(message Incoming, reason say.Text) error {
	return b.accept(func(tx *store.Tx) error {
		if first, err := tx.FirstSight(message.Thread, "declined "+message.ID); !first || err != nil {
			return err
		}
		return b.refuse(tx, message.Seat, reason)
	})
}

// Gathers reports whether an album is being put together at a seat.
func (b *Bot) Gathers(seat store.Seat) bool {
	return b.holds(func(tx *store.Tx) bool {
		album, _ := openAlbum(tx, seat)
		return album != nil
	})
}

// Asked returns the id of the message that is being worked on at a seat, or nothing.
func (b *Bot) Asked(seat store.Seat) (id string) {
	_ = b.store.View(func(tx *store.Tx) error {
		conversation, err := tx.CurrentConversation(seat)
		if conversation != nil {
			id = lastMessage(tx, conversation, time.Now())
		}
		return err
	})
	return id
}

// Answered returns the id of the message that the text now going to a thread answers, or nothing.
// Texts leave an outbox in order, so that one is the first.
func (b *Bot) Answered(thread store.Thread) (id string) {
	_ = b.store.View(func(tx *store.Tx) error {
		queue, err := tx.Outbox(thread)
		i := slices.IndexFunc(queue, func(out store.Outgoing) bool { return out.Markdown != "" })
		if i >= 0 && queue[i].Conversation != "" {
			id = lastMessage(tx, &store.Conversation{ID: queue[i].Conversation}, queue[i].At)
		}
		return err
	})
	return id
}

func lastMessage(tx *store.Tx, conversation *store.Conversation, until time.Time) string {
	events, _ := tx.Events(conversation)
	for _, event := range slices.Backward(events) {
		if event.Message != nil && event.Message.ID != "" && !event.At.After(until) {
			return event.Message.ID
		}
	}
	return ""
}

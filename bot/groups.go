package bot

import (
	"slices"
	"time"

	"deckhand/internal/say"
	"deckhand/store"
)

// What follows is for a platform whose groups have no thread for each request.

// FormerChat returns the id by which a chat was first known, or nothing if it has had only this one.
func (b *Bot) FormerChat(platform, chat string) (string, error) {
	former, err := store.Read(b.store, func(tx *store.Tx) (string, error) { return tx.FormerChat(platform, chat) })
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
	return b.finds(func(tx *store.Tx) bool {
		album, _ := openAlbum(tx, seat)
		return album != nil
	})
}

// Asked returns the id of the message that is being worked on at a seat, or nothing.
func (b *Bot) Asked(seat store.Seat) string {
	id, _ := store.Read(b.store, func(tx *store.Tx) (string, error) {
		conversation, err := tx.CurrentConversation(seat)
		return lastMessage(tx, conversation, time.Now()), err
	})
	return id
}

// Answered returns the id of the message that the text now going to a thread answers, or nothing.
// Texts leave an outbox in order, so that one is the first.
func (b *Bot) Answered(thread store.Thread) string {
	id, _ := store.Read(b.store, func(tx *store.Tx) (string, error) {
		queue, err := tx.Outbox(thread)
		i := slices.IndexFunc(queue, func(out store.Outgoing) bool { return out.Markdown != "" })
		if i < 0 {
			return "", err
		}
		conversation, err := tx.Conversation(queue[i].Conversation)
		return lastMessage(tx, conversation, queue[i].At), err
	})
	return id
}

// lastMessage reads from the end of the log, which in a group goes on for months. The conversation may be nil.
func lastMessage(tx *store.Tx, conversation *store.Conversation, until time.Time) string {
	if conversation == nil {
		return ""
	}
	for seq := tx.LogLength(conversation); seq > 0; seq-- {
		if event, _ := tx.Event(conversation.ID, seq); event != nil && event.Message != nil && event.Message.ID != "" && !event.At.After(until) {
			return event.Message.ID
		}
	}
	return ""
}

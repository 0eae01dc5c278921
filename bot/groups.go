package bot

import (
	"deckhand/bot/chat"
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
func (b *Bot) Decline(message chat.Incoming, reason say.Text) error {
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

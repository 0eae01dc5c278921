package bot

import (
	"errors"

	"deckhand/store"
)

// finds reports whether a condition is true of the store. It is false of one that cannot be read.
func (b *Bot) finds(condition func(*store.Tx) bool) bool {
	found, _ := store.Read(b.store, func(tx *store.Tx) (bool, error) { return condition(tx), nil })
	return found
}

// account returns a blank one, with the error, if the person's cannot be read.
func (b *Bot) account(person store.Person) (store.Account, error) {
	return store.Read(b.store, func(tx *store.Tx) (store.Account, error) { return tx.Accounts().Get(person) })
}

func (b *Bot) events(conversation *store.Conversation) ([]store.Event, error) {
	return store.Read(b.store, func(tx *store.Tx) ([]store.Event, error) { return tx.Logs().Events(conversation) })
}

// conversation returns a seat's current conversation, which may be nil, and its log.
func (b *Bot) conversation(seat store.Seat) (conversation *store.Conversation, events []store.Event, err error) {
	err = b.store.View(func(tx *store.Tx) (err error) {
		if conversation, err = tx.Conversations().Current(seat); conversation != nil {
			events, err = tx.Logs().Events(conversation)
		}
		return err
	})
	return conversation, events, err
}

// ignoreDamage is for a record that can be done without, or a conversation that its worker will set aside.
func ignoreDamage(err error) error {
	if errors.Is(err, store.ErrDamaged) {
		return nil
	}
	return err
}

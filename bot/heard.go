package bot

import (
	"time"

	"deckhand/store"
)

// Heard implements [chat.Inbox].
func (b *Bot) Heard(platform string) (until time.Time, threads []store.Thread, err error) {
	err = b.store.View(func(tx *store.Tx) (err error) {
		threads = tx.Conversations().Threads(platform)
		until, err = tx.Heard(platform)
		return err
	})
	return until, threads, err
}

// SetHeard implements [chat.Inbox].
func (b *Bot) SetHeard(platform string, until time.Time) error {
	return b.store.TryUpdate(func(tx *store.Tx) error {
		if before, _ := tx.Heard(platform); before.After(until) {
			return nil
		}
		return tx.PutHeard(platform, until)
	})
}

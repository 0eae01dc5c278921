package bot

import "deckhand/store"

// schedules answers the command of that name.
func (b *Bot) schedules(_ *store.Tx, r request) (string, error) { return help(nil, r) }

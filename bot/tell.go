package bot

import (
	"deckhand/bot/chat"
	"deckhand/internal/say"
	"deckhand/store"
)

// post puts an entry in the outbox, to be sent once that is on disk.
func (b *Bot) post(tx *store.Tx, out store.Outgoing) error {
	tx.AfterCommit(func() { b.outbox.send(out.Thread) })
	return tx.Outbox().Put(out)
}

// tell posts one of the catalogue's texts, in the person's language.
func (b *Bot) tell(tx *store.Tx, to store.Seat, text say.Text) error {
	language := languageOf(tx, to.Person)
	return b.post(tx, store.Outgoing{Thread: to.Thread, Markdown: text.In(language), Language: language})
}

// languageOf falls back on English, since a record that cannot be read must not silence the bot.
func languageOf(tx *store.Tx, person store.Person) say.Language {
	account, _ := tx.Accounts().Get(person)
	return account.Language
}

// direct returns the person's private thread, if the bot can write there first.
func (b *Bot) direct(person store.Person) (seat store.Seat, ok bool) {
	caller, ok := b.platforms[person.Platform()].(chat.Caller)
	if ok {
		seat = store.Seat{Person: person, Thread: caller.Direct(person)}
	}
	return seat, ok
}

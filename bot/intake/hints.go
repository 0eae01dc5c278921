package intake

import (
	"cmp"
	"errors"
	"slices"
	"strings"
	"time"
	"unicode"

	"deckhand/bot/chat"
	"deckhand/bot/outbox"
	"deckhand/internal/say"
	"deckhand/store"
)

// hinted marks, by person, chat and thread, who has been told there to mention the bot.
const hinted store.Notes = "hinted"

func hintKey(seat store.Seat) []string {
	return []string{string(seat.Person), seat.Thread.Chat, seat.Thread.ID}
}

// needsHint reports whether the writer of a message that was passed over may be waiting for the bot, and has not been told why it is silent.
// A hint that everyone would see is given only just after an answer.
func needsHint(tx *store.Tx, message chat.Incoming, platform chat.Platform) bool {
	if message.Audience != chat.ToThread || isWholeGroup(message.Thread) || platform == nil || hinted.Has(tx, hintKey(message.Seat)...) {
		return false
	}
	justAnswered := time.Since(answeredIn.Get(tx, threadKey(message.Thread)...).At) < followUpTime
	return (platform.Traits().Whispers || justAnswered) && !callsByName(tx, message)
}

// callsByName reports whether a message begins or ends with the name of someone else whom the bot knows, as in "Bob, look" or "thanks Bob".
func callsByName(tx *store.Tx, message chat.Incoming) bool {
	wordsIn := func(text string) []string {
		return strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return !unicode.IsLetter(r) })
	}
	words := wordsIn(message.Text)
	accounts, _ := tx.Accounts().All()
	return len(words) > 0 && slices.ContainsFunc(accounts, func(other store.Account) bool {
		name := wordsIn(other.Name)
		return other.Person != message.Person && len(name) > 0 && (name[0] == words[0] || name[0] == words[len(words)-1])
	})
}

// giveHint marks its post as an Apology, so that if the platform refuses it, no notice of that is posted to the thread.
func giveHint(tx *store.Tx, via *outbox.Outbox, to chat.Incoming) error {
	language := cmp.Or(say.Detect(to.Text), tx.Accounts().Language(to.Person), say.OfLocale(to.Locale))
	return errors.Join(hinted.Put(tx, "", hintKey(to.Seat)...), via.Post(tx, store.Outgoing{
		Thread: to.Thread, Markdown: mentionMe.In(language), Language: language, ReplyTo: to.ID, OnlyFor: to.Person, Apology: true,
	}))
}

var mentionMe = say.New(
	"If that was for me, mention me: where several people talk, I answer only when I am called. I won't say this again here.",
	"如果这条消息是发给我的，请 @ 我：多人交谈时，我只在被叫到时才回答。这里我不会再提醒。")

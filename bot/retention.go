package bot

import (
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"time"

	"deckhand/agent"
	"deckhand/bot/markup"
	"deckhand/internal/say"
	"deckhand/store"
)

const (
	// A conversation is not renewed before leastAge, however short the retention,
	// and by preference only after a lull.
	leastAge, lull = 24 * time.Hour, time.Hour
	// Its successor starts with the latest exchanges: carriedBytes in all, and carriedRunes of each side of one.
	carriedBytes, carriedRunes = 6000, 700

	renewedNotice = "This conversation follows on from a long one, of which only the last exchanges are repeated here. " +
		"That one's files are still in %s: look there for any that the person mentions. Its Python variables are gone."
	noticeRenewed store.NoticeKind = "renewed"
)

// prune runs at the start, and then often enough that nothing stays much past its time.
func (b *Bot) prune() {
	for {
		removed, err := b.store.Prune(b.life, b.config.Retention)
		if err != nil && b.life.Err() == nil {
			slog.Warn("cannot prune all of the store; will try again", "error", err)
		}
		if removed > 0 {
			slog.Info("pruned idle conversations", "count", removed, "retention", b.config.Retention)
		}
		if !sleep(b.life, min(max(b.config.Retention/10, time.Second), time.Hour), nil) {
			return
		}
	}
}

// renewIfOld bounds the conversation that is never idle. Between two tasks, one
// that is older than the retention gets a successor, and is pruned in its turn.
func (b *Bot) renewIfOld(old *store.Conversation, next store.Inbound) (current *store.Conversation, err error) {
	if !b.isWorn(old, nil) {
		return old, nil
	}
	events, err := b.events(old)
	if err != nil || !b.isWorn(old, events) {
		return old, err
	}
	err = b.store.Update(func(tx *store.Tx) (err error) {
		current, err = renew(tx, old, events, topic(next))
		return errors.Join(err, b.tell(tx, old.Seat, say.Renewed.With(old.Started.Format(time.DateOnly), markup.Escape(old.Folder))))
	})
	return current, err
}

// isWorn reports whether it is time for a successor. Without the log it goes by age alone.
func (b *Bot) isWorn(c *store.Conversation, events []store.Event) bool {
	span, age := max(b.config.Retention, leastAge), time.Since(c.Started)
	inUse := len(events) > 0 && time.Since(events[len(events)-1].At) < lull
	return b.config.Retention != 0 && age >= span && (!inUse || age >= span+leastAge)
}

// renew starts a conversation's successor at its seat, which takes over its schedules.
func renew(tx *store.Tx, old *store.Conversation, events []store.Event, topic string) (*store.Conversation, error) {
	current, err := tx.Conversations().Start(old.Seat, topic)
	if err != nil {
		return nil, err
	}
	notice := &store.Notice{Kind: noticeRenewed, Text: fmt.Sprintf(renewedNotice, agent.Folder(old))}
	_, err = tx.Logs().Append(current, append([]store.Event{{Notice: notice}}, lastExchanges(events)...)...)
	return current, errors.Join(err, tx.HandOnSchedules(old, current.ID))
}

// lastExchanges retells the latest tasks as what was asked and what was answered.
func lastExchanges(events []store.Event) (retold []store.Event) {
	var asked, answered string
	room := carriedBytes
	keep := func() {
		asked, answered = abridged(asked), abridged(answered)
		if room -= len(asked) + len(answered); room >= 0 && asked != "" && answered != "" {
			retold = slices.Insert(retold, 0, store.Event{Message: &store.Message{Text: asked}}, store.Event{Reply: &store.Reply{Text: answered}})
		}
	}
	for _, event := range slices.Backward(events) {
		switch {
		case room < 0:
			return retold
		case event.End != nil:
			keep()
			asked, answered = "", event.End.Text
		case event.Message != nil:
			var names string
			for _, upload := range event.Message.Uploads {
				names += "[" + upload.Name + "] "
			}
			asked = agent.Lines(names+event.Message.Text, asked)
		}
	}
	keep()
	return retold
}

func abridged(text string) string {
	if short := fmt.Sprintf("%.*s", carriedRunes, text); short != text {
		return short + "…"
	}
	return text
}

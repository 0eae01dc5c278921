package bot

import (
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"time"

	"deckhand/agent/attach"
	"deckhand/agent/history"
	"deckhand/agent/workspace"
	"deckhand/bot/command"
	"deckhand/bot/markup"
	"deckhand/internal/async"
	"deckhand/internal/trim"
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
	renewedInPlaceNotice                  = "This conversation follows on from a long one, of which only the last exchanges are repeated here. Its files are still in your folder, and its transcript in .history/."
	noticeRenewed        store.NoticeKind = "renewed"
)

// retention removes what has been idle for its period, which is zero to keep all.
type retention struct {
	parts
	period time.Duration
}

// keepPruning prunes at the start, and then often enough that nothing stays much past its time.
func (r retention) keepPruning() {
	var keepers []store.Keeper
	for _, e := range r.extensions {
		if e.Keeps != nil {
			keepers = append(keepers, e.Keeps)
		}
	}
	for {
		removed, err := r.store.Prune(r.life, r.period, keepers...)
		err = errors.Join(err, command.PruneOffers(r.life, r.store))
		for _, e := range r.extensions {
			if e.OnPrune != nil {
				err = errors.Join(err, e.OnPrune(r.life))
			}
		}
		if err != nil && r.life.Err() == nil {
			slog.Warn("cannot prune all of the store; will try again", "error", err)
		}
		if removed > 0 {
			slog.Info("pruned idle conversations", "count", removed, "retention", r.period)
		}
		if !async.Sleep(r.life, min(max(r.period/10, time.Second), time.Hour), nil) {
			return
		}
	}
}

// renewIfOld keeps a conversation that is never idle from growing for ever. Between two tasks, one
// that is older than the retention gets a successor, and is pruned in its turn.
func (r retention) renewIfOld(old *store.Conversation, next store.Inbound) (current *store.Conversation, err error) {
	if !r.isWorn(old, nil) {
		return old, nil
	}
	events, err := readLog(r.store, old)
	if err != nil || !r.isWorn(old, events) {
		return old, err
	}
	err = r.store.Update(func(tx *store.Tx) (err error) {
		current, err = r.renew(tx, old, events, topic(next))
		return errors.Join(err, r.outbox.Tell(tx, old.Seat, renewed.With(old.Started.Format(time.DateOnly), markup.Escape(old.Folder))))
	})
	return current, err
}

// isWorn reports whether a conversation is old enough to be replaced by a successor. Without the log it goes by age alone.
func (r retention) isWorn(c *store.Conversation, events []store.Event) bool {
	span, age := max(r.period, leastAge), time.Since(c.Started)
	inUse := len(events) > 0 && time.Since(events[len(events)-1].At) < lull
	return r.period != 0 && age >= span && (!inUse || age >= span+leastAge)
}

// renew starts a conversation's successor at its seat.
func (r retention) renew(tx *store.Tx, old *store.Conversation, events []store.Event, topic string) (*store.Conversation, error) {
	current, err := tx.Conversations().StartIn(old.Seat, old.Work, topic)
	if err != nil {
		return nil, err
	}
	if store.Outlined(events) > 0 { // the last exchanges may lie behind a summary
		if whole, unread := tx.Logs().Events(old); unread == nil {
			events = whole
		}
	}
	notice := &store.Notice{Kind: noticeRenewed, Text: fmt.Sprintf(renewedNotice, workspace.Folder(old))}
	if r.isKept(tx, old) {
		notice.Text, notice.DealtWith, err = renewedInPlaceNotice, attach.DealtWith(events), tx.Conversations().Inherit(current, old.Folder)
	}
	_, appendErr := tx.Logs().Append(current, append([]store.Event{{Notice: notice}}, lastExchanges(history.InView(events))...)...)
	return current, errors.Join(err, appendErr, r.extensions.onReplace(tx, old, current.ID))
}

func (r retention) isKept(tx *store.Tx, c *store.Conversation) bool {
	return slices.ContainsFunc(r.extensions, func(e Extension) (kept bool) {
		if e.Keeps != nil {
			kept, _ = e.Keeps(tx, c) // whatever cannot read its record has no use for the folder
		}
		return kept
	})
}

// lastExchanges retells the latest tasks as what was asked and what was answered.
func lastExchanges(events []store.Event) (retold []store.Event) {
	var asked, answered string
	room := carriedBytes
	keep := func() {
		asked, answered = trim.Abridged(asked, carriedRunes), trim.Abridged(answered, carriedRunes)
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
			asked = history.Lines(names+event.Message.Text, asked)
		}
	}
	keep()
	return retold
}

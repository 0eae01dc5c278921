package bot

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"deckhand/store"
)

func TestAConversationInDailyUseIsRenewedAndItsPastPruned(t *testing.T) {
	onWire(t, nil, func(w *wire) {
		w.config = func(config *Config) { config.Retention = 10 * 24 * time.Hour }
		w.restart()
		var first, current *store.Conversation
		w.check(w.store.Update(func(tx *store.Tx) (err error) {
			first, err = tx.Conversations().Start(ada, "first")
			return err
		}))
		current = first
		for day := range 45 {
			var err error
			current, err = w.bot.loops.retention.renewIfOld(current, store.Inbound{})
			w.check(err)
			w.check(w.store.Update(func(tx *store.Tx) error {
				_, err := tx.Logs().Append(current, store.Event{Message: &store.Message{Text: fmt.Sprint("q", day)}},
					store.Event{End: &store.End{Text: fmt.Sprint("a", day, strings.Repeat(" and so on", 200))}})
				return err
			}))
			time.Sleep(24 * time.Hour)
		}
		_, events, err := w.store.CurrentLog(ada)
		w.check(err)
		var asked []string
		for _, event := range events {
			if event.Message != nil {
				asked = append(asked, event.Message.Text)
			}
		}
		if !slices.Equal(asked, strings.Fields("q32 q33 q34 q35 q36 q37 q38 q39 q40 q41 q42 q43 q44")) {
			t.Errorf("the log has %q", asked)
		}
		if said := w.posts; len(said) != 4 || !strings.Contains(said[0], first.Folder) || !strings.Contains(events[0].Notice.Text, "/workspace/2000-01-31-") {
			t.Errorf("the person was told %q, and the model %q", said, events[0].Notice.Text)
		}
		w.check(w.store.View(func(tx *store.Tx) error {
			event, err := tx.Logs().Event(first.ID, 1)
			if event != nil {
				t.Error("the first log is still there")
			}
			return err
		}))
	})
}

package intake

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"deckhand/bot/chat"
	"deckhand/store"
)

// ask opens a task at the counter's seat, with a question.
func (c *counter) ask(question store.Question) (conversation *store.Conversation) {
	c.check(c.Store.Update(func(tx *store.Tx) (err error) {
		conversation, _ = tx.Conversations().Start(c.seat, "topic")
		_, err = tx.Logs().Append(conversation, store.Event{Result: &store.Result{Status: store.StatusPending, Question: &question}})
		return errors.Join(err, tx.Tasks().Put(store.Task{Conversation: conversation.ID, Seat: c.seat, Question: 1}))
	}))
	return conversation
}

// heeded returns those of a person's unaddressed messages that are taken to be for the bot.
func (c *counter) heeded(from store.Person, texts ...string) (meant []string) {
	for _, text := range texts {
		message := chat.Incoming{Seat: store.Seat{Person: from, Thread: c.seat.Thread}, Text: text, Audience: chat.ToThread}
		c.check(c.Store.Update(func(tx *store.Tx) error {
			is, err := isMeantForBot(tx, message, c.inbound(message))
			if is {
				meant = append(meant, text)
			}
			return err
		}))
	}
	return meant
}

func TestTalkAmongPeopleIsNotTakenForAnAnswerOrACommand(t *testing.T) {
	for _, thread := range []string{"", "topic"} {
		atCounter(t, func(_ *testing.T, c *counter) {
			c.seat.Thread.ID = thread
			ada := c.seat.Person
			c.heeded("telegram:2", "hello all")
			conversation := c.ask(store.Question{Options: []string{"Approve", "Decline"}})
			c.want(c.heeded(ada, "ok", "at ten", "cancel"), "ok", "at ten", "cancel")
			c.want(c.heeded("telegram:2", "lunch?", "Approve", "stop"))
			c.want(c.heeded(ada, "ok", "sure", "approve", "at ten"), "approve", "at ten")

			time.Sleep(followUpTime)
			if late := c.heeded(ada, "approve", "good morning", "help"); thread == "" {
				c.want(late)
			} else {
				c.want(late, "approve", "good morning", "help")
			}

			c.check(c.Store.Update(func(tx *store.Tx) error {
				return errors.Join(tx.Tasks().Close(conversation.ID), NoteAnswered(tx, c.seat, conversation.ID))
			}))
			c.want(c.heeded(ada, "thanks", "cancel", "files"), "files")
		})
	}
}

func TestAPasswordIsWithheldFromWhatQuotesIt(t *testing.T) {
	typed, kept := store.Remark{Stamp: "100", Text: "sesame"}, store.Remark{Stamp: "7", Text: "sesame"}
	for _, password := range []chat.Incoming{{Stamp: "100", Text: "sesame"}, {Stamp: "100", Quoted: []store.Remark{kept}, Album: true}} {
		atCounter(t, func(t *testing.T, c *counter) {
			c.seat.Thread.Private = true
			conversation := c.ask(store.Question{SecretFor: "https://shop.test"})
			password.Seat, password.ID = c.seat, "1"
			c.check(c.Receive(t.Context(), password))
			c.want(c.waiting(), "{{pas+0")

			c.check(c.Store.Update(func(tx *store.Tx) error { return tx.Tasks().Close(conversation.ID) }))
			c.seat.Thread = store.Thread{Platform: "telegram", Chat: "a group"}
			quoted := append([]store.Remark{{Stamp: "101", Text: "harmless"}, typed}, password.Quoted...)
			c.check(c.Receive(t.Context(), chat.Incoming{Seat: c.seat, ID: "2", Text: "this one", Quoted: quoted}))
			var stored []store.Inbound
			c.check(c.Store.View(func(tx *store.Tx) (err error) {
				stored, err = tx.Inbox().All()
				return err
			}))
			if text := fmt.Sprint(stored); strings.Contains(text, "sesame") || !strings.Contains(text, "harmless") {
				t.Errorf("stored: %s", text)
			}
		})
	}
}

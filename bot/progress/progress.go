// Package progress shows a task while it runs, as best it can: its card, the draft of its reply, and the
// platform's own signs of life. It also says what is posted for each event, which the outbox then delivers for certain.
package progress

import (
	"context"
	"slices"
	"time"

	"deckhand/agent"
	"deckhand/agent/jobs"
	"deckhand/bot/chat"
	"deckhand/bot/outbox"
	"deckhand/internal/async"
	"deckhand/store"
)

// Reporter shows the progress of all tasks, until Life ends.
type Reporter struct {
	Life      context.Context
	Store     *store.Store
	Outbox    *outbox.Outbox
	Platforms chat.Platforms
	Wording   Wording
	Views     *agent.Views
	// PageLink, if set, returns the address of a task's page, which is good for a while from a time.
	PageLink func(task store.Task, from time.Time) string

	statuses         async.Loops[store.Thread]
	acknowledgements async.Loops[string]
}

// Close waits for the calls under way, once Life has ended.
func (r *Reporter) Close() {
	r.acknowledgements.Close()
	r.statuses.Close()
}

// linkOf leads to a task's page. Where others read the card, it is a button that only the owner can use.
func (r *Reporter) linkOf(task store.Task, finished bool, now time.Time) *chat.Link {
	if r.PageLink == nil {
		return nil
	}
	link := &chat.Link{Button: store.Button{Label: pageWatch.In(task.Language)}}
	if finished {
		link.Label = pageOpen.In(task.Language)
	}
	if task.Thread.Private {
		link.URL = r.PageLink(task, now)
	} else {
		link.Value = chat.ButtonValue{ID: task.Conversation, Seq: task.First, Option: chat.PageOption}.String()
	}
	return link
}

// StoredCard draws a task's card from its log, for the outbox.
func (r *Reporter) StoredCard(task store.Task) (chat.Card, error) {
	conversation := &store.Conversation{ID: task.Conversation}
	events, err := store.Read(r.Store, func(tx *store.Tx) ([]store.Event, error) { return tx.Logs().From(conversation, task.First) })
	if err != nil {
		return chat.Card{}, err
	}
	subAgents, err := readSubAgents(&jobs.Reader{Store: r.Store, Conversation: conversation}, task, events)
	return r.cardOf(task, events, subAgents, false, time.Now()), err
}

// HasSteps reports whether events hold a tool call, which gives a task a card.
func HasSteps(events []store.Event) bool {
	return slices.ContainsFunc(events, func(e store.Event) bool { return e.Reply != nil && len(e.Reply.Calls) > 0 })
}

// Package intake takes what the platforms hear, and decides whether it is for the bot and at which seat it is to wait.
// Each decision commits with the message, before the platform is acknowledged. Start with Receive, in receive.go.
package intake

import (
	"context"
	"time"

	"deckhand/agent"
	"deckhand/bot/access"
	"deckhand/bot/chat"
	"deckhand/bot/command"
	"deckhand/bot/outbox"
	"deckhand/bot/progress"
	"deckhand/internal/async"
	"deckhand/store"
)

// Intake implements [chat.Inbox], until Life ends.
type Intake struct {
	Life      context.Context
	Store     *store.Store
	Outbox    *outbox.Outbox
	Platforms chat.Platforms
	Access    *access.Access
	Table     *command.Table
	Progress  *progress.Reporter
	// Secrets takes the passwords and tokens that people give, which are never stored.
	Secrets *agent.Secrets
	// Wake is called when a seat's inbox has changed. It must not wait.
	Wake func(store.Seat)
	// Started is when the process began to listen.
	Started time.Time

	HealthReports
	albums async.Loops[store.Seat]
}

// These belong to the adapters: heardUntil is by platform, and formerChats by platform and chat.
const (
	heardUntil  store.Bucket[time.Time] = "heard_until"
	formerChats store.Bucket[string]    = "former_chats"
)

// Close waits for its goroutines, once Life has ended.
func (it *Intake) Close() { it.albums.Close() }

// Enqueue adds a message to its seat's inbox, with no checks.
func (it *Intake) Enqueue(tx *store.Tx, in store.Inbound) error {
	in.Interrupts = it.Table.Find(in.Command).Interrupts
	tx.AfterCommit(func() { it.Wake(in.Seat) })
	_, err := tx.Inbox().Add(in)
	return err
}

// accept stores what a platform hands over. It does not wait on a full disk,
// since the platform keeps what is not acknowledged, and what little room is
// left belongs to the work that was accepted before.
func (it *Intake) accept(change func(*store.Tx) error) error {
	if !it.Store.HasRoom(0) {
		return store.ErrFull
	}
	return it.Store.TryUpdate(change)
}

// isTrue reports whether a condition holds of the store. It is false of one that cannot be read.
func isTrue(st *store.Store, condition func(*store.Tx) bool) bool {
	holds, _ := store.Read(st, func(tx *store.Tx) (bool, error) { return condition(tx), nil })
	return holds
}

// Commands implements [chat.Inbox].
func (it *Intake) Commands() chat.Commands { return it.Table }

// Paced implements [chat.Inbox].
func (it *Intake) Paced(ctx context.Context, to store.Thread, call chat.Call, request func() error) error {
	priority := outbox.PriorityCard
	if call == chat.CallRead {
		priority = outbox.PriorityProgress
	}
	for {
		if err := it.Outbox.Call(ctx, to, priority).Do(call, request); !chat.IsThrottled(err) {
			return err
		}
	}
}

// Heard implements [chat.Inbox].
func (it *Intake) Heard(platform string) (until time.Time, threads []store.Thread, err error) {
	err = it.Store.View(func(tx *store.Tx) (err error) {
		threads = tx.Conversations().Threads(platform)
		until, err = heardUntil.Get(tx, platform)
		return err
	})
	return until, threads, err
}

// SetHeard implements [chat.Inbox].
func (it *Intake) SetHeard(platform string, until time.Time) error {
	return it.Store.TryUpdate(func(tx *store.Tx) error {
		if before, _ := heardUntil.Get(tx, platform); before.After(until) {
			return nil
		}
		return heardUntil.Put(tx, until, platform)
	})
}

// FormerChat implements [chat.Inbox].
func (it *Intake) FormerChat(platform, chatID string) (string, error) {
	former, err := store.Read(it.Store, func(tx *store.Tx) (string, error) { return formerChats.Get(tx, platform, chatID) })
	return former, store.IgnoreDamage(err)
}

// SetFormerChat implements [chat.Inbox].
func (it *Intake) SetFormerChat(platform, chatID, former string) error {
	return it.accept(func(tx *store.Tx) error { return formerChats.Put(tx, former, platform, chatID) })
}

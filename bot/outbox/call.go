package outbox

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"deckhand/bot/chat"
	"deckhand/internal/bug"
	"deckhand/store"
)

// rateLimitHolds has, by platform, the waits that it has asked for, so that they outlast a restart.
const rateLimitHolds store.Bucket[map[string]time.Time] = "rate_limit_holds"

// connection is a platform, with the limiter that paces the calls to it.
type connection struct {
	platform chat.Platform
	limiter  *limiter
	store    *store.Store
}

func connect(platform chat.Platform, st *store.Store) *connection {
	traits := platform.Traits()
	holds, err := store.Read(st, func(tx *store.Tx) (map[string]time.Time, error) { return rateLimitHolds.Get(tx, traits.Name) })
	if err != nil {
		slog.Warn("cannot read the waits that a platform asked for", "platform", traits.Name, "error", err)
	}
	return &connection{platform, newLimiter(traits.Rates, holds), st}
}

// PlatformCall makes calls to a platform about one thread, each when the rate limits allow it.
type PlatformCall struct {
	over     *connection
	to       store.Thread
	priority Priority
	// life and GiveUp, which may be nil, end the wait for a turn, and not the call itself.
	life   context.Context
	GiveUp <-chan struct{}
}

// Call returns a [PlatformCall] whose waits end with ctx.
func (o *Outbox) Call(ctx context.Context, to store.Thread, priority Priority) PlatformCall {
	return PlatformCall{over: o.connections[to.Platform], to: to, priority: priority, life: ctx}
}

// Do makes a request in its turn, or returns [chat.ErrGaveUp]. If it is throttled, later calls wait as the platform asks.
func (c PlatformCall) Do(call chat.Call, request func() error) error {
	limiter := c.over.limiter
	if !limiter.wait(c.life, c.GiveUp, c.to.Chat, call, c.priority) {
		return chat.ErrGaveUp
	}
	err := bug.Catch(request) // a card that cannot be drawn then counts as failing, and lets the answer go first
	if throttled, ok := errors.AsType[*chat.Throttled](err); ok {
		limiter.hold(c.to.Chat, call, throttled.Wait)
		if err := c.over.store.TryUpdate(func(tx *store.Tx) error { return rateLimitHolds.Put(tx, limiter.held(), c.to.Platform) }); err != nil {
			slog.Warn("cannot record a wait that a platform asked for", "platform", c.to.Platform, "error", err)
		}
	}
	return err
}

// isUp reports whether the platform answers before ctx ends. One that cannot be asked counts as up.
func (c PlatformCall) isUp(ctx context.Context) bool {
	pinger, ok := c.over.platform.(chat.Pinger)
	if !ok {
		return true
	}
	c.life = ctx
	err := c.Do(chat.CallPing, func() error { return pinger.Ping(ctx) })
	return ctx.Err() == nil && (err == nil || chat.IsRefusal(err))
}

// posting is a message that is to appear once.
type posting struct {
	// name is unique within the store, and since is a time before the first try.
	name  string
	since time.Time
	// unsure is set if an earlier try may have got through, and failures counts the tries.
	unsure   bool
	failures int
}

// maxLookUps is how often the search for a message that may have been posted can fail before a repeat is risked rather than silence.
const maxLookUps = 8

// findOrLabel returns the platform through which to post a message, and its id if it is there already.
func (c PlatformCall) findOrLabel(ctx context.Context, message posting) (platform chat.Platform, id string, err error) {
	platform = c.over.platform
	labeller, ok := platform.(chat.Labeller)
	if !ok {
		return platform, "", nil
	}
	label := c.over.store.Install() + ":" + message.name
	if message.unsure {
		err = c.Do(chat.CallRead, func() (err error) {
			id, err = labeller.Find(ctx, c.to, label, message.since)
			return err
		})
	}
	if chat.IsRefusal(err) || chat.IsUncertain(err) && message.failures >= maxLookUps {
		slog.WarnContext(ctx, "cannot tell whether a message was posted, so posting it again", "platform", c.to.Platform, "chat", c.to.Chat, "error", err)
		err = nil
	}
	return labeller.Labelled(label), id, err
}

// ShowCard posts or edits a task's card, and returns its id. It draws the card
// only when its turn has come, so that changes made meanwhile merge.
func (c PlatformCall) ShowCard(ctx context.Context, task store.Task, unsure bool, failures int, draw func() (chat.Card, error)) (string, error) {
	platform, found, err := c.findOrLabel(ctx, posting{
		name: fmt.Sprint(task.Conversation, ":", task.First), since: task.Started,
		unsure: unsure && task.Card == "", failures: failures,
	})
	if err != nil {
		return "", err
	}
	id, call := cmp.Or(task.Card, found), chat.CallEdit
	if id == "" {
		call = chat.CallPost
	}
	err = c.Do(call, func() error {
		card, err := draw()
		if err == nil {
			id, err = platform.Show(ctx, c.to, id, card)
		}
		return err
	})
	return id, err
}

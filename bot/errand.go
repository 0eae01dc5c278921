package bot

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

// connection is a platform, with the gate that paces the calls to it and the store that keeps the waits it asks for.
type connection struct {
	platform chat.Platform
	gate     *gate
	store    *store.Store
}

func connect(platform chat.Platform, st *store.Store) *connection {
	traits := platform.Traits()
	holds, err := store.Read(st, func(tx *store.Tx) (map[string]time.Time, error) { return tx.Holds(traits.Name) })
	if err != nil {
		slog.Warn("cannot read the waits that a platform asked for", "platform", traits.Name, "error", err)
	}
	return &connection{platform, newGate(traits.Rates, holds), st}
}

// errand is a reason to call a platform about a thread. Every such call goes through one.
type errand struct {
	over *connection
	to   store.Thread
	rank rank
	// life and giveUp end the wait for a turn, and not the call itself.
	life   context.Context
	giveUp <-chan struct{}
}

func (e errand) do(call chat.Call, request func() error) error {
	gate := e.over.gate
	if !gate.wait(e.life, e.giveUp, e.to.Chat, call, e.rank) {
		return chat.ErrGaveUp
	}
	err := bug.Catch(request) // a card that cannot be drawn then counts as failing, and lets the answer go first
	if throttled, ok := errors.AsType[*chat.Throttled](err); ok {
		gate.hold(e.to.Chat, call, throttled.Wait)
		if err := e.over.store.TryUpdate(func(tx *store.Tx) error { return tx.PutHolds(e.to.Platform, gate.held()) }); err != nil {
			slog.Warn("cannot record a wait that a platform asked for", "platform", e.to.Platform, "error", err)
		}
	}
	return err
}

// isUp reports whether the platform answers before ctx ends. One that cannot be asked counts as up.
func (e errand) isUp(ctx context.Context) bool {
	pinger, ok := e.over.platform.(chat.Pinger)
	if !ok {
		return true
	}
	e.life = ctx
	err := e.do(chat.CallPing, func() error { return pinger.Ping(ctx) })
	return ctx.Err() == nil && (err == nil || chat.IsRefusal(err))
}

// Paced implements [chat.Inbox].
func (b *Bot) Paced(ctx context.Context, to store.Thread, call chat.Call, request func() error) error {
	e := errand{over: b.connections[to.Platform], to: to, rank: rankCard, life: ctx}
	if call == chat.CallRead {
		e.rank = rankProgress
	}
	for {
		if err := e.do(call, request); !chat.IsThrottled(err) {
			return err
		}
	}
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

// lookUps is the number of failures after which a repeat is risked rather than silence.
const lookUps = 8

// once returns the platform through which to post a message, and its id if it is there already.
func (e errand) once(ctx context.Context, message posting) (platform chat.Platform, id string, err error) {
	platform = e.over.platform
	labeller, ok := platform.(chat.Labeller)
	if !ok {
		return platform, "", nil
	}
	label := e.over.store.Install() + ":" + message.name
	if message.unsure {
		err = e.do(chat.CallRead, func() (err error) {
			id, err = labeller.Find(ctx, e.to, label, message.since)
			return err
		})
	}
	if chat.IsRefusal(err) || chat.IsUncertain(err) && message.failures >= lookUps {
		slog.WarnContext(ctx, "cannot tell whether a message was posted, so posting it again", "platform", e.to.Platform, "chat", e.to.Chat, "error", err)
		err = nil
	}
	return labeller.Labelled(label), id, err
}

// showCard posts or edits a task's card, and returns its id. It draws the card
// only when its turn has come, so that changes made meanwhile merge.
func (e errand) showCard(ctx context.Context, task store.Task, unsure bool, failures int, draw func() (chat.Card, error)) (string, error) {
	platform, found, err := e.once(ctx, posting{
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
	err = e.do(call, func() error {
		card, err := draw()
		if err == nil {
			id, err = platform.Show(ctx, e.to, id, card)
		}
		return err
	})
	return id, err
}

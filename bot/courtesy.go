package bot

import (
	"context"
	"errors"
	"log/slog"
	"slices"
	"time"

	"deckhand/bot/chat"
	"deckhand/internal/say"
	"deckhand/store"
)

// courtesyPatience is how long a sign that the bot has heard is worth waiting for.
const courtesyPatience = 10 * time.Second

// courtesy makes a call that nothing depends on.
func (b *Bot) courtesy(to store.Thread, call chat.Call, request func(context.Context) error) error {
	ctx, cancel := context.WithTimeout(b.life, courtesyPatience)
	defer cancel()
	return errand{over: b.connections[to.Platform], to: to, rank: rankCard, life: ctx}.do(call, func() error { return request(ctx) })
}

// acknowledge shows at once that a message has arrived. One that steers a task is always
// acknowledged, in words if need be, since nothing else would show until the next step.
func (b *Bot) acknowledge(sentIn store.Thread, in store.Inbound, steers bool) {
	b.greeters.kick(b.life, sentIn.Chat+" "+in.ID, func(string, <-chan struct{}) (bool, error) {
		platform := b.platforms[sentIn.Platform]
		typist, types := platform.(chat.Typist)
		reactor, reacts := platform.(chat.Reactor)
		switch {
		case types && !steers:
			if isOpenAlbum(in) { // or else its task does that
				_ = b.courtesy(sentIn, chat.CallTyping, func(ctx context.Context) error { return typist.Typing(ctx, sentIn) })
			}
			return false, nil
		case reacts:
			err := b.courtesy(sentIn, chat.CallReact, func(ctx context.Context) error { return reactor.React(ctx, sentIn, in.ID) })
			if err == nil || b.life.Err() != nil {
				return false, nil
			}
			slog.Debug("cannot react to a message", "platform", sentIn.Platform, "error", err)
		}
		if !steers {
			return false, nil
		}
		return false, b.store.Update(func(tx *store.Tx) error {
			return b.refuse(tx, store.Seat{Person: in.Person, Thread: sentIn}, say.Noted.With())
		})
	})
}

// present has the platform's own status for a thread brought up to date.
func (b *Bot) present(thread store.Thread) {
	presenter, ok := b.platforms[thread.Platform].(chat.Presenter)
	if !ok {
		return
	}
	failures := 0
	b.presenters.kick(b.life, thread, func(thread store.Thread, wake <-chan struct{}) (bool, error) {
		err := b.courtesy(thread, chat.CallStatus, func(ctx context.Context) error { return presenter.Present(ctx, thread, b.activity(thread)) })
		if errors.Is(err, chat.ErrGaveUp) { // a thread that is left at work would seem so for long
			return b.life.Err() == nil, nil
		}
		failures++
		if wait, retry := chat.RetryIn(err, failures); retry && failures < lookUps {
			return sleep(b.life, wait, wake), nil
		}
		failures = 0
		return false, nil
	})
}

func (b *Bot) activity(thread store.Thread) chat.Activity {
	tasks, _ := store.Read(b.store, func(tx *store.Tx) ([]store.Task, error) { return tx.Tasks().In(thread) })
	switch {
	case slices.ContainsFunc(tasks, func(task store.Task) bool { return task.Question == 0 }):
		return chat.Working
	case len(tasks) > 0:
		return chat.Waiting
	}
	return chat.Idle
}

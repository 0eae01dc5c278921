package bot

import (
	"context"
	"errors"
	"log/slog"
	"time"

	"deckhand/agent"
	"deckhand/bot/internal/say"
	"deckhand/bot/markup"
	"deckhand/store"
)

// stubborn is the number of failures after which a file lets later posts go first.
const stubborn = 3

// deliver sends one message from a thread's outbox. An entry leaves only after
// the platform has taken it or refused it for good, so delivery is at least once.
func (b *Bot) deliver(thread store.Thread, wake <-chan struct{}) (more bool, err error) {
	var queue []store.Outgoing
	if err := b.store.View(func(tx *store.Tx) (err error) {
		queue, err = tx.Outbox(thread)
		return err
	}); err != nil || len(queue) == 0 {
		return false, err
	}
	platform := b.platforms[thread.Platform]
	out := nextToSend(queue, platform.Traits())
	if wait := time.Until(out.NotBefore); wait > 0 {
		return sleep(b.life, wait, wake), nil
	}

	ctx, cancel := context.WithCancel(context.WithoutCancel(b.life))
	defer cancel()
	defer context.AfterFunc(b.life, func() { time.AfterFunc(sendGrace, cancel) })()
	done, failure := b.sendOnce(ctx, platform, out)
	wait, retry := retryIn(failure, out.Failures+1)
	if failure != nil {
		slog.Warn("cannot deliver", "platform", thread.Platform, "chat", thread.Chat, "retrying", retry, "error", failure)
	}
	return true, b.store.Update(func(tx *store.Tx) error {
		next := out
		switch {
		case retry:
			next.Failures, next.NotBefore = out.Failures+1, time.Now().Add(wait)
		case !done: // a part that was refused does not take the rest with it
			next.Failures, next.PartsSent = 0, out.PartsSent+1
		case failure != nil && out.File != nil:
			next.File, next.Failures = nil, 0
			next.Markdown = say.SendRefused.With(markup.Escape(out.File.Name), markup.Escape(failure.Error()))
		default:
			return tx.DeleteOutgoing(out)
		}
		return tx.PutOutgoing(next)
	})
}

// nextToSend keeps to the queue's order, except that an answer never waits
// behind the edit of a card, nor behind anything else that keeps failing.
func nextToSend(queue []store.Outgoing, traits Traits) store.Outgoing {
	soonest := queue[0]
	for _, out := range queue {
		isEdit := out.Finished != nil && out.Finished.Card != "" && traits.EditInterval > 0
		if !isEdit && (out.Markdown != "" || out.Failures < stubborn) {
			return out
		}
		if out.NotBefore.Before(soonest.NotBefore) {
			soonest = out
		}
	}
	return soonest
}

// sendOnce makes one call to the platform, and reports whether that was all of the entry.
func (b *Bot) sendOnce(ctx context.Context, platform Platform, out store.Outgoing) (done bool, err error) {
	switch {
	case out.File != nil:
		return true, platform.Upload(ctx, out.Thread, out.File.Name, b.store.Path(out.Conversation, *out.File))
	case out.Finished != nil:
		var events []store.Event
		conversation := &store.Conversation{ID: out.Finished.Conversation}
		if err := b.store.View(func(tx *store.Tx) (err error) {
			events, err = tx.Events(conversation)
			return err
		}); err != nil {
			return false, err
		}
		team, err := teamOf(&agent.Roster{Store: b.store, Conversation: conversation}, *out.Finished, events)
		if err != nil {
			return false, err
		}
		_, err = platform.Show(ctx, out.Thread, out.Finished.Card, cardOf(*out.Finished, events, team, false, time.Now()))
		return true, err
	}
	parts := platform.Render(out.Markdown)
	if len(parts) == 0 { // Markdown such as a lone comment renders as nothing, and silence is no answer
		parts = platform.Render(markup.Escape(out.Markdown))
	}
	if out.PartsSent >= len(parts) {
		return true, nil
	}
	if out.PartsSent < len(parts)-1 {
		return false, platform.Post(ctx, out.Thread, parts[out.PartsSent], nil)
	}
	return true, platform.Post(ctx, out.Thread, parts[out.PartsSent], out.Buttons)
}

// retryIn says whether, and after how long, to follow a platform's nth failure with another try.
func retryIn(err error, failures int) (time.Duration, bool) {
	if _, refused := errors.AsType[*Refusal](err); refused || err == nil {
		return 0, false
	}
	if throttled, ok := errors.AsType[*Throttled](err); ok {
		return throttled.Wait, true
	}
	return min(250*time.Millisecond<<min(failures, 8), time.Minute), true
}

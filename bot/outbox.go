package bot

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"time"

	"deckhand/agent"
	"deckhand/bot/markup"
	"deckhand/internal/say"
	"deckhand/store"
)

// stubborn is the number of failures after which a file lets later posts go first.
const stubborn = 3

// deliver sends one message from a thread's outbox. An entry leaves only after
// the platform has taken it or refused it for good, so delivery is at least once.
func (b *Bot) deliver(thread store.Thread, wake <-chan struct{}) (more bool, err error) {
	queue, err := store.Read(b.store, func(tx *store.Tx) ([]store.Outgoing, error) { return tx.Outbox(thread) })
	if err != nil || len(queue) == 0 {
		return false, err
	}
	platform := b.platforms[thread.Platform]
	out := nextToSend(queue, platform.Traits())
	if wait := time.Until(out.NotBefore); wait > 0 {
		return sleep(b.life, wait, wake), nil
	}

	ctx, cancel := context.WithCancel(context.WithoutCancel(aboutPost(b.life, out)))
	defer cancel()
	defer context.AfterFunc(b.life, func() { time.AfterFunc(sendGrace, cancel) })()
	e := errand{bot: b, to: thread, rank: rankAnswer, life: b.life, giveUp: wake}
	if isEdit(out, platform.Traits()) {
		e.rank = rankCard
	} else if _, inherited := b.delivery.inherited.Load(thread); inherited {
		out.Unsure = true
	}
	done, failure := e.sendOnce(ctx, out)
	if errors.Is(failure, errGaveWay) {
		return true, nil
	}
	if out.Draft != "" {
		b.present(thread) // the end of a draft may have changed it
	}
	if isRefusal(failure) {
		slog.ErrorContext(aboutPost(b.life, out), "delivery was refused for good", "error", failure)
	} else if failure != nil {
		slog.WarnContext(aboutPost(b.life, out), "cannot deliver, and will try again", "error", failure)
	}
	// To return with the try unrecorded would be to post it again and again.
	for {
		err := b.store.Update(func(tx *store.Tx) error { return recordTry(tx, out, done, failure) })
		if err == nil {
			break
		}
		slog.ErrorContext(aboutPost(b.life, out), "cannot record a delivery", "error", err)
		if !sleep(b.life, pauseAfterError, nil) {
			return false, err
		}
	}
	if e.rank == rankAnswer {
		b.delivery.inherited.Delete(thread)
	}
	return true, nil
}

// recordTry leaves in the outbox what remains to be done about an entry.
func recordTry(tx *store.Tx, out store.Outgoing, done bool, failure error) error {
	if wait, retry := retryIn(failure, out.Failures+1); retry {
		out.Failures, out.NotBefore, out.Unsure = out.Failures+1, time.Now().Add(wait), out.Unsure || isUncertain(failure)
		return tx.PutOutgoing(out)
	}
	out.Failures, out.Unsure = 0, false
	switch {
	case isUnreachable(failure):
		return tx.DeleteOutgoing(out)
	case failure != nil && out.File != nil:
		out.Markdown = say.SendRefused.In(out.Language, markup.Escape(out.File.Name), reasonIn(out.Language, failure))
		out.File, out.Apology = nil, true
		return tx.PutOutgoing(out)
	case failure != nil && out.Markdown != "" && !out.Apology:
		out.Apology = true // one is enough for all its parts
		if err := tx.PutOutgoing(store.Outgoing{Thread: out.Thread, Markdown: say.TextRefused.In(out.Language, reasonIn(out.Language, failure)), Apology: true}); err != nil {
			return err
		}
	}
	if done {
		return tx.DeleteOutgoing(out)
	}
	out.PartsSent++ // a part that was refused does not take the rest with it
	return tx.PutOutgoing(out)
}

// reasonIn puts a refusal into Markdown.
func reasonIn(language say.Language, refused error) string {
	refusal, _ := errors.AsType[*Refusal](refused)
	return markup.Escape(refusal.Reason.In(language))
}

func isEdit(out store.Outgoing, traits Traits) bool {
	return out.Finished != nil && out.Finished.Card != "" && traits.EditInterval > 0
}

// nextToSend keeps to the queue's order, except that an answer never waits
// behind the edit of a card, nor behind anything else that keeps failing.
func nextToSend(queue []store.Outgoing, traits Traits) store.Outgoing {
	soonest := queue[0]
	for _, out := range queue {
		if !isEdit(out, traits) && (out.Markdown != "" || out.Failures < stubborn) {
			return out
		}
		if out.NotBefore.Before(soonest.NotBefore) {
			soonest = out
		}
	}
	return soonest
}

// sendOnce sends one message, and reports whether that was all of the entry.
func (e errand) sendOnce(ctx context.Context, out store.Outgoing) (done bool, err error) {
	platform := e.bot.platforms[e.to.Platform]
	streamer, streams := platform.(Streamer)
	switch {
	case out.File != nil:
		err = e.do(CallUpload, func() error {
			return platform.Upload(ctx, e.to, out.File.Name, e.bot.store.Path(out.Conversation, *out.File))
		})
		if errors.Is(err, fs.ErrNotExist) {
			err = &Refusal{Reason: say.FileLost.With()}
		}
		return true, err
	case out.Finished != nil:
		_, err = e.showCard(ctx, *out.Finished, out.Unsure, out.Failures, func() (Card, error) { return e.bot.storedCard(*out.Finished) })
		return true, err
	case out.Markdown == "" && out.Draft != "" && streams:
		return true, e.do(CallEdit, func() error { return streamer.Discard(ctx, e.to, out.Draft) })
	}
	parts := platform.Render(out.Markdown)
	if len(parts) == 0 { // Markdown such as a lone comment renders as nothing, and silence is no answer
		parts = platform.Render(markup.Escape(out.Markdown))
	}
	if out.PartsSent >= len(parts) {
		return true, nil
	}
	var buttons []store.Button
	part := parts[out.PartsSent]
	if done = out.PartsSent == len(parts)-1; done {
		buttons, part.Footer = out.Buttons, out.Footer
	}
	platform, found, err := e.once(ctx, posting{name: fmt.Sprint(out.Seq, ".", out.PartsSent), since: out.At, unsure: out.Unsure, failures: out.Failures})
	if found != "" || err != nil {
		return done, err
	}
	return done, e.do(CallPost, func() error {
		if streamer, streams := platform.(Streamer); streams && out.Draft != "" && out.PartsSent == 0 {
			return streamer.Finalise(ctx, e.to, out.Draft, Message{Part: part, ReplyTo: out.ReplyTo})
		}
		return platform.Post(ctx, e.to, Message{Part: part, Buttons: buttons, ReplyTo: out.ReplyTo})
	})
}

func (b *Bot) storedCard(task store.Task) (Card, error) {
	conversation := &store.Conversation{ID: task.Conversation}
	events, err := b.events(conversation)
	if err != nil {
		return Card{}, err
	}
	team, err := teamOf(&agent.Roster{Store: b.store, Conversation: conversation}, task, events)
	return b.cardOf(task, events, team, false, time.Now()), err
}

// retryIn says whether, and after how long, to follow a platform's nth failure with another try.
func retryIn(err error, failures int) (time.Duration, bool) {
	if err == nil || isRefusal(err) {
		return 0, false
	}
	if throttled, ok := errors.AsType[*Throttled](err); ok {
		return throttled.Wait, true
	}
	return min(250*time.Millisecond<<min(failures, 8), time.Minute), true
}

package bot

import (
	"context"
	"errors"
	"log/slog"
	"slices"
	"strings"
	"sync"
	"time"
	"unicode"

	"deckhand/agent"
	"deckhand/internal/say"
	"deckhand/store"
)

// work takes a seat one stage on: it runs the open task, deals with the next thing in the inbox, or opens a scheduled task.
func (b *Bot) work(seat store.Seat, wake <-chan struct{}) (more bool, err error) {
	queue, err := b.queue(seat)
	if err != nil || b.finishing.Load() {
		return false, err
	}
	j := &journal{bot: b, platform: b.platforms[seat.Thread.Platform], arrived: make(chan struct{}, 1)}
	j.task.Language = b.language(seat.Person)
	var open *store.Task
	if err := b.store.View(func(tx *store.Tx) (err error) {
		if j.conversation, err = tx.CurrentConversation(seat); j.conversation != nil {
			open, err = tx.Task(j.conversation.ID)
		}
		if open != nil && open.Question != 0 {
			queue = forVisitor(*open, queue, askedAt(tx, *open))
		}
		return err
	}); err != nil {
		return false, err
	}

	defer func() {
		if errors.Is(err, store.ErrDamaged) && j.conversation != nil {
			more, err = true, b.setAside(j.conversation, err)
		}
	}()

	var givesWay bool
	switch elsewhere := open != nil && open.Seat != seat; {
	case b.isStilled(seat.Person):
		if open == nil || elsewhere { // or else the task is run, and stopped at once
			return false, nil
		}
	case len(queue) == 0 && (open == nil || elsewhere):
		if due := b.dueAt(seat, ""); due != nil {
			return true, b.openRun(*due)
		}
		return false, nil
	case elsewhere:
		return false, nil
	case len(queue) == 0 && open.Question != 0:
		if givesWay = b.dueAt(seat, open.Conversation) != nil; !givesWay {
			return false, nil
		}
	case open == nil && queue[0].Command != "":
		return true, b.obey(queue[0])
	case j.conversation == nil:
		if err := b.store.Update(func(tx *store.Tx) (err error) {
			j.conversation, err = tx.StartConversation(seat, topic(queue[0]))
			return err
		}); err != nil {
			return false, err
		}
	case open == nil:
		if j.conversation, err = b.renewIfOld(j.conversation, queue[0]); err != nil {
			return false, err
		}
	}
	if err := b.store.View(func(tx *store.Tx) (err error) {
		j.events, err = tx.Events(j.conversation)
		return err
	}); err != nil {
		return false, err
	}

	ctx, release := b.untilInterrupted(seat, wake, j.arrived)
	defer release()
	if givesWay {
		var stop context.CancelCauseFunc
		ctx, stop = context.WithCancelCause(ctx)
		stop(errUnanswered)
	}
	if open != nil {
		j.task = *open
		return true, b.runTask(ctx, j, open.Question == 0 && !j.isUnbegun())
	}
	if dismissed, err := j.dismissIfUseless(ctx, queue[0]); dismissed || err != nil {
		return true, err
	}
	j.task = store.Task{Conversation: j.conversation.ID, Seat: seat, First: uint64(len(j.events)) + 1, Started: time.Now(), Language: j.task.Language}
	return true, b.runTask(ctx, j, false)
}

// setAside leaves a conversation whose log cannot be read, so that the seat's messages go to a new one.
func (b *Bot) setAside(conversation *store.Conversation, cause error) error {
	slog.Error("a conversation is set aside", "person", conversation.Person, "conversation", conversation.ID, "error", cause)
	return b.store.Update(func(tx *store.Tx) error {
		task, _ := tx.Task(conversation.ID)
		err := errors.Join(tx.CloseTask(conversation.ID), tx.LeaveConversation(conversation.Seat), tx.HandOnSchedules(conversation, ""),
			b.tell(tx, conversation.Seat, say.LogDamaged.With()))
		if task != nil && task.Run != nil {
			err = errors.Join(err, b.closeRun(tx, conversation, task.Run, store.Crashed))
		}
		return err
	})
}

func (b *Bot) runTask(ctx context.Context, j *journal, resumed bool) error {
	ctx = about(ctx, j.task)
	if uint64(len(j.events)) < j.task.First || j.isUnbegun() {
		slog.InfoContext(ctx, "task started", "scheduled", j.task.Run != nil)
	} else {
		slog.InfoContext(ctx, "task resumed", "after_restart", resumed)
	}
	// Only crashes count toward giving a task up, and the next may be one.
	crashed := resumed && !j.task.Parked
	if j.task.Parked {
		j.task.Parked = false
		if err := b.store.Update(func(tx *store.Tx) error { return tx.PutTask(j.task) }); err != nil {
			return err
		}
	}
	j.progress = b.startProgress(j.task, j.conversation, j.events, resumed)
	defer j.progress.stop()
	defer j.settleDraft()
	if j.isUnbegun() {
		if reachable, err := j.beginRun(ctx); err != nil {
			return err
		} else if !reachable {
			return b.conclude(ctx, j, &store.End{Outcome: store.Unreachable})
		}
	}
	end, err := b.config.Agent.Run(ctx, agent.Task{
		Conversation: j.conversation, Journal: j, First: j.task.First,
		Resumed: crashed, MaxFile: j.platform.Traits().MaxUpload, MaxAnswer: j.platform.Traits().MaxAnswer,
	})
	if err != nil {
		return err
	}
	if end == nil {
		slog.InfoContext(ctx, "task waits for an answer")
		j.progress.pause()
		return nil
	}
	if errors.Is(context.Cause(ctx), errUnanswered) {
		end.Outcome = store.Unanswered
		if err := j.Append(agent.Unanswered()); err != nil {
			return err
		}
	}
	return b.conclude(ctx, j, end)
}

// queue returns what is in a seat's inbox for its worker, and not for its clerk or gatherer.
func (b *Bot) queue(seat store.Seat) (queue []store.Inbound, err error) {
	err = b.store.View(func(tx *store.Tx) (err error) {
		queue, err = workerShare(tx, seat)
		return err
	})
	return queue, err
}

func workerShare(tx *store.Tx, seat store.Seat) ([]store.Inbound, error) {
	queue, err := tx.Inbox(seat)
	return slices.DeleteFunc(queue, func(in store.Inbound) bool { return forClerk(in) || isOpenAlbum(in) }), err
}

// untilInterrupted returns a context that ends when the seat's inbox holds a
// command that stops its task. Being in the store, a stop outlives a crash.
// Each wake is passed on to arrived.
func (b *Bot) untilInterrupted(seat store.Seat, wake <-chan struct{}, arrived chan<- struct{}) (context.Context, func()) {
	ctx, cancel := context.WithCancelCause(b.life)
	look := func() {
		if queue, _ := b.queue(seat); slices.ContainsFunc(queue, interrupts) || b.isStilled(seat.Person) {
			cancel(agent.ErrStopped)
		}
	}
	look()
	var watcher sync.WaitGroup
	watcher.Go(func() {
		for {
			select {
			case <-wake:
				look()
				nudge(arrived)
			case <-ctx.Done():
				return
			}
		}
	})
	return ctx, func() {
		cancel(errors.New("the task is over"))
		watcher.Wait()
	}
}

// topic gives a conversation's folder a name that a person would recognise.
func topic(first store.Inbound) string {
	const maxRunes = 24
	text := first.Text
	if len(first.Files) > 0 {
		text, _, _ = strings.Cut(safeName(first.Files[0].Name), ".")
	}
	words := strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	if len(words) == 0 {
		return "chat"
	}
	name := []rune(strings.Join(words[:min(len(words), 4)], "-"))
	return strings.TrimSuffix(string(name[:min(len(name), maxRunes)]), "-")
}

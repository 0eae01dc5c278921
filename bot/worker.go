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
	if b.finishing.Load() {
		return false, nil
	}
	at, err := store.Read(b.store, func(tx *store.Tx) (seatState, error) { return stateOf(tx, seat) })
	if err != nil {
		return false, err
	} else if at.damage != nil {
		return true, b.setAside(at.conversation, at.damage)
	}
	j := &journal{bot: b, platform: b.platforms[seat.Thread.Platform], conversation: at.conversation, arrived: make(chan struct{}, 1)}
	defer func() {
		if errors.Is(err, store.ErrDamaged) && j.conversation != nil {
			more, err = true, b.setAside(j.conversation, err)
		}
	}()

	switch hasTask := at.task != nil && at.task.Seat == seat; {
	case b.isBeingErased(seat.Person):
		if hasTask {
			return true, b.resume(b.life, j, *at.task, wake) // to be stopped at once
		}
		return false, nil
	case !hasTask && len(at.queue) == 0:
		if due := b.dueAt(seat, ""); due != nil {
			return true, b.openRun(*due)
		}
		return false, nil
	case at.task == nil && at.queue[0].Command != "":
		return true, b.obey(at.queue[0])
	case at.task == nil:
		return true, b.begin(j, at.queue[0], at.language, wake)
	case !hasTask: // the conversation is at work in another thread
		return false, nil
	case at.task.Question == 0 || len(at.queue) > 0:
		return true, b.resume(b.life, j, *at.task, wake)
	case b.dueAt(seat, at.task.Conversation) != nil: // its question has held up a scheduled task for long enough
		stopped, stop := context.WithCancelCause(b.life)
		stop(errUnanswered)
		return true, b.resume(stopped, j, *at.task, wake)
	}
	return false, nil
}

// seatState is what a worker finds at its seat.
type seatState struct {
	queue []store.Inbound
	// conversation is the current one, and task its open one. Either may be nil.
	conversation *store.Conversation
	task         *store.Task
	language     say.Language
	// damage is set if either record cannot be read.
	damage error
}

func stateOf(tx *store.Tx, seat store.Seat) (at seatState, err error) {
	at.language = languageOf(tx, seat.Person)
	if at.queue, err = workerShare(tx, seat); err != nil {
		return at, err
	}
	if at.conversation, err = tx.Conversations().Current(seat); at.conversation != nil {
		at.task, err = tx.Tasks().Get(at.conversation.ID)
	}
	if errors.Is(err, store.ErrDamaged) {
		if at.damage = err; at.conversation == nil {
			at.conversation = standInFor(tx, seat)
		}
		return at, nil
	}
	if at.task != nil && at.task.Question != 0 {
		at.queue = forVisitor(*at.task, at.queue, askedAt(tx, *at.task))
	}
	return at, err
}

// standInFor returns what is known of a seat's conversation without its record, which is enough to set it aside.
func standInFor(tx *store.Tx, seat store.Seat) *store.Conversation {
	conversation := &store.Conversation{Seat: seat}
	tasks, _ := tx.Tasks().Of(seat.Person)
	if i := slices.IndexFunc(tasks, func(task store.Task) bool { return task.Seat == seat }); i >= 0 {
		conversation.ID = tasks[i].Conversation
	}
	return conversation
}

// begin runs a new task for a message, in a new conversation if its seat has none or a worn one.
func (b *Bot) begin(j *journal, first store.Inbound, language say.Language, wake <-chan struct{}) (err error) {
	if j.conversation != nil {
		j.conversation, err = b.renewIfOld(j.conversation, first)
	} else {
		err = b.store.Update(func(tx *store.Tx) (err error) {
			j.conversation, err = tx.Conversations().Start(first.Seat, topic(first))
			return err
		})
	}
	if err != nil {
		return err
	}
	if j.events, err = b.events(j.conversation); err != nil {
		return err
	}
	j.task = store.Task{Conversation: j.conversation.ID, Seat: first.Seat, First: uint64(len(j.events)) + 1, Language: language}
	ctx, release := b.untilInterrupted(b.life, first.Seat, wake, j.arrived)
	defer release()
	if dismissed, err := j.dismissIfUseless(ctx, first); dismissed || err != nil {
		return err
	}
	j.task.Started = time.Now()
	return b.runTask(ctx, j, false)
}

// resume runs a task that is open already: one that has its answer, was cut by a restart, or that a schedule has opened.
func (b *Bot) resume(ctx context.Context, j *journal, task store.Task, wake <-chan struct{}) (err error) {
	j.task = task
	if j.events, err = b.events(j.conversation); err != nil {
		return err
	}
	ctx, release := b.untilInterrupted(ctx, task.Seat, wake, j.arrived)
	defer release()
	return b.runTask(ctx, j, task.Question == 0 && !j.isUnbegun())
}

// setAside leaves a conversation whose log cannot be read, so that the seat's messages go to a new one.
func (b *Bot) setAside(conversation *store.Conversation, cause error) error {
	slog.Error("a conversation is set aside", "person", conversation.Person, "conversation", conversation.ID, "error", cause)
	return b.store.Update(func(tx *store.Tx) error { return b.abandon(tx, conversation, say.LogDamaged) })
}

// abandon leaves a conversation, and closes its task with nothing added to its log.
func (b *Bot) abandon(tx *store.Tx, conversation *store.Conversation, reason say.Phrase) error {
	task, _ := tx.Tasks().Get(conversation.ID)
	err := errors.Join(tx.Tasks().Close(conversation.ID), tx.Conversations().Leave(conversation.Seat), tx.HandOnSchedules(conversation, ""),
		b.tell(tx, conversation.Seat, reason.With()))
	if task != nil && task.Run != nil {
		err = errors.Join(err, b.closeRun(tx, conversation, task.Run, store.Crashed))
	}
	tx.AfterCommit(func() { b.present(conversation.Thread) })
	return err
}

func (b *Bot) runTask(ctx context.Context, j *journal, afterRestart bool) error {
	ctx = about(ctx, j.task)
	if uint64(len(j.events)) < j.task.First {
		slog.InfoContext(ctx, "task started", "scheduled", j.task.Run != nil)
	} else {
		slog.InfoContext(ctx, "task resumed", "after_restart", afterRestart)
	}
	// Only crashes count toward giving a task up, and the next may be one.
	crashed := afterRestart && !j.task.Parked
	if j.task.Parked {
		j.task.Parked = false
		if err := b.store.Update(func(tx *store.Tx) error { return tx.Tasks().Put(j.task) }); err != nil {
			return err
		}
	}
	j.progress = b.startProgress(j.task, j.conversation, j.events, afterRestart)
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

// conclude ends a task, and tells the operator.
func (b *Bot) conclude(ctx context.Context, j *journal, end *store.End) error {
	if err := j.finish(end); err != nil { // which learns whose budget it was
		return err
	}
	took := time.Since(j.task.Started)
	if b.config.Meter != nil {
		b.config.Meter.TaskEnded(end.Outcome, took)
	}
	slog.InfoContext(ctx, "task ended", "outcome", end.Outcome, "took", took.Round(time.Millisecond), "tokens", end.Used.Input+end.Used.Output)
	return nil
}

// queue returns what is in a seat's inbox for its worker, and not for its clerk or gatherer.
func (b *Bot) queue(seat store.Seat) ([]store.Inbound, error) {
	return store.Read(b.store, func(tx *store.Tx) ([]store.Inbound, error) { return workerShare(tx, seat) })
}

func workerShare(tx *store.Tx, seat store.Seat) ([]store.Inbound, error) {
	queue, err := tx.Inbox().At(seat)
	return slices.DeleteFunc(queue, func(in store.Inbound) bool { return forClerk(in) || isOpenAlbum(in) }), err
}

// untilInterrupted returns a context that ends when the seat's inbox holds a
// command that stops its task. Being in the store, a stop outlives a crash.
// Each wake is passed on to arrived.
func (b *Bot) untilInterrupted(ctx context.Context, seat store.Seat, wake <-chan struct{}, arrived chan<- struct{}) (context.Context, func()) {
	ctx, cancel := context.WithCancelCause(ctx)
	look := func() {
		if queue, _ := b.queue(seat); slices.ContainsFunc(queue, interrupts) || b.isBeingErased(seat.Person) {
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

package bot

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"
	"unicode"

	"deckhand/agent"
	"deckhand/bot/contents"
	"deckhand/internal/async"
	"deckhand/internal/logs"
	"deckhand/internal/say"
	"deckhand/store"
)

// seatLoops run the tasks: one goroutine, its loop, for each seat that has something to do.
type seatLoops struct {
	parts
	fetcher   *contents.Fetcher
	retention retention
	sources   []TaskSource
	meter     Meter

	seats async.Loops[store.Seat]
	// erasing holds the people who are being erased, for whom no task may run.
	erasing sync.Map
	// halting ends the work of those who are shut out.
	halting async.Loops[store.Person]
	outside outsideWork
	// finishing is set once no more tasks are to begin.
	finishing atomic.Bool
}

// wake has a seat's loop look for work, if the seat's platform is running.
func (l *seatLoops) wake(seat store.Seat) {
	if l.platforms[seat.Thread.Platform] != nil {
		var failures int // in a row; a loop outlives its errors, and so does this count
		l.seats.Wake(l.life, seat, func(seat store.Seat, wake <-chan struct{}) (bool, error) {
			return l.workOrGiveUp(seat, wake, &failures)
		})
	}
}

// work takes a seat one stage on: it runs the open task, deals with the next thing in the inbox, or asks the task sources.
func (l *seatLoops) work(seat store.Seat, wake <-chan struct{}) (more bool, err error) {
	if l.finishing.Load() {
		return false, nil
	}
	at, err := store.Read(l.store, func(tx *store.Tx) (seatState, error) { return stateOf(tx, seat) })
	if err != nil {
		return false, err
	} else if at.damage != nil {
		return true, l.setAside(at.conversation, at.damage)
	}
	j := &journal{loops: l, conversation: at.conversation, arrived: make(chan struct{}, 1)}
	defer func() {
		if errors.Is(err, store.ErrDamaged) && j.conversation != nil {
			more, err = true, l.setAside(j.conversation, err)
		}
	}()

	switch hasTask := at.task != nil && at.task.Seat == seat; {
	case l.isHalted(seat.Person):
		if hasTask {
			return true, l.resume(l.life, j, *at.task, wake) // the stop that waits in the inbox ends it at once
		}
		return false, nil
	case !hasTask && len(at.queue) == 0:
		for _, source := range l.sources {
			if more, err := source.OpenDue(seat); more || err != nil {
				return more, err
			}
		}
		return false, nil
	case at.task == nil && at.queue[0].Command != "":
		return true, l.commands.Run(at.queue[0])
	case at.task == nil && at.queue[0].Amends == store.Deleted: // its task ended before it could hear of that
		return true, l.store.Update(func(tx *store.Tx) error { return tx.Inbox().Delete(at.queue[0]) })
	case at.task == nil:
		return true, l.begin(j, at.queue[0], at.language, wake)
	case !hasTask: // the conversation is at work in another thread
		return false, nil
	case at.task.Question == 0 || len(at.queue) > 0:
		return true, l.resume(l.life, j, *at.task, wake)
	}
	for _, source := range l.sources {
		if notice := source.Preempts(*at.task); notice != nil {
			stopped, stop := context.WithCancelCause(l.life)
			stop(preempted{notice})
			return true, l.resume(stopped, j, *at.task, wake)
		}
	}
	return false, nil
}

// preempted stops a task whose open question has held up another task for long enough.
type preempted struct{ notice *store.Notice }

func (preempted) Error() string { return "another task is due" }
func (preempted) Unwrap() error { return agent.ErrStopped }

// seatState is what the loop finds at its seat.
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
	at.language = tx.Accounts().Language(seat.Person)
	if at.queue, err = tx.Inbox().ForTasks(seat); err != nil {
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
	if err != nil || at.task == nil || at.task.Question == 0 {
		return at, err
	}
	question, err := openQuestionOf(tx, at.task)
	at.queue = question.forTask(*at.task, at.queue)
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
func (l *seatLoops) begin(j *journal, first store.Inbound, language say.Language, wake <-chan struct{}) (err error) {
	if j.conversation, err = l.conversationFor(j.conversation, first); err != nil {
		return err
	}
	if j.events, err = readLog(l.store, j.conversation); err != nil {
		return err
	}
	task := store.Task{Conversation: j.conversation.ID, Seat: first.Seat, First: uint64(len(j.events)) + 1, Language: language}
	ctx, release := l.untilInterrupted(l.life, first.Seat, wake, j.arrived)
	defer release()
	if first.Text == "" { // what it brings decides whether there is a task at all, and in which language
		c, err := j.fetch(ctx, first, task)
		if err != nil {
			return err
		}
		if c.IsEmpty() && ctx.Err() == nil {
			return j.dismiss(first, c)
		}
		task.Language = cmp.Or(say.Detect(c.Heard), language)
	}
	task.Started = time.Now()
	return l.runTask(ctx, j, task, false)
}

// conversationFor returns the one in which a message begins its task. Current may be nil.
func (l *seatLoops) conversationFor(current *store.Conversation, first store.Inbound) (c *store.Conversation, err error) {
	if current != nil && first.Again != nil { // a retried message stays in the conversation that has its files
		return current, nil
	} else if current != nil {
		work, _ := store.Read(l.store, func(tx *store.Tx) (string, error) { return l.extensions.workFor(tx, first), nil })
		if work == "" || work == current.Work {
			return l.retention.renewIfOld(current, first)
		}
	}
	err = l.store.Update(func(tx *store.Tx) (err error) {
		c, err = tx.Conversations().Enter(first.Seat, l.extensions.workFor(tx, first), topic(first))
		return err
	})
	return c, err
}

// resume runs a task that is open already: one that has its answer, was cut by a restart, or that a [TaskSource] has opened.
func (l *seatLoops) resume(ctx context.Context, j *journal, task store.Task, wake <-chan struct{}) (err error) {
	if j.events, err = readLog(l.store, j.conversation); err != nil {
		return err
	}
	ctx, release := l.untilInterrupted(ctx, task.Seat, wake, j.arrived)
	defer release()
	return l.runTask(ctx, j, task, task.Question == 0 && (task.Origin == nil || j.hasBegun(task)))
}

func readLog(st *store.Store, conversation *store.Conversation) ([]store.Event, error) {
	return store.Read(st, func(tx *store.Tx) ([]store.Event, error) { return tx.Logs().Recent(conversation) })
}

func (l *seatLoops) runTask(ctx context.Context, j *journal, task store.Task, afterRestart bool) error {
	ctx = logs.With(ctx, task.LogAttrs()...)
	if j.hasBegun(task) {
		slog.InfoContext(ctx, "task resumed", "after_restart", afterRestart)
	} else {
		slog.InfoContext(ctx, "task started", "unprompted", task.Origin != nil)
	}
	// Only crashes count toward giving a task up, so the mark of a clean shutdown is cleared in case the next one is not.
	crashed := afterRestart && !task.Suspended
	if task.Suspended {
		task.Suspended = false
		if err := l.store.Update(func(tx *store.Tx) error {
			return tx.Tasks().Change(task.Conversation, func(stored *store.Task) { stored.Suspended = false })
		}); err != nil {
			return err
		}
	}
	if afterRestart { // the task may be in the transcript already, which is then not to be added to
		if err := l.store.Update(func(tx *store.Tx) error { return tx.SetArchived(j.conversation, 0) }); err != nil {
			return err
		}
	}
	j.view = l.progress.Start(task, j.conversation, j.events, afterRestart)
	defer j.view.Stop()
	if task.Origin != nil && !j.hasBegun(task) {
		if reachable, err := l.announce(ctx, j, task); err != nil {
			return err
		} else if !reachable {
			return l.conclude(ctx, j, &store.End{Outcome: store.Unreachable})
		}
	}
	traits := l.platforms[task.Thread.Platform].Traits()
	end, err := l.agent.Run(ctx, agent.Task{
		Conversation: j.conversation, Journal: j, First: task.First, Resumed: crashed, MaxFile: traits.MaxUpload, MaxAnswer: traits.MaxAnswer,
		Quiet: task.IsQuiet(),
	})
	if err != nil {
		return err
	}
	if end == nil {
		slog.InfoContext(ctx, "task waits for an answer")
		j.view.Pause()
		return nil
	}
	if cause, ok := errors.AsType[preempted](context.Cause(ctx)); ok {
		end.Outcome = store.Unanswered
		if err := j.Append(store.Event{Notice: cause.notice}); err != nil {
			return err
		}
	}
	return l.conclude(ctx, j, end)
}

// conclude ends a task, and tells the operator.
func (l *seatLoops) conclude(ctx context.Context, j *journal, end *store.End) error {
	if err := j.finish(end); err != nil { // which may change the outcome
		return err
	}
	if err := j.keepOutline(end); err != nil {
		slog.WarnContext(ctx, "cannot outline a log, so more of it is read", "error", err)
	}
	took := time.Since(j.view.Task().Started)
	if l.meter != nil {
		l.meter.TaskEnded(end.Outcome, took)
	}
	slog.InfoContext(ctx, "task ended", "outcome", end.Outcome, "took", took.Round(time.Millisecond), "tokens", end.Used.Input+end.Used.Output)
	return nil
}

// untilInterrupted returns a context that ends when the seat's inbox holds a
// command that stops its task. Being in the store, a stop outlives a crash.
// Each wake is passed on to arrived.
func (l *seatLoops) untilInterrupted(ctx context.Context, seat store.Seat, wake <-chan struct{}, arrived chan<- struct{}) (context.Context, func()) {
	ctx, cancel := context.WithCancelCause(ctx)
	look := func() {
		queue, _ := store.Read(l.store, func(tx *store.Tx) ([]store.Inbound, error) { return tx.Inbox().ForTasks(seat) })
		if slices.ContainsFunc(queue, func(in store.Inbound) bool { return in.Interrupts }) || l.isHalted(seat.Person) {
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
				async.Signal(arrived)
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
	text := agent.Placeholder.ReplaceAllString(first.Text, "")
	if len(first.Files) > 0 {
		text, _, _ = strings.Cut(contents.SafeName(first.Files[0].Name), ".")
	}
	words := strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	if len(words) == 0 {
		return "chat"
	}
	name := []rune(strings.Join(words[:min(len(words), 4)], "-"))
	return strings.TrimSuffix(string(name[:min(len(name), maxRunes)]), "-")
}

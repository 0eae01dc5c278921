package bot

import (
	"context"
	"errors"
	"slices"
	"time"

	"deckhand/agent"
	"deckhand/bot/chat"
	"deckhand/internal/say"
	"deckhand/store"
)

// journal is an [agent.Journal]. Whatever follows from an event (a message
// leaving the inbox, a post entering the outbox) commits with that event.
type journal struct {
	bot          *Bot
	platform     chat.Platform
	conversation *store.Conversation
	// task's Card and Draft belong to the lead's goroutine, so sub-agents must not copy it. The rest is fixed once the agent runs.
	task     store.Task
	events   []store.Event
	progress *progress
	// arrived signals that the inbox may have grown.
	arrived chan struct{}
	// fetched holds the contents of a message that were had before it was logged.
	fetched map[uint64]contents
	draft   *draft
	// footer is the receipt of a task that has no card to show it.
	footer string
}

func (j *journal) Events() []store.Event { return j.events }

func (j *journal) Queued(waiting bool) { j.progress.setQueued(waiting) }

func (j *journal) Arrived() <-chan struct{} { return j.arrived }

func (j *journal) Stirred() { j.progress.change(func() {}) }

// AppendSub posts the files that a sub-agent sends. Its questions come by way of the lead's log.
func (j *journal) AppendSub(log string, events ...store.Event) (appended []store.Event, err error) {
	var posts []store.Outgoing
	for _, event := range events {
		if event.Result != nil && event.Result.Question == nil {
			posts = append(posts, j.posts(event)...)
		}
	}
	if len(posts) > 0 {
		j.progress.awaitCard()
	}
	err = j.bot.store.Update(func(tx *store.Tx) (err error) {
		appended, err = tx.Logs().AppendSub(j.conversation, log, events...)
		return errors.Join(err, j.post(tx, posts))
	})
	return appended, err
}

func (j *journal) Append(events ...store.Event) error {
	if len(events) == 0 {
		return nil
	}
	speaks := slices.ContainsFunc(events, func(e store.Event) bool { return len(j.posts(e)) > 0 || e.Result != nil && e.Result.Commit != nil })
	if speaks && events[0].Result != nil {
		j.progress.awaitCard()
	}
	// Words that lead up to a call, or are posted in their own right, are no answer.
	if !hasSteps(events) && !speaks {
		return j.commit(events, j.keepOpen)
	}
	j.settleDraft()
	stale := j.task.Draft
	if j.task.Draft = ""; stale == "" {
		return j.commit(events, j.keepOpen)
	}
	return j.commit(events, func(tx *store.Tx, log []store.Event) error {
		return errors.Join(j.keepOpen(tx, log), j.post(tx, []store.Outgoing{{Draft: stale}}),
			tx.Tasks().Change(j.conversation.ID, func(task *store.Task) { task.Draft = "" }))
	})
}

func hasSteps(events []store.Event) bool {
	return slices.ContainsFunc(events, func(e store.Event) bool { return e.Reply != nil && len(e.Reply.Calls) > 0 })
}

func (j *journal) Join(ctx context.Context) error {
	queue, err := j.bot.queue(j.task.Seat)
	if err != nil {
		return err
	}
	var asked time.Time
	if question := agent.Pending(j.events); question != nil {
		asked = question.At
	}
	for _, in := range forVisitor(j.task, queue, asked) {
		if in.Command != "" {
			break // what follows it belongs to a later task
		}
		if err := j.admit(ctx, in); err != nil {
			return err
		}
	}
	return nil
}

func (j *journal) admit(ctx context.Context, in store.Inbound) error {
	c, err := j.fetch(ctx, in)
	if err != nil {
		return err
	}
	var events []store.Event
	if in.Text != "" || !c.isEmpty() {
		message := &store.Message{ID: in.ID, Text: in.Text, Uploads: c.kept, Quoted: c.quoted}
		if c.heard != "" {
			message.Text = agent.Lines(in.Text, c.heard)
		}
		// What was said before a question was put cannot be its answer, least of all a "yes".
		if question := agent.Pending(j.events); question != nil && in.At.After(question.At) {
			message.Answers = question.Result.CallID
		}
		events = append(events, store.Event{Message: message})
	}
	return j.commit(append(events, c.notices...), func(tx *store.Tx, log []store.Event) error {
		return errors.Join(j.keepOpen(tx, log), j.settle(tx, in, c))
	})
}

// dismissIfUseless answers, without a task, a message whose only content cannot be had.
func (j *journal) dismissIfUseless(ctx context.Context, in store.Inbound) (bool, error) {
	if in.Text != "" {
		return false, nil
	}
	c, err := j.fetch(ctx, in)
	if err != nil || !c.isEmpty() || ctx.Err() != nil {
		return false, err
	}
	if len(c.replies) == 0 {
		c.replies = []say.Text{say.NothingToGoOn.With()}
	}
	return true, j.bot.store.Update(func(tx *store.Tx) error { return j.settle(tx, in, c) })
}

// finish logs the task's end together with all that is to be posted about it.
func (j *journal) finish(end *store.End) error {
	j.settleDraft()
	j.task.Card = j.progress.stop()
	hasCard := j.task.Card != "" || j.progress.unsure || hasSteps(j.events[j.task.First-1:])
	return j.bot.store.Update(func(tx *store.Tx) error {
		if err := errors.Join(
			tx.Tasks().Change(j.conversation.ID, func(task *store.Task) { end.Used = task.Used }),
			j.bot.blameBudget(tx, j.task.Person, end),
		); err != nil {
			return err
		}
		if hasCard {
			if err := j.bot.post(tx, store.Outgoing{Thread: j.task.Thread, Finished: &j.task, Unsure: j.progress.unsure}); err != nil {
				return err
			}
		} else if end.Used != (store.Usage{}) {
			j.footer = j.bot.wording().Receipt(0, time.Since(j.task.Started), end.Used, j.task.Language)
		}
		if _, err := j.log(tx, []store.Event{{End: end}}); err != nil {
			return err
		}
		queue, err := workerShare(tx, j.task.Seat)
		if end.Outcome == store.Stopped && len(queue) > 0 && queue[0].Command == stopCommand {
			err = tx.Inbox().Delete(queue[0]) // the task's end is its answer
		}
		if j.task.Run != nil { // which is no answer to the person, so their next message does not follow on from it
			err = errors.Join(err, j.bot.closeRun(tx, j.conversation, j.task.Run, end.Outcome))
		} else if end.Outcome != store.Unanswered {
			err = errors.Join(err, tx.SetLatest(j.task.Seat, j.conversation.ID))
		}
		tx.AfterCommit(func() { j.bot.present(j.task.Thread) })
		return errors.Join(err, j.bot.alert(tx, j.task.Person, end), tx.Tasks().Close(j.conversation.ID), tx.SetArchived(j.conversation, end.Archived))
	})
}

func (j *journal) commit(events []store.Event, also func(*store.Tx, []store.Event) error) error {
	var log []store.Event
	if err := j.bot.store.Update(func(tx *store.Tx) (err error) {
		if log, err = j.log(tx, events); err != nil {
			return err
		}
		return also(tx, log)
	}); err != nil {
		return err
	}
	j.events = log
	j.progress.setEvents(log)
	return nil
}

// log appends events and their posts, and returns the log as it will be.
func (j *journal) log(tx *store.Tx, events []store.Event) ([]store.Event, error) {
	appended, err := tx.Logs().Append(j.conversation, events...)
	for _, event := range appended {
		err = errors.Join(err, j.post(tx, j.posts(event)))
		if event.Result != nil && event.Result.Commit != nil {
			tx.AfterCommit(j.bot.resetTimer)
		}
	}
	return append(j.events, appended...), err
}

func (j *journal) post(tx *store.Tx, posts []store.Outgoing) (err error) {
	for _, out := range posts {
		out.Thread, out.Conversation, out.Language = j.task.Thread, j.conversation.ID, j.task.Language
		if out.Person, out.Task = j.task.Person, j.task.First; out.Markdown != "" {
			out.ReplyTo, _ = j.lastMessage(tx) // the text matters more than what it points to
		}
		err = errors.Join(err, j.bot.post(tx, out))
	}
	return err
}

// lastMessage returns the platform's id for the person's latest message, or nothing.
// It reads from the end of the log, which in a group goes on for months.
func (j *journal) lastMessage(tx *store.Tx) (string, error) {
	for seq := tx.Logs().Length(j.conversation); seq > 0; seq-- {
		event, err := tx.Logs().Event(j.conversation.ID, seq)
		if err != nil {
			return "", err
		}
		if event != nil && event.Message != nil && event.Message.ID != "" {
			return event.Message.ID, nil
		}
	}
	return "", nil
}

// keepOpen writes the task's record when it is new, or its open question has changed.
func (j *journal) keepOpen(tx *store.Tx, log []store.Event) error {
	var question uint64
	if pending := agent.Pending(log); pending != nil {
		question = pending.Seq
	}
	task, err := tx.Tasks().Get(j.conversation.ID)
	if err != nil || task != nil && task.Question == question {
		return err
	}
	if task == nil {
		task = new(j.task)
	}
	task.Question = question
	tx.AfterCommit(func() { j.bot.present(j.task.Thread) })
	return tx.Tasks().Put(*task)
}

package bot

import (
	"context"
	"errors"
	"slices"

	"deckhand/agent"
	"deckhand/store"
)

// journal is an [agent.Journal]. Whatever follows from an event (a message
// leaving the inbox, a post entering the outbox) commits with that event.
type journal struct {
	bot          *Bot
	platform     Platform
	conversation *store.Conversation
	task         store.Task
	events       []store.Event
	progress     *progress
	// arrived signals that the inbox may have grown.
	arrived chan struct{}
	// fetched holds the files of a message that were downloaded before it was logged.
	fetched map[uint64]uploads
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
		defer j.bot.send(j.task.Thread)
	}
	err = j.bot.store.Update(func(tx *store.Tx) (err error) {
		appended, err = tx.AppendSub(j.conversation, log, events...)
		return errors.Join(err, j.post(tx, posts))
	})
	return appended, err
}

func (j *journal) Append(events ...store.Event) error {
	if len(events) == 0 {
		return nil
	}
	speaks := slices.ContainsFunc(events, func(e store.Event) bool { return len(j.posts(e)) > 0 })
	if speaks && events[0].Result != nil {
		j.progress.awaitCard()
	}
	err := j.commit(events, j.keepOpen)
	if speaks {
		j.bot.send(j.task.Thread)
	}
	return err
}

func (j *journal) Join(ctx context.Context) error {
	queue, err := j.bot.queue(j.task.Seat)
	if err != nil {
		return err
	}
	for _, in := range queue {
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
	files, err := j.fetch(ctx, in)
	if err != nil {
		return err
	}
	var events []store.Event
	if in.Text != "" || len(files.kept) > 0 {
		message := &store.Message{Text: in.Text, Uploads: files.kept}
		// What was said before a question was put cannot be its answer, least of all a "yes".
		if question := agent.Pending(j.events); question != nil && in.At.After(question.At) {
			message.Answers = question.Result.CallID
		}
		events = append(events, store.Event{Message: message})
	}
	for _, failure := range files.failed {
		events = append(events, agent.UploadFailed(failure.name, failure.reason))
	}
	err = j.commit(events, func(tx *store.Tx, log []store.Event) error {
		return errors.Join(j.keepOpen(tx, log), tx.DeleteInbound(in), files.apologise(tx, in.Thread))
	})
	if len(files.failed) > 0 {
		j.bot.send(in.Thread)
	}
	return err
}

// dismissIfUseless answers, without a task, a message whose only content was files that cannot be had.
func (j *journal) dismissIfUseless(ctx context.Context, in store.Inbound) (bool, error) {
	if in.Text != "" {
		return false, nil
	}
	files, err := j.fetch(ctx, in)
	if err != nil || len(files.kept) > 0 || ctx.Err() != nil {
		return false, err
	}
	defer j.bot.send(in.Thread)
	return true, j.bot.store.Update(func(tx *store.Tx) error {
		return errors.Join(tx.DeleteInbound(in), files.apologise(tx, in.Thread))
	})
}

// finish logs the task's end together with all that is to be posted about it.
func (j *journal) finish(end *store.End) error {
	j.task.Card = j.progress.stop()
	hasCard := j.task.Card != "" || j.progress.unsure || slices.ContainsFunc(j.events[j.task.First-1:], func(e store.Event) bool {
		return e.Reply != nil && len(e.Reply.Calls) > 0
	})
	var admins []store.Thread
	defer func() {
		for _, thread := range append(admins, j.task.Thread) {
			j.bot.send(thread)
		}
	}()
	return j.bot.store.Update(func(tx *store.Tx) (err error) {
		if hasCard {
			if err := tx.PutOutgoing(store.Outgoing{Thread: j.task.Thread, Finished: &j.task, Unsure: j.progress.unsure}); err != nil {
				return err
			}
		}
		if _, err := j.log(tx, []store.Event{{End: end}}); err != nil {
			return err
		}
		if admins, err = j.bot.alert(tx, j.task.Person, end); err != nil {
			return err
		}
		queue, err := workerShare(tx, j.task.Seat)
		if end.Outcome == store.Stopped && len(queue) > 0 && queue[0].Command == stopCommand {
			err = tx.DeleteInbound(queue[0]) // the task's end is its answer
		}
		return errors.Join(err, tx.CloseTask(j.conversation.ID))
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
	appended, err := tx.Append(j.conversation, events...)
	for _, event := range appended {
		err = errors.Join(err, j.post(tx, j.posts(event)))
	}
	return append(j.events, appended...), err
}

func (j *journal) post(tx *store.Tx, posts []store.Outgoing) (err error) {
	for _, out := range posts {
		out.Thread, out.Conversation = j.task.Thread, j.conversation.ID
		err = errors.Join(err, tx.PutOutgoing(out))
	}
	return err
}

// keepOpen writes the task's record when it is new, or its open question has changed.
func (j *journal) keepOpen(tx *store.Tx, log []store.Event) error {
	var question uint64
	if pending := agent.Pending(log); pending != nil {
		question = pending.Seq
	}
	task, err := tx.Task(j.conversation.ID)
	if err != nil || task != nil && task.Question == question {
		return err
	}
	if task == nil {
		task = new(j.task)
	}
	task.Question = question
	return tx.PutTask(*task)
}

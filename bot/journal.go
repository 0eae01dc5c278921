package bot

import (
	"context"
	"errors"
	"slices"

	"deckhand/agent/history"
	"deckhand/agent/jobs"
	"deckhand/agent/outline"
	"deckhand/bot/command"
	"deckhand/bot/contents"
	"deckhand/bot/intake"
	"deckhand/bot/progress"
	"deckhand/internal/say"
	"deckhand/store"
)

// journal is an [agent.Journal]. Whatever follows from an event (a message
// leaving the inbox, a post entering the outbox) commits with that event.
type journal struct {
	loops        *seatLoops
	conversation *store.Conversation
	events       []store.Event
	// view shows the task, and holds its record.
	view *progress.View
	// arrived signals that the inbox may have grown.
	arrived chan struct{}
	// fetched holds, by its Seq, the contents of a message that were fetched before it was logged.
	fetched map[uint64]contents.Contents
}

// hasBegun reports whether anything of the task is logged yet.
func (j *journal) hasBegun(task store.Task) bool { return uint64(len(j.events)) >= task.First }

func (j *journal) posts(event store.Event) []store.Outgoing {
	if event.End != nil && event.End.Silent {
		return nil
	}
	return j.loops.progress.Wording.Posts(j.view.Task(), event)
}

func (j *journal) Drafted(text string) {
	j.view.Draft(text, func() string {
		id, _ := store.Read(j.loops.store, j.lastMessage)
		return id
	})
}

func (j *journal) Events() []store.Event { return j.events }

func (j *journal) Queued(waiting bool) { j.view.SetQueued(waiting) }

func (j *journal) Arrived() <-chan struct{} { return j.arrived }

func (j *journal) Stirred() { j.view.Refresh() }

// AppendSub posts the files that a sub-agent sends. Its questions come by way of the lead's log.
func (j *journal) AppendSub(log string, events ...store.Event) (appended []store.Event, err error) {
	postsOf := func(events []store.Event) (posts []store.Outgoing) {
		for _, event := range events {
			if event.Result != nil && event.Result.Question == nil {
				posts = append(posts, j.posts(event)...)
			}
		}
		return posts
	}
	if len(postsOf(events)) > 0 {
		j.view.AwaitCard()
	}
	err = j.loops.store.Update(func(tx *store.Tx) (err error) {
		appended, err = tx.Logs().AppendSub(j.conversation, log, events...)
		return errors.Join(err, j.post(tx, postsOf(appended))) // which a result's Commit may have completed
	})
	return appended, err
}

func (j *journal) Append(events ...store.Event) error {
	if len(events) == 0 {
		return nil
	}
	speaks := slices.ContainsFunc(events, func(e store.Event) bool { return len(j.posts(e)) > 0 || e.Result != nil && e.Result.Commit != nil })
	if speaks && events[0].Result != nil {
		j.view.AwaitCard()
	}
	// Words that lead up to a call, or are posted in their own right, are no answer.
	var stale string
	if progress.HasSteps(events) || speaks {
		stale = j.view.DropDraft()
	}
	return j.commit(events, func(tx *store.Tx) error {
		if stale == "" {
			return nil
		}
		return errors.Join(j.post(tx, []store.Outgoing{{Draft: stale}}), tx.Tasks().Change(j.conversation.ID, func(task *store.Task) { task.Draft = "" }))
	})
}

func (j *journal) Join(ctx context.Context) error {
	task := j.view.Task()
	var question openQuestion
	queue, err := store.Read(j.loops.store, func(tx *store.Tx) ([]store.Inbound, error) {
		j.secrets().SetPasted(intake.PastedBy(tx, task.Person))
		stored, err := tx.Tasks().Get(task.Conversation)
		if err == nil {
			question, err = openQuestionOf(tx, stored)
		}
		if err != nil {
			return nil, err
		}
		return tx.Inbox().ForTasks(task.Seat)
	})
	if err != nil {
		return err
	}
	if err := j.reportLostSecrets(); err != nil {
		return err
	}
	for _, in := range question.forTask(task, queue) {
		if in.Command != "" {
			break // what follows it belongs to a later task
		}
		if err := j.admit(ctx, in, question); errors.Is(err, errChanged) {
			return j.Join(ctx)
		} else if err != nil {
			return err
		}
		if err := j.reportLostSecrets(); err != nil { // the restart may have come while it waited
			return err
		}
	}
	return nil
}

func (j *journal) admit(ctx context.Context, in store.Inbound, question openQuestion) error {
	c, err := j.fetch(ctx, in, j.view.Task())
	if err != nil {
		return err
	}
	var events []store.Event
	if in.Text != "" || !c.IsEmpty() {
		message := &store.Message{ID: in.ID, Text: in.Text, Uploads: c.Files, Quoted: c.Quoted, Secrets: in.Secrets, PressedBy: in.PressedBy, Amends: in.Amends}
		if c.Heard != "" {
			message.Text = history.Lines(in.Text, c.Heard)
		}
		question.answer(j.events, in, message)
		events = append(events, store.Event{Message: message})
	}
	notes := j.takeSecrets(in, in.Withheld || c.Withheld)
	return j.commit(append(events, c.Notices...), func(tx *store.Tx) error {
		return errors.Join(j.dequeue(tx, in, c), j.remark(tx, notes...), tx.Tasks().Change(j.conversation.ID, func(task *store.Task) { task.Used = task.Used.Plus(c.Used) }))
	})
}

// fetch fails only at shutdown, when the message stays in the inbox.
func (j *journal) fetch(ctx context.Context, in store.Inbound, task store.Task) (contents.Contents, error) {
	if _, done := j.fetched[in.Seq]; !done {
		j.fetched = map[uint64]contents.Contents{in.Seq: j.loops.fetcher.Fetch(ctx, in, task, j.events)}
	}
	return j.fetched[in.Seq], j.loops.life.Err()
}

// dismiss answers, without a task, a message of which nothing could be had.
func (j *journal) dismiss(in store.Inbound, c contents.Contents) error {
	if len(c.Replies) == 0 {
		c.Replies = []say.Text{nothingToGoOn.With()}
	}
	if err := j.loops.store.Update(func(tx *store.Tx) error { return j.dequeue(tx, in, c) }); !errors.Is(err, errChanged) {
		return err
	}
	return nil
}

// dequeue takes a message out of the inbox, says what there is to say about its contents, and notes what they show.
func (j *journal) dequeue(tx *store.Tx, in store.Inbound, c contents.Contents) error {
	if !tx.Inbox().IsUnchanged(in) {
		return errChanged
	}
	err := tx.Inbox().Delete(in)
	if language := say.Detect(c.Heard); language != "" {
		if account, unread := tx.Accounts().Get(in.Person); unread == nil {
			account.Language = language
			err = errors.Join(err, tx.Accounts().Put(account))
		}
	}
	for _, text := range c.Replies {
		err = errors.Join(err, j.loops.outbox.Tell(tx, in.Seat, text))
	}
	if c.QuotesOthers && !in.Thread.Private {
		err = errors.Join(err, intake.NoteSpeaker(tx, in.Thread, store.Everyone))
	}
	return err
}

// finish logs the task's end together with all that is to be posted about it.
func (j *journal) finish(end *store.End) error {
	unsure := j.view.Stop()
	l, task := j.loops, j.view.Task()
	l.extensions.onTaskEnd(j.conversation.ID)
	hasCard := task.Card != "" || unsure || progress.HasSteps(j.events[task.First-1:])
	return l.store.Update(func(tx *store.Tx) error {
		if err := errors.Join(
			tx.Tasks().Change(j.conversation.ID, func(stored *store.Task) { end.Used = stored.Used }),
			blameBudget(tx, l.agent, task.Person, end),
		); err != nil {
			return err
		}
		if settleSilence(tx, task, end); hasCard && !task.IsQuiet() {
			if err := l.outbox.Post(tx, store.Outgoing{Thread: task.Thread, Finished: &task, Unsure: unsure}); err != nil {
				return err
			}
		}
		if err := j.logEnd(tx, end, hasCard); err != nil {
			return err
		}
		queue, err := tx.Inbox().ForTasks(task.Seat)
		if end.Outcome == store.Stopped && len(queue) > 0 && queue[0].Command == command.Stop {
			err = tx.Inbox().Delete(queue[0]) // the task's end is its answer
		}
		if task.Origin != nil { // which is no answer to the person, so their next message does not follow on from it
			err = errors.Join(err, l.endOpenedTask(tx, task, j.conversation, end))
		} else if end.Outcome != store.Unanswered {
			err = errors.Join(err, intake.NoteAnswered(tx, task.Seat, j.conversation.ID))
		}
		if !end.Silent {
			tx.AfterCommit(func() { l.progress.UpdateStatus(task.Thread) })
		}
		return errors.Join(err, l.access.Alert(tx, task.Person, end, l.progress.Wording.Outcomes), tx.Tasks().Close(j.conversation.ID), j.noteArchive(tx, end))
	})
}

func (j *journal) noteArchive(tx *store.Tx, end *store.End) error {
	if end.Archived {
		return tx.SetArchived(j.conversation, tx.Logs().Length(j.conversation))
	}
	return tx.SetUnarchived(j.conversation)
}

// keepOutline spares later tasks the part of the log that a summary has come to stand for.
func (j *journal) keepOutline(end *store.End) error {
	log := append(j.events, store.Event{Seq: uint64(len(j.events)) + 1, End: end})
	next, err := outline.Next(log, &jobs.Reader{Store: j.loops.store, Conversation: j.conversation})
	if next == nil {
		return err
	}
	return j.loops.store.Update(func(tx *store.Tx) error {
		if !tx.Conversations().Has(j.conversation.ID) || tx.Logs().Length(j.conversation) != uint64(len(log)) { // as after forget or retry
			return nil
		}
		return tx.Logs().PutOutline(j.conversation, *next)
	})
}

func (j *journal) commit(events []store.Event, also func(*store.Tx) error) error {
	var log []store.Event
	if err := j.loops.store.Update(func(tx *store.Tx) (err error) {
		if log, err = j.log(tx, events); err != nil {
			return err
		}
		return errors.Join(j.keepOpen(tx, log), j.loops.extensions.onMessages(tx, j.conversation, j.events, events), also(tx))
	}); err != nil {
		return err
	}
	j.events = log
	j.view.SetEvents(log)
	return nil
}

// log appends events and their posts, and returns the log as it will be.
func (j *journal) log(tx *store.Tx, events []store.Event) ([]store.Event, error) {
	appended, err := tx.Logs().Append(j.conversation, events...)
	for _, event := range appended {
		err = errors.Join(err, j.post(tx, j.posts(event)))
	}
	return append(j.events, appended...), err
}

func (j *journal) post(tx *store.Tx, posts []store.Outgoing) (err error) {
	task := j.view.Task()
	posts, err = j.headed(tx, task, posts)
	for _, out := range posts {
		out.Thread, out.Conversation, out.Language = task.Thread, j.conversation.ID, task.Language
		if out.Person, out.Task = task.Person, task.First; out.Markdown != "" {
			out.ReplyTo, _ = j.lastMessage(tx) // the text matters more than what it points to
		}
		err = errors.Join(err, j.loops.outbox.Post(tx, out))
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
	if pending := history.OpenQuestion(log); pending != nil {
		question = pending.Seq
	}
	task, err := tx.Tasks().Get(j.conversation.ID)
	if err != nil || task != nil && task.Question == question {
		return err
	}
	if task == nil {
		task = new(j.view.Task())
	}
	task.Question, task.Delivery = question, nil
	tx.AfterCommit(func() { j.loops.progress.UpdateStatus(task.Thread) })
	return tx.Tasks().Put(*task)
}

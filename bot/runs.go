package bot

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"time"

	"deckhand/agent"
	"deckhand/bot/chat"
	"deckhand/internal/say"
	"deckhand/internal/when"
	"deckhand/store"
)

// A run is one of a schedule's tasks. It visits when its seat is in another conversation, the host,
// which gets the seat back afterwards.

const (
	// maxFailures in a row pause a schedule.
	maxFailures = 3
	// maxRuns bounds the runs in one log, whatever the retention.
	maxRuns = 50
)

// errUnanswered stops a task whose question has held up a run for long enough.
var errUnanswered = fmt.Errorf("a scheduled task is due, so %w", agent.ErrStopped)

// openRun opens the task of a schedule that is due, for the seat's worker to take up.
func (b *Bot) openRun(due store.Schedule) error {
	var events []store.Event
	_ = b.store.View(func(tx *store.Tx) error { // a damaged log is set aside once its task is open
		if conversation, _ := tx.Conversations().Get(due.Conversation); conversation != nil {
			events, _ = tx.Logs().Events(conversation)
		}
		return nil
	})
	return b.store.Update(func(tx *store.Tx) error {
		timetable, err := tx.Timetable(due.Person)
		s := timetable.Find(due.Number)
		if s == nil || s.Conversation != due.Conversation {
			return ignoreDamage(err)
		}
		if t := b.turnOf(tx, *s); !hasCome(t.at) || t.asking != "" { // a message came meanwhile
			return nil
		}
		account, _ := tx.Accounts().Get(s.Person)
		if !b.admits(account) {
			suspend(tx, s, store.ShutOut)
			return tx.PutTimetable(s.Person, timetable)
		}
		run := visit(tx, *s)
		s.Next = when.Next(s.Rule, time.Now())
		if err := tx.PutTimetable(s.Person, timetable); err != nil {
			return err
		}
		conversation, err := b.seatConversation(tx, *s, events)
		if err != nil {
			return err
		}
		tx.AfterCommit(b.resetTimer)
		tx.AfterCommit(func() { b.present(due.Thread) })
		return tx.Tasks().Put(store.Task{
			Conversation: conversation.ID, Seat: s.Seat, First: tx.Logs().Length(conversation) + 1, Started: time.Now(), Language: account.Language, Run: run,
		})
	})
}

// visit notes where the person is at a schedule's seat, so that they can be left there.
func visit(tx *store.Tx, s store.Schedule) *store.Run {
	run := &store.Run{Schedule: s}
	if current, _ := tx.Conversations().Current(s.Seat); current == nil {
		run.Visiting = time.Since(tx.Conversations().LeftAt(s.Seat)) < lull
	} else if current.ID != s.Conversation && current.Seat == s.Seat {
		run.Visiting, run.Host = true, current.ID
	}
	return run
}

// seatConversation brings a schedule's conversation to its seat, or else a successor.
func (b *Bot) seatConversation(tx *store.Tx, s store.Schedule, events []store.Event) (*store.Conversation, error) {
	name := topic(store.Inbound{Text: s.Task})
	conversation, _ := tx.Conversations().Get(s.Conversation)
	if conversation == nil {
		fresh, err := tx.Conversations().Start(s.Seat, name)
		if err != nil {
			return nil, err
		}
		timetable, err := tx.Timetable(s.Person)
		timetable.Find(s.Number).Conversation = fresh.ID
		return fresh, errors.Join(err, tx.PutTimetable(s.Person, timetable))
	}
	if err := tx.Conversations().Move(conversation, s.Seat); err != nil || !b.isWorn(conversation, events) && agent.Runs(events) < maxRuns {
		return conversation, err
	}
	return renew(tx, conversation, events, name)
}

// isUnbegun reports whether the task is a run of which nothing is logged yet.
func (j *journal) isUnbegun() bool { return j.task.Run != nil && uint64(len(j.events)) < j.task.First }

// beginRun announces a run and logs its task. Where nothing gets to the thread it does neither, so no tokens are spent.
func (j *journal) beginRun(ctx context.Context) (reachable bool, err error) {
	if chat.IsUnreachable(j.announce(ctx)) {
		return false, nil
	} else if err := j.bot.life.Err(); err != nil {
		return false, err
	}
	account, _ := j.bot.account(j.task.Person)
	location, _ := account.Location()
	return true, j.Append(agent.ScheduledTask(j.task.Run.Schedule, j.conversation, time.Now().In(location))...)
}

// announce does not go by the outbox, since the run depends on its fate. While the platform is down, the run waits.
// An announcement that keeps failing while the platform is up is left to the outbox.
func (j *journal) announce(ctx context.Context) error {
	earlier, cancel := context.WithTimeout(ctx, sendGrace)
	defer cancel()
	_ = j.bot.outbox.wait(earlier, j.task.Thread)

	s := j.task.Run.Schedule
	out := store.Outgoing{
		Seq: uint64(j.task.Started.UnixNano()), At: j.task.Started, Unsure: j.task.Started.Before(j.bot.started),
		Thread: j.task.Thread, Markdown: say.ScheduleRuns.In(j.task.Language, s.Number, taskLine(s)),
	}
	sender := j.bot.outbox.sender(ctx, out.Thread)
	for {
		err := sender.send(ctx, out, inFull).failure
		out.Failures, out.Unsure = out.Failures+1, out.Unsure || chat.IsUncertain(err)
		if out.Strikes++; !chat.IsUncertain(err) || !sender.isUp(ctx) {
			out.Strikes = 0
		}
		if out.Strikes == stuckStrikes {
			return j.bot.store.Update(func(tx *store.Tx) error { return j.post(tx, []store.Outgoing{{Markdown: out.Markdown}}) })
		}
		if err != nil && ctx.Err() == nil {
			slog.WarnContext(ctx, "cannot announce a scheduled task", "platform", out.Thread.Platform, "chat", out.Thread.Chat, "error", err)
		}
		if wait, retry := chat.RetryIn(err, out.Failures); !retry || !sleep(ctx, wait, nil) {
			return err
		}
	}
}

// forVisitor returns what a task may take of its seat's queue. While a run visits, the person's
// messages wait for the conversation that they are in, but for an answer to the run's own question.
func forVisitor(task store.Task, queue []store.Inbound, asked time.Time) []store.Inbound {
	if task.Run == nil || !task.Run.Visiting {
		return queue
	}
	answered := asked.IsZero()
	return slices.DeleteFunc(queue, func(in store.Inbound) bool {
		if in.Command != "" {
			return false
		} else if answered || !in.At.After(asked) {
			return true
		}
		answered = true
		return false
	})
}

// closeRun gives the seat back, and records how a run ended.
func (b *Bot) closeRun(tx *store.Tx, conversation *store.Conversation, run *store.Run, outcome store.Outcome) error {
	seat := run.Schedule.Seat
	if err := endVisit(tx, conversation, run, outcome); err != nil {
		return err
	}
	timetable, _ := tx.Timetable(seat.Person)
	s := timetable.Find(run.Schedule.Number)
	if s == nil { // it was cancelled meanwhile
		return nil
	}
	failed := outcome != store.Answered && outcome != store.Stopped
	if failed {
		s.Failures++
	} else if outcome == store.Answered {
		s.Failures = 0
	}
	var err error
	switch {
	case failed && (s.Failures >= maxFailures || !s.Rule.Recurs()):
		err = b.pauseAndTell(tx, s, outcome)
	case !s.Rule.Recurs():
		timetable.Remove(s.Number)
	case outcome != store.Unanswered: // the times that passed during this run are not made up for
		s.Next = when.Next(s.Rule, time.Now())
	}
	tx.AfterCommit(b.resetTimer)
	return errors.Join(err, tx.PutTimetable(seat.Person, timetable))
}

func endVisit(tx *store.Tx, visitor *store.Conversation, run *store.Run, outcome store.Outcome) error {
	seat := run.Schedule.Seat
	host, _ := tx.Conversations().Get(run.Host)
	switch {
	case run.Visiting && run.Host == "":
		return tx.Conversations().Vacate(seat)
	case host == nil || host.Seat != seat:
		return nil
	}
	err := tx.Conversations().Move(host, seat)
	news := agent.Visited(visitor)
	// Once is enough until the person writes, or a conversation that is not used would grow with each run.
	for seq := tx.Logs().Length(host); seq > 0; seq-- {
		event, _ := tx.Logs().Event(host.ID, seq)
		if event == nil || event.Notice == nil || event.Notice.Kind != store.NoticeVisited {
			break
		} else if event.Notice.Text == news.Notice.Text {
			return err
		}
	}
	if outcome == store.Answered && err == nil {
		_, err = tx.Logs().Append(host, news)
	}
	return err
}

// pauseAndTell pauses a schedule, and says so: in private if the schedule's own thread cannot be reached.
func (b *Bot) pauseAndTell(tx *store.Tx, s *store.Schedule, cause store.Outcome) error {
	suspend(tx, s, cause)
	to := s.Seat
	if direct, ok := b.direct(s.Person); ok && cause == store.Unreachable {
		to = direct
	}
	return b.tell(tx, to, say.SchedulePaused.With(s.Number, taskLine(*s), whyPaused(*s), s.Number))
}

// suspend pauses a schedule, and tells only the log.
func suspend(tx *store.Tx, s *store.Schedule, cause store.Outcome) {
	s.Paused, s.Next = cause, time.Time{}
	person, number := s.Person, s.Number
	tx.AfterCommit(func() { slog.Warn("a schedule is paused", "person", person, "number", number, "cause", cause) })
}

package schedule

import (
	"cmp"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"time"

	"deckhand/agent"
	"deckhand/agent/history"
	"deckhand/bot"
	"deckhand/bot/markup"
	"deckhand/bot/outbox"
	"deckhand/feature/guard"
	"deckhand/feature/schedule/internal/when"
	"deckhand/internal/say"
	"deckhand/internal/trim"
	"deckhand/store"
)

// A run is one of a schedule's tasks.

const (
	// maxFailures in a row pause a schedule.
	maxFailures = 3
	// maxRuns bounds the runs in a log since the person last wrote there, whatever the retention.
	maxRuns = 50
	// The next run is told so much of an answer, and of a note.
	maxPostRunes, maxNoteRunes = 1500, 600

	runs store.PayloadKind[run] = "schedule_run"
)

// run is the origin of one: its schedule as that was when it fell due, and its owner's name.
type run struct {
	Schedule
	Owner string `json:"owner,omitempty"`
}

func (timer) Kind() string { return string(runs) }

// runOf is empty for a task that is no run.
func runOf(task store.Task) run {
	if task.Origin == nil {
		return run{}
	}
	return *cmp.Or(runs.In(task.Origin.Payload), &run{})
}

func (tm timer) Preempts(waiting store.Task) *store.Notice {
	if tm.dueAt(waiting.Seat, waiting.Conversation) == nil {
		return nil
	}
	return &store.Notice{Kind: store.NoticeStopped, Text: unansweredNotice}
}

func (tm timer) OpenDue(seat store.Seat) (more bool, err error) {
	due := tm.dueAt(seat, "")
	if due == nil {
		return false, nil
	}
	// The log is read first, so as not to hold up other writers. A damaged one is set aside once its task is open.
	events, _ := store.Read(tm.store, func(tx *store.Tx) ([]store.Event, error) {
		conversation, _ := tx.Conversations().Get(due.Conversation)
		if conversation == nil {
			return nil, nil
		}
		log, err := tx.Logs().Recent(conversation)
		if spoke := len(log) - len(history.Since(log, history.IsOwnWords)); spoke < store.Outlined(log) { // to count the runs since
			return tx.Logs().From(conversation, uint64(spoke)+1)
		}
		return log, err
	})
	return true, tm.store.Update(func(tx *store.Tx) error { return tm.openRun(tx, *due, events) })
}

// openRun opens a schedule's task and moves the schedule on, unless something has changed since it was found due.
func (tm timer) openRun(tx *store.Tx, due Schedule, events []store.Event) error {
	timetable, err := Timetables.Get(tx, string(due.Person))
	s := timetable.Find(due.Number)
	if s == nil || s.Conversation != due.Conversation {
		return store.IgnoreDamage(err)
	}
	if t := tm.turnOf(tx, *s); !hasCome(t.at) || t.asking != "" || t.seat != due.Seat { // a message came meanwhile
		return nil
	}
	account, _ := tx.Accounts().Get(s.Person)
	if !tm.host.Admits(account) {
		pause(tx, s, store.ShutOut)
		return Timetables.Put(tx, timetable, string(s.Person))
	}
	if isCutOff(tx, *s) {
		s.Outcome, s.Post = store.Unreachable, "" // so that the next run does not take it for told
		err := errors.Join(outbox.DismissLoss(tx, s.Person, s.Conversation), tm.pauseAndTell(tx, s, store.Unreachable))
		return errors.Join(err, Timetables.Put(tx, timetable, string(s.Person)))
	}
	for _, upload := range history.Uploads(events) {
		s.noteFile(upload.Name)
	}
	conversation, err := tm.host.OpenTask(tx, bot.NewTask{
		Seat: s.Seat, Origin: runs.New(run{*s, account.Name}), Conversation: s.Conversation, Log: events, Folder: s.Folder, Quiet: s.Quiet,
		Renew: countRuns(history.Since(events, history.IsOwnWords)) >= maxRuns,
	})
	if err != nil {
		return err
	}
	tx.AfterCommit(tm.resetTimer)
	// The timetable is read again, since a successor may have taken other schedules over.
	return change(tx, s.Person, s.Number, func(_ *Timetable, stored *Schedule) error {
		stored.Conversation, stored.Next, stored.Checks, stored.Files = conversation.ID, when.Next(s.Rule, time.Now()), Checks{}, s.Files
		return changeSight(tx, *stored, (*sight).show)
	})
}

// isCutOff reports whether a quiet schedule's last post could not be delivered. Other schedules find that out when they announce a run.
func isCutOff(tx *store.Tx, s Schedule) bool {
	return s.Quiet && outbox.HasLost(tx, s.Person, s.Conversation)
}

func countRuns(events []store.Event) (count int) {
	for _, event := range events {
		if event.Notice != nil && event.Notice.Kind == noticeScheduled {
			count++
		}
	}
	return count
}

func (tm timer) Announcement(task store.Task) string {
	if r := runOf(task); !r.Announced {
		return tm.heading(r, task.Language)
	}
	return ""
}

func (tm timer) heading(r run, language say.Language) string {
	text := scheduleRuns.In(language, r.Number, taskLine(r.Schedule))
	if r.ChatName != "" && r.Owner != "" { // whom nobody there saw set it up
		text = scheduleRunsFor.In(language, r.Number, markup.Escape(r.Owner), taskLine(r.Schedule))
	}
	if tm.isUnsettled(r.Schedule) {
		text += "\n\n" + scheduleKeepsGrants.In(language)
	}
	return text
}

// isUnsettled reports whether a schedule was set up with nobody asked where its runs may send data.
func (tm timer) isUnsettled(s Schedule) bool { return tm.Guard.IsOn() && !s.Settled && s.Rule.Recurs() }

func (tm timer) Ended(tx *store.Tx, task store.Task, in *store.Conversation, end *store.End) (err error) {
	if end.Outcome == store.Answered && !end.Silent {
		err = tellHost(tx, task, in)
	}
	tx.AfterCommit(tm.resetTimer)
	return errors.Join(err, change(tx, task.Person, runOf(task).Number, func(timetable *Timetable, s *Schedule) error {
		if s.Thread.Chat != task.Thread.Chat { // it has been moved meanwhile, and nothing of this chat goes along
			return nil
		}
		if tm.isUnsettled(*s) {
			if events, unread := tx.Logs().From(in, task.First); unread == nil && uint64(len(events)) >= task.First {
				s.Grants = guard.Lasting(append(s.Grants, slices.DeleteFunc(history.Grants(events[task.First-1:]), func(g store.Grant) bool { return slices.Contains(s.Grants, g) })...))
				s.Settled = end.Outcome == store.Answered
			}
		}
		s.noteRun(end)
		return tm.moveOn(tx, timetable, s, end.Outcome)
	}))
}

func (s *Schedule) noteRun(end *store.End) {
	if s.Ran, s.Outcome, s.Note = time.Now(), end.Outcome, trim.Abridged(end.Note, maxNoteRunes); end.Outcome != store.Answered {
		return
	}
	if s.Failures = 0; s.Watch == nil {
		s.Looked = s.Ran
	}
	if end.Text != "" {
		s.Posted, s.Post = s.Ran, trim.Abridged(end.Text, maxPostRunes)
	}
}

// moveOn decides what becomes of a schedule after a run. One whose run failed still has its change to report.
func (tm timer) moveOn(tx *store.Tx, timetable *Timetable, s *Schedule, outcome store.Outcome) (err error) {
	failed := outcome != store.Answered && outcome != store.Stopped
	if failed {
		s.Failures++
	} else {
		s.Cleared, err = time.Time{}, changeSight(tx, *s, (*sight).settle)
	}
	isOver := !s.Rule.Recurs() && s.Next.IsZero() // a one-off may have been given another time meanwhile
	switch {
	case failed && (s.Failures >= maxFailures || isOver):
		return tm.pauseAndTell(tx, s, outcome)
	case isOver:
		return errors.Join(err, timetable.remove(tx, *s))
	case s.Rule.Recurs() && s.Paused == "" && outcome != store.Unanswered: // the times that passed during this run are not made up for
		s.Next = when.Next(s.Rule, time.Now())
	}
	return err
}

// tellHost is for a run that posted into a thread in which the person has another conversation. It tells that one's model where the run's transcript is.
func tellHost(tx *store.Tx, task store.Task, visitor *store.Conversation) error {
	host, _ := tx.Conversations().Get(task.Origin.Host)
	if host == nil || host.Seat != task.Seat {
		return nil
	}
	news := &store.Notice{Kind: noticeVisited, Text: fmt.Sprintf(visitNotice, agent.ArchivePath(visitor, "transcript.md"))}
	// Once is enough until the person writes, or a conversation that is not used would grow with each run.
	for seq := tx.Logs().Length(host); seq > 0; seq-- {
		event, _ := tx.Logs().Event(host.ID, seq)
		if event == nil || event.Notice == nil || event.Notice.Kind != noticeVisited {
			break
		} else if event.Notice.Text == news.Text {
			return nil
		}
	}
	_, err := tx.Logs().Append(host, store.Event{Notice: news})
	return err
}

// pauseAndTell pauses a schedule, and says so.
func (tm timer) pauseAndTell(tx *store.Tx, s *Schedule, cause store.Outcome) error {
	pause(tx, s, cause)
	return tm.host.Tell(tx, tm.ownerOf(*s), schedulePaused.With(s.Number, taskLine(*s), whyPaused(*s), s.Number))
}

// ownerOf is where to say that a schedule has trouble: in private if it was set up from there, or its own thread cannot be reached.
func (tm timer) ownerOf(s Schedule) store.Seat {
	if direct, ok := tm.host.Direct(s.Person); ok && (s.ChatName != "" || s.Paused == store.Unreachable) {
		return direct
	}
	return s.Seat
}

// pause pauses a schedule, and tells only the log.
func pause(tx *store.Tx, s *Schedule, cause store.Outcome) {
	s.Paused, s.Next = cause, time.Time{}
	person, number := s.Person, s.Number
	tx.AfterCommit(func() { slog.Warn("a schedule is paused", "person", person, "number", number, "cause", cause) })
}

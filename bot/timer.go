package bot

import (
	"log/slog"
	"slices"
	"time"

	"deckhand/store"
)

// A run is in no queue. Its schedule stays due until the worker of its seat has nothing else to do, and that
// opens the task and moves the schedule on in one commit. So runs cannot pile up, be lost, or be taken for a message.

// longestSleep makes up for a timer that stands still while the host is suspended, and for a clock that is set.
const longestSleep = time.Hour

// turn is what is next to be done for a schedule.
type turn struct {
	// at is zero if the schedule is not running, or waits for work that will end by itself.
	at time.Time
	// seat is that of the worker who is to begin the run or, if asking is set, to stop that conversation's task.
	seat   store.Seat
	asking string
}

func hasCome(t time.Time) bool { return !t.IsZero() && !t.After(time.Now()) }

func (b *Bot) turnOf(tx *store.Tx, s store.Schedule) turn {
	if !hasCome(s.Next) {
		return turn{at: s.Next, seat: s.Seat}
	}
	if account, _ := tx.Accounts().Get(s.Person); !b.admits(account) {
		return turn{at: s.Next, seat: s.Seat} // to be paused, for which no question need give way
	}
	tasks, _ := tasksInChat(tx, s.Seat)
	tasks = slices.DeleteFunc(tasks, func(task store.Task) bool { return task.Seat != s.Seat && task.Conversation != s.Conversation })
	if slices.ContainsFunc(tasks, func(task store.Task) bool { return task.Question == 0 }) {
		return turn{}
	}
	if len(tasks) > 0 {
		return turn{at: askedAt(tx, tasks[0]).Add(b.config.AnswerPatience), seat: tasks[0].Seat, asking: tasks[0].Conversation}
	}
	queue, _ := tx.Inbox().At(s.Seat)
	busy := slices.ContainsFunc(queue, func(in store.Inbound) bool { return !forClerk(in) })
	if conversation, _ := tx.Conversations().Get(s.Conversation); conversation != nil && !busy {
		busy, _ = isBusy(tx, conversation)
	}
	if busy {
		return turn{}
	}
	return turn{at: s.Next, seat: s.Seat}
}

func askedAt(tx *store.Tx, task store.Task) time.Time {
	if event, _ := tx.Logs().Event(task.Conversation, task.Question); event != nil {
		return event.At
	}
	return task.Started
}

// keepTime is the one timer of all schedules. It begins with what callWorkers last returned.
func (b *Bot) keepTime(next time.Time) {
	for {
		var due <-chan time.Time
		if !next.IsZero() {
			due = time.After(min(time.Until(next), longestSleep))
		}
		select {
		case <-due:
		case <-b.timerReset:
		case <-b.life.Done():
			return
		}
		next = b.callWorkers()
	}
}

// resetTimer has the schedules looked at again.
func (b *Bot) resetTimer() { nudge(b.timerReset) }

// callWorkers wakes those whose turn has come, and returns the time of the next turn, or zero.
func (b *Bot) callWorkers() (next time.Time) {
	var turns []turn
	if err := b.store.View(func(tx *store.Tx) error {
		schedules, err := tx.Schedules()
		for _, s := range schedules {
			turns = append(turns, b.turnOf(tx, s))
		}
		return err
	}); err != nil {
		slog.Error("cannot read all of the schedules", "error", err)
	}
	for _, t := range turns {
		if hasCome(t.at) {
			b.attend(t.seat)
		} else if !t.at.IsZero() && (next.IsZero() || t.at.Before(next)) {
			next = t.at
		}
	}
	return next
}

// dueAt returns the schedule whose turn it is at an idle seat, or nil. Asking names the conversation whose
// question is open there, if any. The timer hears of the person's other due ones, which may have waited for this worker.
func (b *Bot) dueAt(seat store.Seat, asking string) (due *store.Schedule) {
	_ = b.store.View(func(tx *store.Tx) error {
		timetable, _ := tx.Timetable(seat.Person) // the timer reports damage
		for _, s := range timetable.Schedules {
			switch t := b.turnOf(tx, s); {
			case !hasCome(s.Next):
			case t.seat != seat || !hasCome(t.at):
				b.resetTimer()
			case t.asking == asking && (due == nil || s.Next.Before(due.Next)):
				due = &s
			}
		}
		return nil
	})
	return due
}

package schedule

import (
	"context"
	"log/slog"
	"slices"
	"sync"
	"time"

	"deckhand/internal/async"
	"deckhand/store"
)

// A run is in no queue. Its schedule stays due until the loop of its seat has nothing else to do, and that
// opens the task and moves the schedule on in one commit. So runs cannot pile up, be lost, or be taken for a message.

// longestSleep makes up for a timer that stands still while the host is suspended, and for a clock that is set.
const longestSleep = time.Hour

// quietPatience is how long an open question may hold up a quiet run that has no change to report, and so may well have nothing to say.
const quietPatience = 6 * time.Hour

// timer is the schedules as a [bot.TaskSource].
type timer struct{ *Plugin }

// turn is what is next to be done for a schedule.
type turn struct {
	// at is zero if the schedule is not running, or waits for work that will end by itself.
	at time.Time
	// seat is the one whose loop is to begin the run or, if asking is set, to stop that conversation's task.
	seat   store.Seat
	asking string
	// check is set if the run must be checked or given a thread first, for which it needs no seat.
	check bool
}

func hasCome(t time.Time) bool { return !t.IsZero() && !t.After(time.Now()) }

func (tm timer) turnOf(tx *store.Tx, s Schedule) turn {
	if !hasCome(s.Next) {
		return turn{at: s.Next, seat: s.Seat}
	}
	if account, _ := tx.Accounts().Get(s.Person); !tm.host.Admits(account) || isCutOff(tx, s) {
		return turn{at: s.Next, seat: s.Seat} // openRun will only pause it, so it need not wait for an open task
	}
	tasks, _ := tx.Tasks().InChat(s.Seat)
	if s.needsCheck() && !slices.ContainsFunc(tasks, func(task store.Task) bool { return task.Question == 0 && runOf(task).Number == s.Number }) {
		return turn{at: s.Next, check: tm.host.Serves(s.Person)}
	}
	tasks = slices.DeleteFunc(tasks, func(task store.Task) bool { return task.Seat != s.Seat && task.Conversation != s.Conversation })
	if slices.ContainsFunc(tasks, func(task store.Task) bool { return task.Question == 0 }) {
		return turn{}
	}
	if len(tasks) > 0 {
		patience := tm.Interval
		if s.Quiet && s.Watch == nil {
			patience = max(patience, quietPatience)
		}
		return turn{at: tx.Tasks().AskedAt(tasks[0]).Add(patience), seat: tasks[0].Seat, asking: tasks[0].Conversation}
	}
	busy, _ := tx.Inbox().HasWork(s.Seat)
	if conversation, _ := tx.Conversations().Get(s.Conversation); conversation != nil && !busy {
		busy, _ = tx.Conversations().IsBusy(conversation)
	}
	if busy {
		return turn{}
	} else if tm.needsThread(s) {
		return turn{at: s.Next, check: true}
	}
	return turn{at: s.Next, seat: s.Seat}
}

// Run is the one timer of all schedules.
func (tm timer) Run(ctx context.Context) {
	type identity struct {
		person store.Person
		number int
	}
	var checks sync.WaitGroup
	var underWay sync.Map
	defer checks.Wait()
	check := func(s Schedule) {
		id := identity{s.Person, s.Number}
		if _, is := underWay.LoadOrStore(id, nil); !is {
			checks.Go(func() {
				tm.check(ctx, s.Person, s.Number)
				underWay.Delete(id)
				tm.resetTimer()
			})
		}
	}
	for async.Sleep(ctx, tm.takeTurns(check), tm.changed) {
	}
}

// takeTurns has those checked, or their seats woken, whose turn has come, and returns how soon to look again.
func (tm timer) takeTurns(check func(Schedule)) (pause time.Duration) {
	pause = longestSleep
	var schedules []Schedule
	var turns []turn
	if err := tm.store.View(func(tx *store.Tx) (err error) {
		schedules, err = all(tx)
		for _, s := range schedules {
			turns = append(turns, tm.turnOf(tx, s))
		}
		return err
	}); err != nil {
		slog.Error("cannot read all of the schedules", "error", err)
	}
	for i, t := range turns {
		switch {
		case t.check:
			check(schedules[i])
		case hasCome(t.at):
			tm.host.Wake(t.seat)
		case !t.at.IsZero():
			pause = min(pause, time.Until(t.at))
		}
	}
	return pause
}

// dueAt returns the schedule whose turn it is at an idle seat, or nil. Asking names the conversation whose
// question is open there, if any. If the person has others that are due, it resets the timer, since they may have been waiting for this seat.
func (tm timer) dueAt(seat store.Seat, asking string) (due *Schedule) {
	_ = tm.store.View(func(tx *store.Tx) error {
		timetable, _ := Timetables.Get(tx, string(seat.Person)) // the timer reports damage
		for _, s := range timetable.Schedules {
			switch t := tm.turnOf(tx, s); {
			case !hasCome(s.Next):
			case t.seat != seat || !hasCome(t.at):
				tm.resetTimer()
			case t.asking == asking && (due == nil || s.Next.Before(due.Next)):
				due = &s
			}
		}
		return nil
	})
	return due
}

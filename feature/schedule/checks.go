package schedule

import (
	"context"
	"errors"
	"log/slog"
	"strings"
	"time"

	"deckhand/bot"
	"deckhand/feature/schedule/internal/when"
	"deckhand/internal/async"
	"deckhand/internal/bug"
	"deckhand/store"
)

// A schedule that is due may need a check before it runs: that its owner is still in the chat to which it posts, and that
// what it watches has changed. That is no task, so it waits for none and holds none up, and it logs nothing.

const (
	// clearedFor is how long a run may wait for its seat before it is checked again.
	clearedFor = 15 * time.Minute
	checkTime  = 15 * time.Minute
	// recheckAfter is for a check that could not be made at all, so that a weekly run is not lost to a minute's outage.
	recheckAfter = 5 * time.Minute
	// The owner is told of maxFailures failed checks in a row. They cost nothing, so they go on for giveUpAfter.
	giveUpAfter = 7 * 24 * time.Hour

	// These are why a schedule is paused, and are stored.
	leftChat, checksFailed store.Outcome = "left_chat", "checks_failed"
)

// Checks records the checks that are made before a schedule runs.
type Checks struct {
	// Cleared is when a check found that the run which is due should go ahead.
	Cleared time.Time `json:"cleared,omitzero"`
	// Misses counts those that have failed in a row, from MissedSince on.
	Misses      int       `json:"misses,omitempty"`
	MissedSince time.Time `json:"missed_since,omitzero"`
	// Placed is set once the run that is due has its thread, and Announced if that is under its announcement.
	Placed    bool `json:"placed,omitempty"`
	Announced bool `json:"announced,omitempty"`
}

func (s Schedule) needsCheck() bool {
	return (s.Watch != nil || s.ChatName != "") && time.Since(s.Cleared) > clearedFor
}

// finding is what came of a check.
type finding struct {
	hasLeft bool
	seen    string
	// failure is set if nothing was found out, and soon if it is worth trying again before the next time.
	failure error
	soon    bool
}

// check records its finding, unless the schedule has been changed meanwhile.
func (tm timer) check(ctx context.Context, person store.Person, number int) {
	var due *Schedule
	_ = tm.store.View(func(tx *store.Tx) error { // again, since the timer may have read it before the last check ended
		timetable, _ := Timetables.Get(tx, string(person))
		if s := timetable.Find(number); s != nil && tm.turnOf(tx, *s).check {
			due = s
		}
		return nil
	})
	if due == nil {
		return
	} else if !due.needsCheck() {
		tm.openThread(ctx, *due)
		return
	}
	var found finding
	if err := bug.Catch(func() error {
		found = tm.findOut(ctx, *due)
		return nil
	}); err != nil {
		found.failure = err
	}
	err := found.failure
	if ctx.Err() == nil && !errors.Is(err, bot.ErrHalted) {
		err = tm.store.Update(func(tx *store.Tx) error {
			return change(tx, person, number, func(_ *Timetable, s *Schedule) error {
				if s.Revision != due.Revision || s.Paused != "" {
					return nil
				}
				return tm.record(tx, s, found)
			})
		})
	}
	if err != nil && ctx.Err() == nil {
		slog.Warn("a schedule's check is put off", "person", person, "number", number, "error", err)
		async.Sleep(ctx, time.Minute, nil) // it is still due, and would be checked again at once
	}
}

func (tm timer) findOut(ctx context.Context, s Schedule) (found finding) {
	ctx, cancel := context.WithTimeout(ctx, checkTime)
	defer cancel()
	if s.ChatName != "" {
		if chats, err := tm.host.SharedChats(ctx, s.Person, s.Thread.Chat); err != nil || len(chats) == 0 {
			return finding{hasLeft: err == nil, failure: err, soon: true}
		}
	}
	if s.Watch != nil {
		found.seen, found.failure = tm.look(ctx, s)
	}
	return found
}

func (tm timer) record(tx *store.Tx, s *Schedule, found finding) error {
	switch {
	case found.hasLeft:
		return tm.pauseAndTell(tx, s, leftChat)
	case found.failure != nil:
		return tm.recordMiss(tx, s, found)
	}
	if s.Cleared, s.Misses, s.MissedSince = time.Now(), 0, (time.Time{}); s.Watch == nil {
		return nil
	}
	s.Looked = time.Now()
	seen, _ := sights.Get(tx, s.key()...) // one that is damaged makes for a change, and is written afresh
	if seen.takeIn(found.seen) {
		return sights.Put(tx, seen, s.key()...)
	}
	s.Cleared, s.Next = time.Time{}, when.Next(s.Rule, time.Now())
	return nil
}

func (tm timer) recordMiss(tx *store.Tx, s *Schedule, found finding) error {
	if s.Misses++; s.Misses == 1 {
		s.MissedSince = time.Now()
	}
	if s.Next = when.Next(s.Rule, time.Now()); found.soon {
		s.Next = time.Now().Add(recheckAfter)
	}
	switch {
	case s.Misses == maxFailures:
		return tm.host.Tell(tx, tm.ownerOf(*s), checksFailing.With(s.Number, taskLine(*s), strings.ReplaceAll(briefly(found.failure), "`", "'")))
	case s.Misses > maxFailures && time.Since(s.MissedSince) >= giveUpAfter:
		return tm.pauseAndTell(tx, s, checksFailed)
	}
	return nil
}

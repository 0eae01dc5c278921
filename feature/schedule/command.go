package schedule

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"deckhand/bot/command"
	"deckhand/bot/markup"
	"deckhand/feature/guard"
	"deckhand/feature/schedule/internal/when"
	"deckhand/internal/say"
	"deckhand/internal/trim"
	"deckhand/store"
)

// listOrChange answers the schedules command. A shared chat learns nothing of those that were made elsewhere.
func (p *Plugin) listOrChange(tx *store.Tx, r command.Request) (string, error) {
	timetable, err := Timetables.Get(tx, string(r.Person))
	if err = store.IgnoreDamage(err); err != nil {
		return "", err
	}
	shown := slices.DeleteFunc(slices.Clone(timetable.Schedules), func(s Schedule) bool { return !r.Thread.Private && s.Thread.Chat != r.Thread.Chat })
	verb, number, _ := strings.Cut(strings.ToLower(r.Arguments), " ")
	i := slices.IndexFunc(shown, func(s Schedule) bool { return strconv.Itoa(s.Number) == number })
	switch {
	case verb != "cancel" && verb != "resume":
		return listSchedules(shown, r), nil
	case i < 0:
		return scheduleNoSuch.In(r.Language), nil
	case verb == "cancel":
		timetable.Remove(shown[i].Number)
		return scheduleCancelled.In(r.Language, shown[i].Number), Timetables.Put(tx, timetable, string(r.Person))
	case shown[i].Paused == "":
		return scheduleIsUnpaused.In(r.Language, shown[i].Number), nil
	}
	s := timetable.Find(shown[i].Number)
	s.Paused, s.Failures, s.Next = "", 0, when.NextOrNow(s.Rule)
	tx.AfterCommit(p.resetTimer)
	return scheduleResumed.In(r.Language, s.Number, nextRun(*s, r.Zone, r.Language)), Timetables.Put(tx, timetable, string(r.Person))
}

func listSchedules(schedules []Schedule, r command.Request) string {
	if len(schedules) == 0 {
		return schedulesNone.In(r.Language)
	}
	var lines []string
	for _, s := range schedules {
		state := scheduleNext.With(nextRun(s, r.Zone, r.Language))
		if s.Paused != "" {
			state = scheduleIsPaused.With(whyPaused(s))
		} else if s.Next.IsZero() {
			state = scheduleRunning.With()
		}
		if s.Thread.Chat != r.Thread.Chat {
			state = scheduleElsewhere.With(state)
		}
		if len(s.Grants) > 0 {
			state = scheduleMayReach.With(state, guard.Targets(s.Grants))
		}
		lines = append(lines, scheduleLine.In(r.Language, s.Number, taskLine(s), ruleLine(s, r.Language), state))
	}
	heading := schedulesHere
	if r.Thread.Private {
		heading = schedulesHeading
	}
	return strings.Join([]string{heading.In(r.Language), command.List(lines, r.Language), schedulesHowTo.In(r.Language)}, "\n\n")
}

func taskLine(s Schedule) string { return markup.Escape(trim.Line(s.Task)) }

func ruleLine(s Schedule, language say.Language) string {
	return markup.Escape(when.Words(s.Rule).In(language))
}

// nextRun is in the person's zone, if that is known.
func nextRun(s Schedule, zone string, language say.Language) string {
	return markup.Escape(say.DateAndTime(s.Next, cmp.Or(zone, s.Rule.Zone)).In(language))
}

func whyPaused(s Schedule) say.Phrase {
	switch {
	case s.Paused == store.Unreachable:
		return pausedUnreachable
	case s.Paused == store.ShutOut:
		return pausedShutOut
	case s.Rule.Recurs():
		return pausedFailing
	}
	return pausedFailed
}

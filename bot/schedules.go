package bot

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"deckhand/bot/markup"
	"deckhand/internal/say"
	"deckhand/internal/trim"
	"deckhand/internal/when"
	"deckhand/store"
)

// schedules answers the command of that name. A shared chat learns nothing of those that were made elsewhere.
func (b *Bot) schedules(tx *store.Tx, r request) (string, error) {
	timetable, err := tx.Timetable(r.Person)
	if err = ignoreDamage(err); err != nil {
		return "", err
	}
	shown := slices.DeleteFunc(slices.Clone(timetable.Schedules), func(s store.Schedule) bool { return !r.Thread.Private && s.Thread.Chat != r.Thread.Chat })
	verb, number, _ := strings.Cut(strings.ToLower(r.Arguments), " ")
	i := slices.IndexFunc(shown, func(s store.Schedule) bool { return strconv.Itoa(s.Number) == number })
	switch {
	case verb != "cancel" && verb != "resume":
		return listSchedules(shown, r, zoneOf(tx, r.Person)), nil
	case i < 0:
		return say.ScheduleNoSuch.In(r.language), nil
	case verb == "cancel":
		timetable.Remove(shown[i].Number)
		return say.ScheduleCancelled.In(r.language, shown[i].Number), tx.PutTimetable(r.Person, timetable)
	case shown[i].Paused == "":
		return say.ScheduleIsUnpaused.In(r.language, shown[i].Number), nil
	}
	s := timetable.Find(shown[i].Number)
	s.Paused, s.Failures, s.Next = "", 0, when.NextOrNow(s.Rule)
	tx.AfterCommit(b.resetTimer)
	return say.ScheduleResumed.In(r.language, s.Number, nextRun(*s, zoneOf(tx, r.Person), r.language)), tx.PutTimetable(r.Person, timetable)
}

func listSchedules(schedules []store.Schedule, r request, zone string) string {
	if len(schedules) == 0 {
		return say.SchedulesNone.In(r.language)
	}
	var lines []string
	for _, s := range schedules {
		state := say.ScheduleNext.With(nextRun(s, zone, r.language))
		if s.Paused != "" {
			state = say.ScheduleIsPaused.With(whyPaused(s))
		} else if s.Next.IsZero() {
			state = say.ScheduleRunning.With()
		}
		if s.Thread.Chat != r.Thread.Chat {
			state = say.ScheduleElsewhere.With(state)
		}
		lines = append(lines, say.ScheduleLine.In(r.language, s.Number, taskLine(s), ruleLine(s, r.language), state))
	}
	heading := say.SchedulesHere
	if r.Thread.Private {
		heading = say.SchedulesHeading
	}
	return strings.Join([]string{heading.In(r.language), listOf(lines, r.language), say.SchedulesHowTo.In(r.language)}, "\n\n")
}

func taskLine(s store.Schedule) string { return markup.Escape(trim.Line(s.Task)) }

func ruleLine(s store.Schedule, language say.Language) string {
	return markup.Escape(when.Words(s.Rule).In(language))
}

// nextRun is in the person's zone, if that is known.
func nextRun(s store.Schedule, zone string, language say.Language) string {
	return markup.Escape(when.Moment(s.Next, cmp.Or(zone, s.Rule.Zone)).In(language))
}

func zoneOf(tx *store.Tx, person store.Person) string {
	account, _ := tx.Accounts().Get(person)
	return account.Zone
}

func whyPaused(s store.Schedule) say.Phrase {
	switch {
	case s.Paused == store.Unreachable:
		return say.PausedUnreachable
	case s.Paused == store.ShutOut:
		return say.PausedShutOut
	case s.Rule.Recurs():
		return say.PausedFailing
	}
	return say.PausedFailed
}

package say

import "time"

// Setting up, running and listing schedules.
const (
	ScheduleAsk      Phrase = "Shall I set up this schedule?"
	ScheduleProposal Phrase = "- **Task:** %s\n- **When:** %s\n- **Next run:** %s"
	ScheduleKeepZone Phrase = "I'll keep %s as your time zone."
	ScheduleSet      Phrase = "Schedule %d is set. Next run: %s. Send **schedules** to list or cancel it."

	ScheduleRuns      Phrase = "⏰ **Scheduled task %d:** %s"
	SchedulePaused    Phrase = "I have paused schedule %d (%s), because %s. Send **schedules resume %d** to start it again."
	PausedFailing     Phrase = "its last three runs failed"
	PausedFailed      Phrase = "its run failed"
	PausedUnreachable Phrase = "I cannot post where it was set up"
	PausedShutOut     Phrase = "you were not let in when it was due"

	SchedulesHeading   Phrase = "Your schedules:"
	SchedulesHere      Phrase = "Your schedules in this chat:"
	SchedulesNone      Phrase = "You have no schedules here. To make one, say what and when: “Every Monday at 9, send me this report.”"
	SchedulesHowTo     Phrase = "**schedules cancel** with a number removes one, and **schedules resume** starts a paused one again."
	ScheduleLine       Phrase = "- **%d.** %s · %s · %s"
	ScheduleNext       Phrase = "next run: %s"
	ScheduleRunning    Phrase = "running now"
	ScheduleIsPaused   Phrase = "paused, because %s"
	ScheduleElsewhere  Phrase = "%s · posts in another chat"
	ScheduleNoSuch     Phrase = "You have no schedule with that number here. Send **schedules** to see them."
	ScheduleCancelled  Phrase = "Schedule %d is cancelled."
	ScheduleResumed    Phrase = "Schedule %d runs again. Next run: %s."
	ScheduleIsUnpaused Phrase = "Schedule %d is not paused."
)

// A schedule's rule in plain words.
const (
	// Moment takes a weekday, a date, a time of day and a zone.
	Moment Phrase = "%s %s at %s (%s)"
	// RuleByClock takes the days, the times and a zone.
	RuleByClock     Phrase = "%s %s (%s time)"
	RuleOnce        Phrase = "once"
	RuleWeekdays    Phrase = "every weekday"
	RuleEachWeekday Phrase = "every %s"
	RuleOnWeekday   Phrase = "%s on %s"
	RuleMonthly     Phrase = "on %s of the month"
	RuleDates       Phrase = "day %s"
	RuleLastDay     Phrase = "the last day"
	RuleLastWeekday Phrase = "the last weekday"
	RuleInMonths    Phrase = "%s, in %s,"
	RuleAt          Phrase = "at %s"
	RuleHourly      Phrase = "at minute %s of every hour"
	RuleInHours     Phrase = "at minute %s of hours %s"
	RuleAnd         Phrase = "%s and %s"
	RuleComma       Phrase = "%s, %s"
)

// The names that rules are made of. RuleNth begins with the last, and RuleUnits with the longest.
var (
	Weekdays = []Phrase{"Sunday", "Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday"}
	Months   = []Phrase{"January", "February", "March", "April", "May", "June", "July", "August", "September", "October", "November", "December"}
	RuleNth  = []Phrase{"the last %s", "the first %s", "the second %s", "the third %s", "the fourth %s", "the fifth %s"}

	RuleUnits = []struct {
		Length    time.Duration
		One, Many Phrase
	}{
		{7 * 24 * time.Hour, "every week", "every %d weeks"},
		{24 * time.Hour, "every day", "every %d days"},
		{time.Hour, "every hour", "every %d hours"},
		{time.Minute, "every minute", "every %d minutes"},
		{time.Second, "every second", "every %d seconds"},
	}
)

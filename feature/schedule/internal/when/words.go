package when

import (
	"fmt"
	"slices"
	"strconv"
	"time"

	cron "github.com/netresearch/go-cron"

	"deckhand/internal/say"
	"deckhand/store"
)

// A schedule's rule in plain words.
var (
	// ruleByClock takes the days, the times and a zone.
	ruleByClock     = say.New("%s %s (%s time)", "%s %s（%s 时间）")
	ruleOnce        = say.New("once", "仅一次")
	ruleWeekdays    = say.New("every weekday", "每个工作日")
	ruleEachWeekday = say.New("every %s", "每%s")
	ruleOnWeekday   = say.New("%s on %s", "%s的%s")
	ruleMonthly     = say.New("on %s of the month", "每月%s")
	ruleDates       = say.New("day %s", "第 %s 天")
	ruleLastDay     = say.New("the last day", "最后一天")
	ruleLastWeekday = say.New("the last weekday", "最后一个工作日")
	ruleInMonths    = say.New("%s, in %s,", "%s（仅限%s）")
	ruleAt          = say.New("at %s", "%s")
	ruleHourly      = say.New("at minute %s of every hour", "每小时的第 %s 分")
	ruleInHours     = say.New("at minute %s of hours %s", "%[2]s 点的第 %[1]s 分")
	ruleAnd         = say.New("%s and %s", "%s和%s")
	ruleComma       = say.New("%s, %s", "%s、%s")
)

// The names that rules are made of. ruleNth begins with the last, and ruleUnits with the longest.
var (
	monthNames = []say.Phrase{
		say.New("January", "一月"), say.New("February", "二月"), say.New("March", "三月"),
		say.New("April", "四月"), say.New("May", "五月"), say.New("June", "六月"),
		say.New("July", "七月"), say.New("August", "八月"), say.New("September", "九月"),
		say.New("October", "十月"), say.New("November", "十一月"), say.New("December", "十二月"),
	}
	ruleNth = []say.Phrase{
		say.New("the last %s", "最后一个%s"), say.New("the first %s", "第一个%s"), say.New("the second %s", "第二个%s"),
		say.New("the third %s", "第三个%s"), say.New("the fourth %s", "第四个%s"), say.New("the fifth %s", "第五个%s"),
	}
	ruleUnits = []struct {
		Length    time.Duration
		One, Many say.Phrase
	}{
		{7 * 24 * time.Hour, say.New("every week", "每周"), say.New("every %d weeks", "每 %d 周")},
		{24 * time.Hour, say.New("every day", "每天"), say.New("every %d days", "每 %d 天")},
		{time.Hour, say.New("every hour", "每小时"), say.New("every %d hours", "每 %d 小时")},
		{time.Minute, say.New("every minute", "每分钟"), say.New("every %d minutes", "每 %d 分钟")},
		{time.Second, say.New("every second", "每秒"), say.New("every %d seconds", "每 %d 秒")},
	}
)

// Words describes a rule from what it does, and not from how it was written.
func Words(rule Rule) say.Text {
	spec, err := parseCron(rule.Cron)
	switch {
	case !rule.Recurs():
		return ruleOnce.With()
	case rule.Every != 0:
		return every(rule.Every)
	case err != nil:
		return say.Verbatim.With(rule.Cron)
	}
	days := daysOf(spec)
	if rule.Days > 0 && rule.Days%7 == 0 {
		first, _ := store.Account{Zone: rule.Zone}.Location()
		days = ruleOnWeekday.With(every(time.Duration(rule.Days)*day), say.Weekdays[rule.At.In(first).Weekday()])
	} else if rule.Days > 0 {
		days = every(time.Duration(rule.Days) * day)
	}
	if months := members(spec.Month, 1, 12); len(months) < 12 {
		days = ruleInMonths.With(days, list(months, func(month int) any { return monthNames[month-1] }))
	}
	return ruleByClock.With(days, timesOf(spec), rule.Zone)
}

func every(length time.Duration) say.Text {
	for _, unit := range ruleUnits {
		if length == unit.Length {
			return unit.One.With()
		} else if length%unit.Length == 0 {
			return unit.Many.With(int(length / unit.Length))
		}
	}
	return say.Verbatim.With(length.String())
}

func daysOf(spec *cron.SpecSchedule) say.Text {
	weekdays := members(spec.Dow, 0, 6)
	switch {
	case onAnyDate(spec) && onAnyWeekday(spec):
		return every(day)
	case slices.Equal(weekdays, []int{1, 2, 3, 4, 5}) && len(spec.DowConstraints) == 0:
		return ruleWeekdays.With()
	}
	var parts, monthly []say.Text
	if len(weekdays) > 0 && !onAnyWeekday(spec) {
		parts = append(parts, ruleEachWeekday.With(list(weekdays, func(weekday int) any { return say.Weekdays[weekday] })))
	}
	if dates := members(spec.Dom, 1, 31); len(dates) > 0 && !onAnyDate(spec) {
		monthly = append(monthly, ruleDates.With(ranges(dates)))
	}
	for _, c := range spec.DomConstraints {
		monthly = append(monthly, map[cron.DomConstraintType]say.Phrase{cron.DomLast: ruleLastDay, cron.DomLastWeekday: ruleLastWeekday}[c.Type].With())
	}
	for _, c := range spec.DowConstraints {
		monthly = append(monthly, ruleNth[max(c.N, 0)].With(say.Weekdays[c.Weekday%7]))
	}
	if len(monthly) > 0 {
		parts = append(parts, ruleMonthly.With(list(monthly, itself)))
	}
	return list(parts, itself)
}

func timesOf(spec *cron.SpecSchedule) say.Text {
	const mostListed = 6
	hours, minutes := members(spec.Hour, 0, 23), ranges(members(spec.Minute, 0, 59))
	switch clocks := clocksOf(spec); {
	case len(clocks) <= mostListed:
		return ruleAt.With(list(clocks, itself))
	case len(hours) == 24:
		return ruleHourly.With(minutes)
	}
	return ruleInHours.With(minutes, ranges(hours))
}

func onAnyDate(spec *cron.SpecSchedule) bool { return len(members(spec.Dom, 1, 31)) == 31 }

func onAnyWeekday(spec *cron.SpecSchedule) bool { return len(members(spec.Dow, 0, 6)) == 7 }

func clocksOf(spec *cron.SpecSchedule) (clocks []string) {
	for _, hour := range members(spec.Hour, 0, 23) {
		for _, minute := range members(spec.Minute, 0, 59) {
			clocks = append(clocks, fmt.Sprintf("%02d:%02d", hour, minute))
		}
	}
	return clocks
}

// members lists the values that a field of a cron line allows.
func members(field uint64, least, most int) (values []int) {
	for value := least; value <= most; value++ {
		if field&(1<<value) != 0 {
			values = append(values, value)
		}
	}
	return values
}

// ranges lists rising numbers, with each stretch as "9–17".
func ranges(values []int) say.Text {
	var stretches []string
	for len(values) > 0 {
		stretch, n := strconv.Itoa(values[0]), 1
		for n < len(values) && values[n] == values[0]+n {
			n++
		}
		if n > 1 {
			stretch += "–" + strconv.Itoa(values[n-1])
		}
		stretches, values = append(stretches, stretch), values[n:]
	}
	return list(stretches, itself)
}

func list[T any](items []T, name func(T) any) say.Text {
	switch len(items) {
	case 1:
		return say.Verbatim.With(name(items[0]))
	case 2:
		return ruleAnd.With(name(items[0]), name(items[1]))
	}
	return ruleComma.With(name(items[0]), list(items[1:], name))
}

func itself[T any](item T) any { return item }

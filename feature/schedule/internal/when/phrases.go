package when

import (
	"time"

	"deckhand/internal/say"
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

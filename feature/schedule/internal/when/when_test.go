package when

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"deckhand/internal/say"
)

const berlin = "Europe/Berlin"

// wednesday is 10:00 in Berlin, four days before its clocks go forward.
var wednesday = time.Date(2027, 3, 24, 9, 0, 0, 0, time.UTC)

func TestWhatModelsWrite(t *testing.T) {
	for want, texts := range map[string][]string{
		"once; 03-24 10:20":                         {"in 20 minutes", "In twenty mins.", "20m from now", "2027-03-24T09:20:00Z", "2027-03-24T10:20", "10:20", "today at 10:20"},
		"once; 03-24 11:30":                         {"in 1h30m", "in 1 hour and 30 minutes", "in 1.5 hours", "2027-03-24 11:30"},
		"once; 03-25 09:00":                         {"tomorrow at 9", "9 a.m. tomorrow", "tomorrow morning", "at 9", "Thursday", "March 25, 2027 at 9am", "Thu 25 Mar", "2027-03-25"},
		"once; 03-24 20:00":                         {"tonight at 8", "8pm", "this evening at 8 o'clock"},
		"once; 03-31 12:00":                         {"next Wednesday at noon", "in 7 days at 12:00", "on the 31st at 12pm"},
		"once; 03-28 03:00":                         {"2027-03-28T02:30", "Sunday at 2:30"},
		"every 2 hours; 03-24 12:00":                {"every 2 hours", "@every 2h", "each two hours"},
		"every hour; 03-24 11:00":                   {"hourly", "every hour"},
		"every Monday at 09:00; 03-29 09:00":        {"every Monday at 9", "Mondays 9am", "weekly on Monday at 09:00", "0 9 * * 1", "0 9 ? * mon"},
		"every Sunday at 02:30; 03-28 03:00":        {"30 2 * * 7"},
		"every weekday at 08:30; 03-25 08:30":       {"every weekday at 8:30", "Mon-Fri at 8.30am", "30 8 * * 1-5", "each business day at 8:30"},
		"every day at 09:00 and 17:00; 03-24 17:00": {"daily at 9 and 5pm", "0 9,17 * * *"},

		"every Monday and Thursday at 18:00; 03-25 18:00":                             {"every Mon/Thu evening", "every Monday and Thursday at 6 PM"},
		"every 2 weeks on Friday at 09:00; 03-26 09:00":                               {"every other Friday", "every 2 weeks on Friday at 9"},
		"every 3 days at 07:00; 03-25 07:00":                                          {"every 3 days at 7"},
		"on day 1 of the month at 09:00; 04-01 09:00":                                 {"1st of each month", "monthly", "on the first day of every month at 9", "the 1st of the month"},
		"on the last day of the month at 09:00; 03-31 09:00":                          {"last day of each month", "0 9 L * *"},
		"on the last weekday of the month at 09:00; 03-31 09:00":                      {"last business day of each month"},
		"on the last Friday of the month at 09:00; 03-26 09:00":                       {"last Friday of each month"},
		"on the first Monday of the month at 09:00; 04-05 09:00":                      {"first Monday of every month", "0 9 * * MON#1"},
		"on day 4 of the month, in July, at 09:00; 07-04 09:00":                       {"every year on July 4"},
		"every weekday at minute 0 and 30 of hours 9–17; 03-24 10:30":                 {"*/30 9-17 * * 1-5"},
		"every day at 09:00 (Asia/Tokyo time); 03-25 01:00":                           {"every day at 9 Asia/Tokyo", "CRON_TZ=Asia/Tokyo 0 9 * * *"},
		"on day 1 of the month, in January, April and October, at 00:00; 04-01 00:00": {"0 0 1 1,4,10 *"},
	} {
		for _, text := range texts {
			rule, err := Parse(text, berlin, wednesday)
			if err != nil {
				t.Errorf("%q: %v", text, err)
				continue
			}
			home, _ := time.LoadLocation(berlin)
			if got := strings.TrimSuffix(Words(rule).String(), " (Europe/Berlin time)") + Next(rule, wednesday).In(home).Format("; 01-02 15:04"); got != want {
				t.Errorf("%q is %q, want %q", text, got, want)
			}
			if chinese := Words(rule).In(say.Chinese); strings.Contains(chinese, "%!") || chinese == Words(rule).String() {
				t.Errorf("%q is %q in Chinese", text, chinese)
			}
		}
	}
}

func TestWhatIsRefused(t *testing.T) {
	for want, texts := range map[string][]string{
		"every Monday at 9": {
			"", "soon", "every", "every 0 days", "every 0 minutes", "every 3 months", "at 25", "every 2nd Monday", "next month", "9am EST", "at 9 UTC+8",
			"61 * * * *", "0 0 9 * * 1", "every day except Sunday", "every Monday until June", "every 2 hours on weekdays", "February 30", "2027-02-29",
		},
		"has passed":    {"today at 9", "2020-01-01T09:00"},
		"five years":    {"0 9 30 2 *", "in 99999999999999999999 days"},
		"is a Thursday": {"Friday March 25"},
		"MON#1":         {"0 9 1-7 * 1"},
		"schedule each": {"daily at 9 and 17:30"},
	} {
		for _, text := range texts {
			if rule, err := Parse(text, berlin, wednesday); err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("%q gave %+v and %v, want an error with %q", text, rule, err, want)
			}
		}
	}
	for text, needs := range map[string]bool{"in 1 day": false, "every 2 hours": false, "9:00 UTC": false, "at 9": true, "0 9 * * *": true} {
		if _, err := Parse(text, "", wednesday); errors.Is(err, ErrNoZone) != needs || err != nil && !needs {
			t.Errorf("%q with no zone gave %v", text, err)
		}
	}
	for text, often := range map[string]bool{"every 14 minutes": true, "every 15 minutes": false, "*/15 * * * *": false, "0,50 0,23 * * *": true, "in 1 second": false, "every 2 days": false} {
		if rule, err := Parse(text, berlin, wednesday); err != nil || RunsWithin(rule, 15*time.Minute) != often {
			t.Errorf("%q is too often: want %v (%v)", text, often, err)
		}
	}
}

// The oracle watches a zone's clock minute by minute, and runs whenever it first gets to or past a time of the rule.
func TestRunsAcrossEveryKindOfClockChange(t *testing.T) {
	zones := []string{berlin, "America/New_York", "America/Santiago", "America/Havana", "Australia/Lord_Howe", "Antarctica/Troll", "Pacific/Apia", "Africa/Casablanca"}
	rapid.Check(t, func(t *rapid.T) {
		zone, _ := time.LoadLocation(rapid.SampledFrom(zones).Draw(t, "zone"))
		_, change := time.Date(rapid.IntRange(2011, 2036).Draw(t, "year"), time.Month(rapid.IntRange(1, 12).Draw(t, "month")), 1, 0, 0, 0, 0, zone).ZoneBounds()
		if change.IsZero() {
			change = time.Date(2011, 12, 30, 10, 0, 0, 0, time.UTC) // when Samoa skipped a day
		}
		minute, first := rapid.IntRange(0, 59).Draw(t, "minute"), rapid.SampledFrom([]int{0, 1, 2, 3, 9, 23}).Draw(t, "hour")
		last := rapid.SampledFrom([]int{first, 23}).Draw(t, "last hour")
		rule := Rule{Cron: fmt.Sprintf("%d %d-%d * * *", minute, first, last), Zone: zone.String()}

		from := change.Truncate(time.Minute).Add(-30 * time.Hour)
		next, furthest := Next(rule, from), reading(from, zone)
		for now := from; now.Before(change.Add(30 * time.Hour)); now = now.Add(time.Minute) {
			runs := false
			for furthest.Before(reading(now, zone)) {
				furthest = furthest.Add(time.Minute)
				runs = runs || furthest.Minute() == minute && furthest.Hour() >= first && furthest.Hour() <= last
			}
			if runs != now.Equal(next) {
				t.Fatalf("at %v it should run: %v; the next run is %v", now.In(zone), runs, next.In(zone))
			}
			if runs {
				next = Next(rule, now)
			} else if now.Minute()%20 == 0 && !Next(rule, now).Equal(next) {
				t.Fatalf("asked at %v, the next run is no longer %v", now.In(zone), next.In(zone))
			}
		}
	})
}

func TestEveryOtherWeekKeepsItsHourAndItsWeeks(t *testing.T) {
	rule, _ := Parse("every other Friday", berlin, wednesday)
	if got := say.DateAndTime(Next(rule, wednesday.AddDate(0, 0, 20)), berlin).String(); got != "Friday 2027-04-23 at 09:00 (Europe/Berlin)" {
		t.Error(got)
	}
}

func TestAnyWordsGiveARuleOrAnError(t *testing.T) {
	words := strings.Fields("every other each at in on of and next last 0 1 9 31 99 2027 9:30 5pm noon mon weekday march day week month year tomorrow night * L */5 1#2 UTC")
	rapid.Check(t, func(t *rapid.T) {
		text := strings.Join(rapid.SliceOfN(rapid.SampledFrom(words), 1, 6).Draw(t, "words"), " ")
		if rule, err := Parse(text, berlin, wednesday); err == nil && (!Next(rule, wednesday).After(wednesday) || strings.Contains(Words(rule).String(), "%!")) {
			t.Fatalf("%q gave %+v", text, rule)
		}
	})
}

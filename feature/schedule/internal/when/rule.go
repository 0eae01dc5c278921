// Package when reads the rule of a schedule, finds its next run, and puts it into plain words.
// Those are [Parse], [Next] and [Words].
package when

import (
	"errors"
	"time"

	cron "github.com/netresearch/go-cron"
)

// Rule says when a schedule runs: by a cron line, at an interval, or else once.
type Rule struct {
	// Cron is read on the clocks of Zone. With Days it holds only every so many days, from that of At.
	Cron string `json:"cron,omitempty"`
	Days int    `json:"days,omitempty"`
	// Every is time that has passed, counted from At.
	Every time.Duration `json:"every,omitempty"`
	At    time.Time     `json:"at,omitzero"`
	// Zone is an IANA name. It is empty for a rule that needs none.
	Zone string `json:"zone,omitempty"`
}

// Recurs is false for a one-off.
func (r Rule) Recurs() bool { return r.Cron != "" || r.Every != 0 }

const day = 24 * time.Hour

// The library is only ever shown readings of a clock, labelled as UTC, in which no time is
// skipped or repeated. What a reading means in a zone is settled by instant alone.
var cronParser = cron.MustNewParser(cron.Minute | cron.Hour | cron.Dom | cron.Month | cron.Dow |
	cron.DomL | cron.DomW | cron.DowNth | cron.DowLast).WithMaxSearchYears(10)

func parseCron(line string) (*cron.SpecSchedule, error) {
	parsed, err := cronParser.Parse("TZ=UTC " + line)
	spec, ok := parsed.(*cron.SpecSchedule)
	if err == nil && !ok {
		err = errors.New("it is not five fields")
	}
	return spec, err
}

// Next returns a rule's first run after a time, or zero if there is none.
func Next(rule Rule, after time.Time) time.Time {
	switch {
	case rule.Cron != "":
		return nextByClock(rule, after)
	case rule.At.After(after):
		return rule.At
	case rule.Every > 0:
		return rule.At.Add(after.Sub(rule.At).Truncate(rule.Every) + rule.Every)
	}
	return time.Time{}
}

// NextOrNow is the first run of a schedule that starts now. A one-off whose time has passed runs at once.
func NextOrNow(rule Rule) time.Time {
	now := time.Now()
	if next := Next(rule, now); !next.IsZero() {
		return next
	}
	return now
}

func nextByClock(rule Rule, after time.Time) time.Time {
	spec, err := parseCron(rule.Cron)
	zone, zoneErr := time.LoadLocation(rule.Zone)
	if err != nil || zoneErr != nil {
		return time.Time{}
	}
	firstDay := reading(rule.At, zone).Truncate(day)
	for clock := spec.Next(reading(after, zone)); !clock.IsZero(); clock = spec.Next(clock) {
		if rule.Days > 0 && (clock.Before(firstDay) || int(clock.Sub(firstDay)/day)%rule.Days != 0) {
			continue
		}
		if run := instant(clock, zone); run.After(after) {
			return run
		}
	}
	return time.Time{}
}

// reading is what a zone's clocks show at a time.
func reading(t time.Time, zone *time.Location) time.Time {
	_, offset := t.In(zone).Zone()
	return t.UTC().Add(time.Duration(offset) * time.Second)
}

// instant is when a zone's clocks first reach a reading: the end of the gap
// for one that they skip, and the first time for one that they show twice.
func instant(clock time.Time, zone *time.Location) time.Time {
	t := time.Date(clock.Year(), clock.Month(), clock.Day(), clock.Hour(), clock.Minute(), clock.Second(), 0, zone)
	start, end := t.ZoneBounds()
	switch shown := reading(t, zone); {
	case shown.After(clock):
		return start
	case shown.Before(clock):
		return end
	case start.IsZero():
		return t
	}
	lastBefore := start.Add(-time.Second)
	if earlier := lastBefore.Add(clock.Sub(reading(lastBefore, zone))); earlier.Before(start) {
		return earlier
	}
	return t
}

// RunsWithin reports whether any two of a rule's runs are less than a time apart, on the clock.
func RunsWithin(rule Rule, least time.Duration) bool {
	spec, err := parseCron(rule.Cron)
	switch {
	case rule.Days > 0 && err == nil && len(clocksOf(spec)) == 1:
		return time.Duration(rule.Days)*day < least
	case err != nil:
		return rule.Every != 0 && rule.Every < least
	}
	// Every day that has runs has the same ones, so a few hundred days show all the gaps.
	run := spec.Next(time.Unix(0, 0).UTC())
	for range 2*len(clocksOf(spec)) + 400 {
		next := spec.Next(run)
		if next.IsZero() {
			break
		} else if next.Sub(run) < least {
			return true
		}
		run = next
	}
	return false
}

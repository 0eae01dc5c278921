package main

import (
	"strings"
	"testing"
	"time"
)

func TestSinceTakesAnAgeADateOrATime(t *testing.T) {
	now, march := time.Now(), time.Date(2026, time.March, 1, 0, 0, 0, 0, time.UTC)
	for text, want := range map[string]time.Time{
		"90m": now.Add(-90 * time.Minute), "7d": now.Add(-7 * 24 * time.Hour), "2026-03-01": march, "2026-03-01T08:00:00+08:00": march,
	} {
		var m moment
		if err := m.UnmarshalText([]byte(text)); err != nil || m.at.Sub(want).Abs() > time.Minute {
			t.Errorf("%s gave %s (%v), want %s", text, m.at, err, want)
		}
	}
	for _, text := range []string{"", "7", "-1h", "-1d", "yesterday", "2026-13-01", "2026-03-01T09:00"} {
		if err := new(moment).UnmarshalText([]byte(text)); err == nil || !strings.Contains(err.Error(), "a date such as") {
			t.Errorf("%q gave %v", text, err)
		}
	}
}

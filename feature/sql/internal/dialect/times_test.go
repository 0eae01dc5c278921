package dialect_test

import (
	"testing"
	"time"

	"deckhand/feature/sql/internal/dialect"
)

func TestOnlyATimeThatAZoneHasTwiceIsMarked(t *testing.T) {
	for _, c := range [][3]string{
		{"Europe/Paris", "2024-10-27 01:59:59.999", "+02:00"},
		{"Europe/Paris", "2024-10-27 02:00:00", "+02:00?"},
		{"Europe/Paris", "2024-10-27 02:59:59.999", "+02:00?"},
		{"Europe/Paris", "2024-10-27 03:00:00", "+01:00"},
		{"Europe/Paris", "2024-03-31 03:00:00", "+02:00"},
		{"Europe/London", "2024-10-27 01:30:00", "+01:00?"},
		{"America/New_York", "2024-11-03 01:30:00", "-04:00?"},
		{"America/New_York", "2024-11-03 02:00:00", "-05:00"},
		{"Australia/Lord_Howe", "2024-04-07 01:29:59", "+11:00"}, // its clocks go back by half an hour
		{"Australia/Lord_Howe", "2024-04-07 01:30:00", "+11:00?"},
		{"UTC", "2024-10-27 02:30:00", "Z"},
	} {
		zone, err := time.LoadLocation(c[0])
		if err != nil {
			t.Fatal(err)
		}
		if got := string(dialect.AppendInstant(nil, []byte(c[1]), zone)); got != c[1]+c[2] {
			t.Errorf("in %s got %s, want %s", c[0], got, c[2])
		}
	}
}

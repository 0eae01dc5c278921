package when

import "time"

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

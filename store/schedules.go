package store

import (
	"errors"
	"slices"
	"time"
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

// Schedule is a task that is done at set times.
type Schedule struct {
	Number int `json:"number"`
	// Seat is its owner and its destination.
	Seat
	// Conversation is the one in which it runs. Folder is that of the one in which it was set up.
	Conversation string `json:"conversation"`
	Folder       string `json:"folder"`
	Task         string `json:"task"`
	Rule         Rule   `json:"rule"`
	// Next is zero while it is paused, and once a one-off has begun.
	Next time.Time `json:"next,omitzero"`
	// Failures counts those in a row. Paused, if set, is why it no longer runs.
	Failures int     `json:"failures,omitempty"`
	Paused   Outcome `json:"paused,omitempty"`
}

// Timetable is a person's schedules, oldest first. No number is used twice.
type Timetable struct {
	Schedules []Schedule `json:"schedules,omitempty"`
	// Last is the highest number so far.
	Last int `json:"last,omitempty"`
}

// Find returns a schedule that can be changed in place, or nil.
func (t *Timetable) Find(number int) *Schedule {
	if i := slices.IndexFunc(t.Schedules, func(s Schedule) bool { return s.Number == number }); i >= 0 {
		return &t.Schedules[i]
	}
	return nil
}

// Remove takes a schedule out.
func (t *Timetable) Remove(number int) {
	t.Schedules = slices.DeleteFunc(t.Schedules, func(s Schedule) bool { return s.Number == number })
}

// Timetable returns an empty one for a person who has none.
func (tx *Tx) Timetable(person Person) (Timetable, error) {
	return getOrZero[Timetable](tx.bolt.Bucket(schedulesBucket), joinKey(string(person)))
}

// PutTimetable replaces a person's.
func (tx *Tx) PutTimetable(person Person, timetable Timetable) error {
	return put(tx.bolt.Bucket(schedulesBucket), joinKey(string(person)), timetable)
}

// Schedules returns everyone's. A timetable that cannot be read is reported, and holds up no other.
func (tx *Tx) Schedules() (all []Schedule, unread error) {
	bucket := tx.bolt.Bucket(schedulesBucket)
	cursor := bucket.Cursor()
	for k, _ := cursor.First(); k != nil; k, _ = cursor.Next() {
		timetable, err := get[Timetable](bucket, k)
		if unread = errors.Join(unread, err); timetable != nil {
			all = append(all, timetable.Schedules...)
		}
	}
	return all, unread
}

// HandOnSchedules gives a conversation's schedules to its successor. With an empty id their next run starts one.
func (tx *Tx) HandOnSchedules(from *Conversation, to string) error {
	if scheduled, _ := tx.isScheduled(from); !scheduled { // a timetable that cannot be read has nothing to hand on
		return nil
	}
	timetable, err := tx.Timetable(from.Person)
	for i, s := range timetable.Schedules {
		if s.Conversation == from.ID {
			timetable.Schedules[i].Conversation = to
		}
	}
	return errors.Join(err, tx.PutTimetable(from.Person, timetable))
}

func (tx *Tx) isScheduled(c *Conversation) (bool, error) {
	timetable, err := tx.Timetable(c.Person)
	return slices.ContainsFunc(timetable.Schedules, func(s Schedule) bool { return s.Conversation == c.ID }), err
}

// Run marks a task that a schedule began.
type Run struct {
	// Schedule is as it was when it fell due.
	Schedule Schedule `json:"schedule"`
	// Visiting is set if the person is in another conversation at the seat, which gets the
	// seat back at the end. Host is its id, or empty if they had just asked for a new one.
	Visiting bool   `json:"visiting,omitempty"`
	Host     string `json:"host,omitempty"`
}

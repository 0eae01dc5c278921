// Package schedule does tasks later, or regularly. tool.go asks the person and adds a [Schedule] to their [Timetable],
// timer.go works out when each may run, and runs.go opens a run's task and records how it ended.
package schedule

import (
	"errors"
	"slices"
	"time"

	"deckhand/agent"
	"deckhand/bot"
	"deckhand/bot/command"
	"deckhand/bot/progress"
	"deckhand/feature"
	"deckhand/feature/guard"
	"deckhand/feature/schedule/internal/when"
	"deckhand/internal/async"
	"deckhand/store"
)

// Plugin is the schedule tool, the schedules command, and the runs.
type Plugin struct {
	Interval time.Duration `name:"schedule-interval" env:"DECKHAND_SCHEDULE_INTERVAL" default:"15m" group:"Chat" help:"The least time between a schedule's runs, and how long an open question may hold one up."`

	Guard *guard.Guard `kong:"-"`

	store   *store.Store
	changed chan struct{}
}

// Start implements [feature.Plugin]. It also has the bot keep the conversations in which runs take place.
func (p *Plugin) Start(host feature.Host) (feature.Feature, error) {
	p.store, p.changed = host.Store, make(chan struct{}, 1)
	f := feature.Feature{Extension: bot.Extension{
		Commands: []command.Command{{Name: "schedules", Aliases: []string{"定时任务"}, Arguments: `(?i)(?:cancel|resume) \d+`, Help: doesSchedules, Run: p.listOrChange}},
		Keeps:    isScheduled, OnReplace: handOn, Erased: erasedSchedules,
		Outcomes: map[store.Outcome]progress.Explanation{store.Unanswered: {Ending: gaveWay}},
		Tasks:    func(host *bot.Host) bot.TaskSource { return timer{p, host} },
	}}
	if !host.OneTask { // or else no schedule would ever run
		f.Tools = []agent.Tool{p.tool()}
	}
	return f, nil
}

// resetTimer has the schedules looked at again.
func (p *Plugin) resetTimer() { async.Signal(p.changed) }

// Timetables holds each person's, by their id.
const Timetables store.Bucket[Timetable] = "schedules"

// Schedule is a task that is done at set times.
type Schedule struct {
	Number int `json:"number"`
	// Seat is its owner and its destination.
	store.Seat
	// Conversation is the one in which it runs. Folder is that of the one in which it was set up.
	Conversation string    `json:"conversation"`
	Folder       string    `json:"folder"`
	Task         string    `json:"task"`
	Rule         when.Rule `json:"rule"`
	// Grants are given to each run. Until Settled is set nobody has been asked for them, so what a run is granted is added.
	Grants  []store.Grant `json:"grants,omitempty"`
	Settled bool          `json:"settled,omitempty"`
	// Next is zero while it is paused, and once a one-off has begun.
	Next time.Time `json:"next,omitzero"`
	// Failures counts those in a row. Paused, if set, is why it no longer runs.
	Failures int           `json:"failures,omitempty"`
	Paused   store.Outcome `json:"paused,omitempty"`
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

// all returns everyone's schedules. A timetable that cannot be read is reported, and holds up no other.
func all(tx *store.Tx) (schedules []Schedule, unread error) {
	timetables, unread := Timetables.All(tx)
	for _, timetable := range timetables {
		schedules = append(schedules, timetable.Schedules...)
	}
	return schedules, unread
}

// CountDue returns how many schedules would run if a bot were started now.
func CountDue(tx *store.Tx) (int, error) {
	schedules, err := all(tx)
	return len(slices.DeleteFunc(schedules, func(s Schedule) bool { return !hasCome(s.Next) })), err
}

// handOn gives a conversation's schedules to its successor. With an empty id their next run starts one.
func handOn(tx *store.Tx, from *store.Conversation, to string) error {
	if scheduled, _ := isScheduled(tx, from); !scheduled { // a timetable that cannot be read has nothing to hand on
		return nil
	}
	timetable, err := Timetables.Get(tx, string(from.Person))
	for i, s := range timetable.Schedules {
		if s.Conversation == from.ID {
			timetable.Schedules[i].Conversation = to
		}
	}
	return errors.Join(err, Timetables.Put(tx, timetable, string(from.Person)))
}

func isScheduled(tx *store.Tx, c *store.Conversation) (bool, error) {
	timetable, err := Timetables.Get(tx, string(c.Person))
	return slices.ContainsFunc(timetable.Schedules, func(s Schedule) bool { return s.Conversation == c.ID }), err
}

// Package schedule does tasks later, or regularly. The tool (tool.go) puts a proposal to the person (proposal.go), and adds the
// [Schedule] to their [Timetable] (set.go). timer.go works out when each may run, checks.go whether it should, by its
// watch (watch.go) and its chat (elsewhere.go), and runs.go opens a run's task and records how it ended.
package schedule

import (
	"errors"
	"slices"
	"strconv"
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
	host    *bot.Host
	changed chan struct{}
}

// Start implements [feature.Plugin]. It also has the bot keep the conversations in which runs take place.
func (p *Plugin) Start(host feature.Host) (feature.Feature, error) {
	p.store, p.changed = host.Store, make(chan struct{}, 1)
	f := feature.Feature{Extension: bot.Extension{
		Commands: []command.Command{{Name: "schedules", Aliases: []string{"定时任务"}, Arguments: `(?i)(?:cancel|resume) \d+`, Help: doesSchedules, Run: p.listOrChange}},
		Keeps:    isScheduled, OnReplace: handOn, Erased: erasedSchedules,
		Outcomes: map[store.Outcome]progress.Explanation{store.Unanswered: {Ending: gaveWay}},
		Tasks: func(host *bot.Host) bot.TaskSource {
			p.host = host
			return timer{p}
		},
	}}
	if !host.OneTask { // or else no schedule would ever run
		f.Tools, f.Notices = []agent.Tool{p.tool()}, []agent.Notice{listNotice, zoneNotice}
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
	// ChatName is set if that was chosen from another chat, and so its owner must be seen to belong there.
	ChatName string `json:"chat_name,omitempty"`
	// Revision counts how often the person has approved it or a change to it. It is zero for one from store format 1.
	Revision int `json:"revision,omitempty"`
	// Conversation is the one in which it runs, if it has one yet. Folder is where it was set up, and where its runs go on.
	Conversation string    `json:"conversation"`
	Folder       string    `json:"folder"`
	Task         string    `json:"task"`
	Rule         when.Rule `json:"rule"`
	// ChangedIn and WatchFolder, if set, are the folders of the conversations in which its task and its watch were last changed.
	ChangedIn   string `json:"changed_in,omitempty"`
	WatchFolder string `json:"watch_folder,omitempty"`
	// Quiet is set if a run may end with nothing posted. With a Watch, there is a run only when that has changed.
	Quiet bool   `json:"quiet,omitempty"`
	Watch *Watch `json:"watch,omitempty"`
	// Grants are given to each run. Until Settled is set nobody has been asked for them, so what a run is granted is added.
	Grants  []store.Grant `json:"grants,omitempty"`
	Settled bool          `json:"settled,omitempty"`
	// Next is zero while it is paused, and once a one-off has begun.
	Next time.Time `json:"next,omitzero"`
	// Failures counts those in a row. Paused, if set, is why it no longer runs.
	Failures int           `json:"failures,omitempty"`
	Paused   store.Outcome `json:"paused,omitempty"`
	Checks
	Past
}

// Past is what is kept of a schedule's runs so far. It is all that the next is told of them.
type Past struct {
	// Looked is when its watch last gave a result or, if it has none, when a run last did.
	Looked time.Time `json:"looked,omitzero"`
	// Ran, Outcome and Note are those of the last run, and Posted and Post those of the last that had an answer.
	Ran     time.Time     `json:"ran,omitzero"`
	Outcome store.Outcome `json:"outcome,omitempty"`
	Note    string        `json:"note,omitempty"`
	Posted  time.Time     `json:"posted,omitzero"`
	Post    string        `json:"post,omitempty"`
	// Files names those that the person has sent to its folder.
	Files []string `json:"files,omitempty"`
}

func (s Schedule) key() []string { return []string{string(s.Person), strconv.Itoa(s.Number)} }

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

// remove takes a schedule out, with what it has watched.
func (t *Timetable) remove(tx *store.Tx, gone Schedule) error {
	t.Schedules = slices.DeleteFunc(t.Schedules, func(s Schedule) bool { return s.Number == gone.Number })
	return sights.Delete(tx, gone.key()...)
}

// visibleIn returns those that may be spoken of in a thread. A shared chat learns nothing of those that post elsewhere.
func (t *Timetable) visibleIn(thread store.Thread) []Schedule {
	return slices.DeleteFunc(slices.Clone(t.Schedules), func(s Schedule) bool { return !thread.Private && s.Thread.Chat != thread.Chat })
}

// change edits a schedule and stores its timetable, unless it has been cancelled.
func change(tx *store.Tx, person store.Person, number int, edit func(*Timetable, *Schedule) error) error {
	timetable, _ := Timetables.Get(tx, string(person)) // the timer reports damage
	s := timetable.Find(number)
	if s == nil {
		return nil
	}
	err := edit(&timetable, s)
	return errors.Join(err, Timetables.Put(tx, timetable, string(person)))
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

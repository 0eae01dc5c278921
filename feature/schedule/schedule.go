// Package schedule does tasks later, or regularly. tool.go asks the person and adds a [Schedule] to their [Timetable],
// timer.go works out when each may run, and runs.go opens a run's task and records how it ended.
package schedule

import (
	"time"

	"deckhand/agent"
	"deckhand/bot"
	"deckhand/bot/command"
	"deckhand/bot/progress"
	"deckhand/feature"
	"deckhand/internal/async"
	"deckhand/store"
)

// Plugin is the schedule tool, the schedules command, and the runs.
type Plugin struct {
	Interval time.Duration `name:"schedule-interval" env:"DECKHAND_SCHEDULE_INTERVAL" default:"15m" group:"Chat" help:"The least time between a schedule's runs, and how long an open question may hold one up."`
}

// Start implements [feature.Plugin].
func (p *Plugin) Start(host feature.Host) (feature.Feature, error) {
	sr := New(host.Store, p.Interval)
	f := feature.Feature{Extension: sr.Extension()}
	if !host.OneTask { // or else no schedule would ever run
		f.Tools = []agent.Tool{sr.tool()}
	}
	return f, nil
}

// Scheduler has everyone's schedules.
type Scheduler struct {
	store *store.Store
	// interval is the least time between a schedule's runs, and how long an open question may hold one up.
	interval time.Duration
	changed  chan struct{}
}

// New does no I/O. Nothing runs until a bot is started with its Extension.
func New(st *store.Store, interval time.Duration) *Scheduler {
	return &Scheduler{st, interval, make(chan struct{}, 1)}
}

// Extension gives the bot the schedules command and the runs, and keeps the conversations in which they take place.
func (sr *Scheduler) Extension() bot.Extension {
	return bot.Extension{
		Commands: []command.Command{{Name: "schedules", Aliases: []string{"定时任务"}, Arguments: `(?i)(?:cancel|resume) \d+`, Help: doesSchedules, Run: sr.listOrChange}},
		Keeps:    isScheduled, OnReplace: handOn, Erased: erasedSchedules,
		Outcomes: map[store.Outcome]progress.Explanation{store.Unanswered: {Ending: gaveWay}},
		Tasks:    func(host *bot.Host) bot.TaskSource { return timer{sr, host} },
	}
}

// resetTimer has the schedules looked at again.
func (sr *Scheduler) resetTimer() { async.Signal(sr.changed) }

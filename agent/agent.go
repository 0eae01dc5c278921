// Package agent is the ReAct loop. It keeps no state of its own: all that it
// knows of a task is in the conversation's log, so any task can be resumed.
//
// Start with loop, in this file. history.go is the model's view of the log, a [Desk]
// is what a tool is given, and crew.go runs the sub-agents, on the same loop.
package agent

import (
	"context"
	"errors"
	"log/slog"
	"slices"

	"deckhand/sandbox"
	"deckhand/store"
)

// ErrStopped, as the cause of a context's end, says that the person stopped the task.
var ErrStopped = errors.New("stopped by the person")

// Profile is what makes one kind of agent differ from another.
type Profile struct {
	Prompt string
	Tools  []Tool
	Model  Model
}

// Agent works on tasks, any number at once.
type Agent struct {
	// Lead is the agent that talks to the person.
	Lead      Profile
	Team      *Team
	Store     *store.Store
	Sandboxes *sandbox.Manager
	// MaxSteps bounds each agent's model calls in a task. The last is kept for a write-up.
	MaxSteps int
	// DailyTokens is each person's budget, and TotalTokens that of all together.
	DailyTokens, TotalTokens int
	// Secrets holds the passwords that people have given.
	Secrets Secrets
	// Meter may be nil.
	Meter Meter
}

// Task is the work to do.
type Task struct {
	Conversation *store.Conversation
	Journal      Journal
	// First is the Seq of its first event.
	First uint64
	// Resumed is set if the gateway went down while working on it.
	Resumed bool
	// MaxFile is the size of the largest file that can be sent to the person.
	MaxFile int64
	// MaxAnswer, if set, is the length in characters past which an answer goes as a file.
	MaxAnswer int
}

// journal is one agent's hold on its log.
type journal interface {
	Events() []store.Event
	// Append returns once the events are on disk.
	Append(events ...store.Event) error
	// Join appends the messages that have arrived since it was last called.
	Join(ctx context.Context) error
	// Queued says whether the agent is waiting for a free sandbox.
	Queued(waiting bool)
}

// Journal is a task's hold on its conversation. Sub-agents call Queued, AppendSub
// and Stirred from their own goroutines.
type Journal interface {
	journal
	// Arrived signals that Join may have something to add.
	Arrived() <-chan struct{}
	// AppendSub adds to a sub-agent's log, and returns the events numbered and dated.
	AppendSub(log string, events ...store.Event) ([]store.Event, error)
	// Stirred says that a sub-agent has progress to show.
	Stirred()
	// Drafted gives the lead's reply as far as it is written. It must not wait.
	Drafted(text string)
}

// run is one agent's stretch of work on a task.
type run struct {
	*Agent
	Profile
	Task
	journal journal
	roster  *Roster
	desk    *Desk
	// window, if set, is what the server has shown the model's to be at most.
	window int
	// crew is the lead's alone, and the rest a sub-agent's.
	crew     *crew
	log      string
	clock    *clock
	isWorker bool
}

// Run works on a task and returns its end, for the caller to log. The end is nil
// if the task waits for the person's answer. After an error, or an end of ctx
// other than [ErrStopped], the task can be resumed.
func (a *Agent) Run(ctx context.Context, task Task) (end *store.End, err error) {
	r := &run{Agent: a, Profile: a.Lead, Task: task, journal: task.Journal, roster: &Roster{Store: a.Store, Conversation: task.Conversation}}
	r.crew = newCrew(ctx, r)
	defer func() {
		if err = errors.Join(err, r.crew.dismiss(end != nil)); end != nil {
			a.Secrets.forget(task.Conversation.ID)
		}
	}()
	if end, err = r.work(ctx); end != nil {
		addTallies(end, r.events())
	}
	return end, err
}

func (r *run) work(ctx context.Context) (end *store.End, err error) {
	r.desk = &Desk{run: r}
	defer func() {
		if end != nil {
			end.Withheld = anyWithheld(r.events())
			r.archiveOwn(ctx, end)
		}
		r.desk.leave(end != nil)
	}()

	end, err = r.loop(ctx)
	var failure *ModelError
	switch {
	case end != nil && err == nil:
		return end, nil
	case errors.Is(context.Cause(ctx), ErrStopped):
		return r.stop(ctx)
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case errors.As(err, &failure):
		slog.ErrorContext(ctx, "a model call failed", "error", failure)
		return &store.End{Outcome: failure.Outcome}, nil
	}
	return nil, err
}

func (r *run) loop(ctx context.Context) (*store.End, error) {
	if end, err := r.begin(ctx); end != nil || err != nil {
		return end, err
	}
	for ctx.Err() == nil {
		if ready, err := r.attend(ctx); !ready || err != nil {
			return nil, err
		}
		if end, err := r.cutShort(ctx); end != nil || err != nil {
			return end, err
		}
		if repeats(r.events()) >= maxRepeats && !r.hasOpenJobs() {
			return &store.End{Outcome: store.Stuck}, nil
		}
		limit, err := r.limit()
		if err != nil {
			return nil, err
		}
		if limit == store.OverBudget && (!r.isLead() || steps(r.events()) == 0) { // there is nothing to write up
			return &store.End{Outcome: limit}, nil
		}
		reply, err := r.think(ctx, limit != "")
		if err != nil {
			return nil, err
		}
		if len(reply.Calls) > 0 && (limit == "" || r.isWorker && reply.Calls[0].Name == HandIn) {
			if err := r.act(ctx, reply); err != nil {
				return nil, err
			}
			if limit == "" {
				continue
			}
		}
		if end, err := r.conclude(ctx, reply, limit); end != nil || err != nil {
			return end, err
		}
	}
	return nil, ctx.Err()
}

// act runs a reply's calls in order, since a later one often needs an earlier one's work.
func (r *run) act(ctx context.Context, reply *store.Reply) error {
	if reply.CutOff {
		return r.closeCalls(store.StatusFailed, cutOffResult)
	}
	for _, call := range reply.Calls {
		if ctx.Err() != nil {
			break
		}
		if err := r.journal.Append(store.Event{Result: r.call(ctx, call)}); err != nil {
			return err
		}
	}
	return nil
}

func (r *run) isLead() bool { return r.crew != nil }

func (r *run) hasOpenJobs() bool {
	return slices.ContainsFunc(jobsIn(r.journal.Events()), func(job *Job) bool { return job.Open })
}

// events returns the part of the log that belongs to this task.
func (r *run) events() []store.Event { return r.journal.Events()[r.First-1:] }

func (r *run) notify(kind store.NoticeKind, text string) error {
	return r.journal.Append(notice(kind, text))
}

func notice(kind store.NoticeKind, text string) store.Event {
	return store.Event{Notice: &store.Notice{Kind: kind, Text: text}}
}

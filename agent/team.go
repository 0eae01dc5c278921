package agent

import (
	"context"
	"slices"
	"time"

	"deckhand/store"
)

// The kinds of sub-agent.
const (
	Coder      = "coder"
	Browser    = "browser"
	Researcher = "researcher"
)

// maxDelegates bounds a task's sub-agents that run at once in the person's own sandbox.
const maxDelegates = 3

// Team is the sub-agents to which the lead can hand work.
type Team struct {
	// Members is keyed by kind.
	Members map[string]Member
	// Parallel bounds the workers that run at once, for all people together, and Sandboxes their throwaway sandboxes.
	Parallel, Sandboxes int
	// Timeout bounds a sub-agent's work, not counting its waits for a sandbox or for the person.
	Timeout time.Duration

	workers, sandboxes gate
}

// Member is one kind of sub-agent. With a Foreman it is a worker: it has a
// sandbox of its own, cannot reach the person, and ends by handing in findings.
// Without one it is a delegate, which works at the lead's side in the same folder.
type Member struct {
	Profile
	Foreman Foreman
}

// Foreman stands between a job's workers and the lead.
type Foreman interface {
	// Brief is a worker's first message. Lead is the conversation's log.
	Brief(lead []store.Event, job *Job, node *Node) store.Message
	// Report tells the lead how a job came out. A Question in it is put to the person.
	Report(ctx context.Context, desk *Desk, job *Job) (store.Result, error)
}

// Order is the result of a call that starts a job, or changes the one named. The call lasts until the job is at rest.
func (d *Desk) Order(order store.Order) store.Result {
	if order.Job == 0 {
		order.Job = len(jobsIn(d.Events())) + 1
	}
	return store.Result{Status: store.StatusPending, Order: &order}
}

// Roster reads the conversation's jobs.
func (d *Desk) Roster() *Roster { return d.run.roster }

// Workers is how many workers may run at once.
func (d *Desk) Workers() int { return d.run.Team.Parallel }

// IsWorker reports whether a job's nodes each have a sandbox of their own.
func (j *Job) IsWorker() bool { return j.Agent == Researcher }

// withDelegates adds to a part of the lead's log the results that its delegates had.
func (r *run) withDelegates(events []store.Event) ([]store.Event, error) {
	jobs, err := r.roster.Jobs(r.Journal.Events(), JobIDs(events)...)
	if err != nil {
		return nil, err
	}
	logs, err := r.roster.DelegateLogs(jobs)
	events = slices.Clone(events)
	for _, log := range logs {
		events = append(events, slices.DeleteFunc(log, func(e store.Event) bool { return e.Result == nil })...)
	}
	slices.SortStableFunc(events, func(a, b store.Event) int { return a.At.Compare(b.At) })
	return events, err
}

package agent

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"sync"

	"deckhand/internal/bug"
	"deckhand/internal/logs"
	"deckhand/store"
)

// crew keeps the sub-agents of a task's open jobs at work, whatever the lead is
// doing. It knows nothing that is not in the logs, so a new one takes over after a restart.
type crew struct {
	lead   *run
	ctx    context.Context
	cancel context.CancelCauseFunc
	all    sync.WaitGroup
	// stirred signals that the lead may have something to attend to.
	stirred   chan struct{}
	delegates gate

	mu sync.Mutex
	// events is the lead's log as it last showed it.
	events []store.Event
	// live is keyed by log.
	live map[string]*shift
	err  error
}

// shift is a sub-agent's goroutine.
type shift struct {
	job    int
	cancel context.CancelCauseFunc
}

// muster is the crew at one moment.
type muster struct {
	// running and resting part the open jobs by whether anything more will happen in them.
	running, resting []*Job
	// asking holds the questions that wait for the person, under their aside's id.
	asking []store.Result
	busy   bool
}

func newCrew(ctx context.Context, lead *run) *crew {
	c := &crew{lead: lead, stirred: make(chan struct{}, 1), live: map[string]*shift{}}
	c.ctx, c.cancel = context.WithCancelCause(ctx)
	return c
}

// follow brings the crew into line with the lead's log.
func (c *crew) follow(events []store.Event) (muster, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.events = events
	return c.adjustLocked()
}

func (c *crew) leadEvents() []store.Event {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.events
}

// adjustLocked starts what is due and stops what is no longer wanted.
func (c *crew) adjustLocked() (m muster, err error) {
	if c.err != nil || c.ctx.Err() != nil {
		return m, errors.Join(c.err, c.ctx.Err())
	}
	jobs, err := c.lead.roster.open(c.events)
	if err != nil {
		return m, err
	}
	for _, job := range jobs {
		asked, wanted := len(m.asking), map[string]bool{}
		for _, node := range job.due() {
			wanted[node.Log] = !job.Cancelled && !node.Dropped
			if c.live[node.Log] != nil {
				continue
			}
			question, err := c.questionOf(node)
			switch {
			case err != nil:
				return m, err
			case question != nil && wanted[node.Log]:
				m.asking = append(m.asking, *question)
			default:
				c.startLocked(job, node)
			}
		}
		busy := false
		for log, shift := range c.live {
			if shift.job == job.ID {
				if busy = true; !wanted[log] {
					shift.cancel(ErrStopped)
				}
			}
		}
		if m.busy = m.busy || busy; busy || len(m.asking) > asked {
			m.running = append(m.running, job)
		} else {
			m.resting = append(m.resting, job)
		}
	}
	return m, nil
}

// questionOf returns what a node waits to hear from the person, if anything.
func (c *crew) questionOf(node *Node) (*store.Result, error) {
	if !node.Started {
		return nil, nil
	}
	events, err := c.lead.roster.Log(node.Log)
	pending := Pending(events)
	if pending == nil {
		return nil, err
	}
	id := relayID(node.Log, pending.Seq)
	if slices.ContainsFunc(c.events, func(e store.Event) bool { return e.Message != nil && e.Message.Answers == id }) {
		return nil, nil
	}
	return &store.Result{CallID: id, Status: store.StatusPending, Question: pending.Result.Question, Sent: pending.Result.Sent}, nil
}

func (c *crew) startLocked(job *Job, node *Node) {
	team, conversation := c.lead.Team, c.lead.Conversation
	line, size := &c.delegates, maxDelegates
	if job.IsWorker() {
		line, size = &team.workers, team.Parallel
	}
	turn := line.join(size, conversation.Person, fmt.Sprint(conversation.ID, "/", job.ID))
	ctx, cancel := context.WithCancelCause(c.ctx)
	c.live[node.Log] = &shift{job.ID, cancel}
	c.all.Go(func() {
		defer cancel(nil)
		var err error
		// One that has begun runs even when stopped, to close its log.
		worked := turn.wait(ctx) == nil || node.Started
		if worked {
			err = c.safely(ctx, job, node)
		}
		c.finish(node.Log, worked, err)
		turn.leave() // only now, so that the next in line has been told if the job has halted
		if worked {
			c.lead.Journal.Stirred()
		}
	})
}

// safely keeps a bug that one sub-agent meets from taking down the gateway.
func (c *crew) safely(ctx context.Context, job *Job, node *Node) error {
	ctx = logs.With(ctx, slog.String("agent", job.Agent), slog.String("part", node.Log))
	err := bug.Catch(func() error { return c.work(ctx, job, node) })
	if errors.Is(err, bug.ErrPanic) {
		slog.ErrorContext(ctx, "a sub-agent panicked", "error", err)
		_, err = c.lead.Journal.AppendSub(node.Log, store.Event{End: &store.End{Outcome: store.Crashed}})
	}
	return err
}

func (c *crew) finish(log string, worked bool, err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	job := c.live[log].job
	delete(c.live, log)
	if !worked && c.hasLiveLocked(job) {
		return // it changed nothing, and another will look again
	}
	var m muster
	if err == nil {
		m, err = c.adjustLocked()
	}
	if c.ctx.Err() == nil && c.err == nil {
		c.err = err
	}
	if err != nil || !m.busy || len(m.resting) > 0 || len(m.asking) > 0 {
		select {
		case c.stirred <- struct{}{}:
		default:
		}
	}
}

func (c *crew) hasLiveLocked(job int) bool {
	for _, shift := range c.live {
		if shift.job == job {
			return true
		}
	}
	return false
}

// dismiss ends every goroutine. If the task is over, it closes the logs that were under way too.
func (c *crew) dismiss(over bool) error {
	if !over {
		c.cancel(nil)
		c.all.Wait()
		return nil
	}
	c.cancel(ErrStopped)
	c.all.Wait()
	jobs, err := c.lead.roster.open(c.lead.Journal.Events())
	var news []store.Event
	for _, job := range jobs {
		// The lead may last have heard that it was running.
		resume := resumeWorkers
		if !job.IsWorker() {
			resume = fmt.Sprintf(resumeDelegate, job.ID)
		}
		news = append(news, notice(store.NoticeStopped, fmt.Sprintf(parkedNotice, job.ID, resume)))
		for _, node := range job.Nodes {
			if node.Started {
				_, failure := c.lead.Journal.AppendSub(node.Log, store.Event{End: &store.End{Outcome: store.Stopped}})
				err = errors.Join(err, failure)
			}
		}
	}
	return errors.Join(err, c.lead.Journal.Append(news...))
}

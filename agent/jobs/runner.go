package jobs

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"sync"

	"deckhand/agent/history"
	"deckhand/internal/async"
	"deckhand/internal/bug"
	"deckhand/internal/logs"
	"deckhand/store"
)

// maxDelegates bounds a task's sub-agents that run at once in the person's own sandbox.
const maxDelegates = 3

// ErrStopped, as the cause of a context's end, says that the work is to end for good, and not to be resumed.
var ErrStopped = errors.New("stopped by the person")

// Journal is where sub-agents' events go. It is called from their goroutines.
type Journal interface {
	// AppendSub adds to a sub-agent's log, and returns the events numbered and dated.
	AppendSub(log string, events ...store.Event) ([]store.Event, error)
	// Stirred says that a sub-agent has progress to show.
	Stirred()
}

// RunnerConfig sets up a [Runner].
type RunnerConfig struct {
	Reader  *Reader
	Journal Journal
	// Workers is shared by everyone's tasks, and lets Parallel workers run at once.
	Workers  *FairQueue
	Parallel int
	// Work runs a node's sub-agent until it ends or has a question.
	Work func(ctx context.Context, job *Job, node *Node) error
}

// Runner keeps the sub-agents of a task's open jobs at work, whatever the lead is
// doing. It knows nothing that is not in the logs, so a new one takes over after a restart.
type Runner struct {
	config    RunnerConfig
	ctx       context.Context
	cancel    context.CancelCauseFunc
	all       sync.WaitGroup
	changed   chan struct{}
	delegates FairQueue

	mu sync.Mutex
	// events is the lead's log as it last showed it.
	events []store.Event
	// live is keyed by log.
	live map[string]*goroutine
	err  error
}

type goroutine struct {
	job    int
	cancel context.CancelCauseFunc
}

// Status is where a task's open jobs stand at one moment.
type Status struct {
	// More will happen in the Running ones. The Resting ones are ready to be reported.
	Running, Resting []*Job
	// Questions wait for the person, each as an aside to be logged.
	Questions []store.Result
	// Busy is set if any sub-agent has a goroutine.
	Busy bool
}

// NewRunner starts nothing until [Runner.Follow]. It must be closed.
func NewRunner(ctx context.Context, config RunnerConfig) *Runner {
	r := &Runner{config: config, changed: make(chan struct{}, 1), live: map[string]*goroutine{}}
	r.ctx, r.cancel = context.WithCancelCause(ctx)
	return r
}

// Changed signals that the status may call for the lead's attention.
func (r *Runner) Changed() <-chan struct{} { return r.changed }

// RelayID names the aside that puts a sub-agent's question to the person.
func RelayID(log string, question uint64) string {
	return fmt.Sprintf("%s%s#%d", history.RelayPrefix, log, question)
}

// Follow brings the sub-agents into line with the lead's log.
func (r *Runner) Follow(events []store.Event) (Status, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.events = events
	return r.adjustLocked()
}

// LeadEvents is the lead's log as of the last Follow.
func (r *Runner) LeadEvents() []store.Event {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.events
}

// adjustLocked starts what is due and stops what is no longer wanted.
func (r *Runner) adjustLocked() (status Status, err error) {
	if r.err != nil || r.ctx.Err() != nil {
		return status, errors.Join(r.err, r.ctx.Err())
	}
	jobs, err := r.config.Reader.Open(r.events)
	if err != nil {
		return status, err
	}
	for _, job := range jobs {
		asked, wanted := len(status.Questions), map[string]bool{}
		for _, node := range job.due() {
			wanted[node.Log] = !job.Cancelled && !node.Dropped
			if r.live[node.Log] != nil {
				continue
			}
			question, err := r.questionOf(node)
			switch {
			case err != nil:
				return status, err
			case question != nil && wanted[node.Log]:
				status.Questions = append(status.Questions, *question)
			default:
				r.startLocked(job, node)
			}
		}
		for log, running := range r.live {
			if running.job == job.ID && !wanted[log] {
				running.cancel(ErrStopped)
			}
		}
		busy := r.hasLiveLocked(job.ID)
		if status.Busy = status.Busy || busy; busy || len(status.Questions) > asked {
			status.Running = append(status.Running, job)
		} else {
			status.Resting = append(status.Resting, job)
		}
	}
	return status, nil
}

// questionOf returns what a node waits to hear from the person, if anything.
func (r *Runner) questionOf(node *Node) (*store.Result, error) {
	if !node.Started {
		return nil, nil
	}
	events, err := r.config.Reader.Log(node.Log)
	pending := history.OpenQuestion(events)
	if pending == nil {
		return nil, err
	}
	id := RelayID(node.Log, pending.Seq)
	if slices.ContainsFunc(r.events, func(e store.Event) bool { return e.Message != nil && e.Message.Answers == id }) {
		return nil, nil
	}
	return &store.Result{CallID: id, Status: store.StatusPending, Question: pending.Result.Question, Sent: pending.Result.Sent}, nil
}

func (r *Runner) startLocked(job *Job, node *Node) {
	conversation := r.config.Reader.Conversation
	line, size := &r.delegates, maxDelegates
	if job.Workers {
		line, size = r.config.Workers, r.config.Parallel
	}
	turn := line.Join(size, conversation.Person, fmt.Sprint(conversation.ID, "/", job.ID))
	ctx, cancel := context.WithCancelCause(r.ctx)
	r.live[node.Log] = &goroutine{job.ID, cancel}
	r.all.Go(func() {
		defer cancel(nil)
		var err error
		// One that has begun runs even when stopped, to close its log.
		worked := turn.Wait(ctx) == nil || node.Started
		if worked {
			err = r.safely(ctx, job, node)
		}
		r.finish(node.Log, worked, err)
		turn.Leave() // only now, so that the next in line has been told if the job has halted
		if worked {
			r.config.Journal.Stirred()
		}
	})
}

// safely keeps a bug that one sub-agent meets from taking down the gateway.
func (r *Runner) safely(ctx context.Context, job *Job, node *Node) error {
	ctx = logs.With(ctx, slog.String("agent", job.Agent), slog.String("part", node.Log))
	err := bug.Catch(func() error { return r.config.Work(ctx, job, node) })
	if errors.Is(err, bug.ErrPanic) {
		slog.ErrorContext(ctx, "a sub-agent panicked", "error", err)
		_, err = r.config.Journal.AppendSub(node.Log, store.Event{End: &store.End{Outcome: store.Crashed}})
	}
	return err
}

func (r *Runner) finish(log string, worked bool, err error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	job := r.live[log].job
	delete(r.live, log)
	if !worked && r.hasLiveLocked(job) {
		return // it changed nothing, and another will look again
	}
	var status Status
	if err == nil {
		status, err = r.adjustLocked()
	}
	if r.ctx.Err() == nil && r.err == nil {
		r.err = err
	}
	if err != nil || !status.Busy || len(status.Resting) > 0 || len(status.Questions) > 0 {
		async.Signal(r.changed)
	}
}

func (r *Runner) hasLiveLocked(job int) bool {
	for _, running := range r.live {
		if running.job == job {
			return true
		}
	}
	return false
}

// Close ends every goroutine, and leaves their logs open for the next Runner.
func (r *Runner) Close() {
	r.cancel(nil)
	r.all.Wait()
}

// Stop is Close for a task that is over. It ends the logs that were under way, and returns the jobs that were open.
func (r *Runner) Stop(lead []store.Event) ([]*Job, error) {
	r.cancel(ErrStopped)
	r.all.Wait()
	jobs, err := r.config.Reader.Open(lead)
	for _, job := range jobs {
		for _, node := range job.Nodes {
			if node.Started {
				_, failure := r.config.Journal.AppendSub(node.Log, store.Event{End: &store.End{Outcome: store.Stopped}})
				err = errors.Join(err, failure)
			}
		}
	}
	return jobs, err
}

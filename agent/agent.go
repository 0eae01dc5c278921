// Package agent is the ReAct loop. It keeps no state of its own: all that it
// knows of a task is in the conversation's log, so any task can be resumed.
package agent

import (
	"context"
	"errors"
	"log/slog"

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
	Profile
	Store     *store.Store
	Sandboxes *sandbox.Manager
	// MaxSteps bounds a task's model calls. The last is kept for a write-up.
	MaxSteps int
	// Secrets holds the passwords that people have given.
	Secrets Secrets
}

// Task is the work to do.
type Task struct {
	Conversation *store.Conversation
	Journal      Journal
	// Log names a sub-agent's log within the conversation. The lead's has no name.
	Log string
	// First is the Seq of its first event.
	First uint64
	// Resumed is set if the gateway went down while working on it.
	Resumed bool
	// MaxFile is the size of the largest file that can be sent to the person.
	MaxFile int64
	// MaxAnswer, if set, is the length in characters past which an answer goes as a file.
	MaxAnswer int
}

// Journal is a task's hold on its log. Only the task's own goroutine calls it.
type Journal interface {
	Events() []store.Event
	// Append returns once the events are on disk.
	Append(events ...store.Event) error
	// Join appends the messages that have arrived since it was last called.
	Join(ctx context.Context) error
	// Queued says whether the task is waiting for a free sandbox.
	Queued(waiting bool)
}

// run is one stretch of work on a task.
type run struct {
	*Agent
	Task
	desk *Desk
}

// Run works on a task and returns its end, for the caller to log. The end is nil
// if the task waits for the person's answer. After an error, or an end of ctx
// other than [ErrStopped], the task can be resumed.
func (a *Agent) Run(ctx context.Context, task Task) (end *store.End, err error) {
	r := &run{Agent: a, Task: task}
	r.desk = &Desk{run: r}
	defer func() {
		if r.desk.leave(end != nil); end != nil && task.Log == "" {
			a.Secrets.forget(task.Conversation.ID)
		}
	}()

	end, err = r.loop(ctx)
	var failure *ModelError
	switch {
	case end != nil:
		return end, nil
	case errors.Is(context.Cause(ctx), ErrStopped):
		return r.stop(ctx)
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case errors.As(err, &failure):
		slog.Error("a model call failed", "person", task.Conversation.Person, "error", failure)
		return &store.End{Outcome: failure.Outcome}, nil
	}
	return nil, err
}

func (r *run) loop(ctx context.Context) (*store.End, error) {
	if end, err := r.begin(ctx); end != nil || err != nil {
		return end, err
	}
	for ctx.Err() == nil {
		if err := r.Journal.Join(ctx); err != nil || Pending(r.Journal.Events()) != nil {
			return nil, err
		}
		if err := r.profileUploads(ctx); err != nil {
			return nil, err
		}
		last := steps(r.events()) >= r.MaxSteps-1
		reply, err := r.think(ctx, last)
		if err != nil {
			return nil, err
		}
		if len(reply.Calls) > 0 && !last {
			if err := r.act(ctx, reply); err != nil {
				return nil, err
			}
			continue
		}
		if end, err := r.conclude(ctx, reply, last); end != nil || err != nil {
			return end, err
		}
	}
	return nil, ctx.Err()
}

// think makes one model call and logs the reply, so that its tool calls are on
// disk before any of them runs.
func (r *run) think(ctx context.Context, last bool) (*store.Reply, error) {
	if last {
		if err := r.notify(store.NoticeLastStep, lastStepNotice); err != nil {
			return nil, err
		}
	}
	reply, err := r.Model.Complete(ctx, r.request(last))
	if errors.Is(err, ErrNoImages) {
		if err := r.Journal.Append(withoutImages(r.Journal.Events())...); err != nil {
			return nil, err
		}
		reply, err = r.Model.Complete(ctx, r.request(last))
	}
	if err != nil {
		return nil, err
	}
	return reply, r.Journal.Append(store.Event{Reply: reply})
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
		if err := r.Journal.Append(store.Event{Result: r.call(ctx, call)}); err != nil {
			return err
		}
	}
	return nil
}

// events returns the part of the log that belongs to this task.
func (r *run) events() []store.Event { return r.Journal.Events()[r.First-1:] }

func (r *run) notify(kind store.NoticeKind, text string) error {
	return r.Journal.Append(store.Event{Notice: &store.Notice{Kind: kind, Text: text}})
}

package versions

import (
	"context"
	"log/slog"
	"slices"
	"sync/atomic"

	"deckhand/agent"
	"deckhand/agent/history"
	"deckhand/agent/workspace"
	"deckhand/internal/bug"
	"deckhand/sandbox"
	"deckhand/store"
)

// use is a running task's hold on its folder.
type use struct {
	conversation *store.Conversation
	task         uint64
	box          workspace.Box
	// behind is set when a colleague has finished something since the folder was made ready.
	behind atomic.Bool
}

// beforeUse implements [agent.Agent.BeforeSandbox]. It lets no task into its folder until the end of the one before
// is kept, and brings in what colleagues have changed.
func (p *Plugin) beforeUse(ctx context.Context, env *agent.ToolEnv, box workspace.Box) (note string) {
	if env.Watching { // which is no task
		return ""
	}
	c, task := env.Conversation, env.TaskStart()
	stored, _ := p.inUse.Load(c.ID)
	if u, _ := stored.(*use); u != nil && u.task == task && u.box == box && !u.behind.Load() {
		return ""
	}
	if err := p.awaitColleagues(ctx, c); err != nil {
		return ""
	}
	err := p.turns.take(ctx, c.ID, func() (err error) {
		events := env.LeadEvents()
		if err := p.keepIfDue(ctx, c, box, events[:task-1]); err != nil {
			return err
		}
		p.inUse.Store(c.ID, &use{conversation: c, task: task, box: box})
		note, err = p.bringIn(ctx, c, box, events, taskIfBegun(env))
		return err
	})
	if err != nil && ctx.Err() == nil {
		slog.WarnContext(ctx, "cannot bring a folder's versions up to date", "error", err)
		p.Expect(c)
		if !c.Thread.Private {
			return notCaughtUp
		}
	}
	return note
}

const notCaughtUp = "If colleagues have changed this thread's files, those changes could not be put in the folder. Do not rely on its files without saying so."

// taskIfBegun returns the running task if it can have changed anything yet, or else zero.
func taskIfBegun(env *agent.ToolEnv) uint64 {
	if history.MayHaveChangedFiles(env.TaskEvents()) {
		return env.TaskStart()
	}
	return 0
}

// keepInBackground is called as a task ends. It takes its turn at once, and uses only the container that the task did: it holds no
// lease and starts nothing. If that is gone, or the gateway dies, the log shows that a version is due, and the folder's next use takes it.
func (p *Plugin) keepInBackground(conversation string) {
	stored, wasUsed := p.inUse.LoadAndDelete(conversation)
	if !wasUsed {
		return
	}
	u := stored.(*use)
	ready, done := p.turns.queue(conversation)
	p.keeping.Go(func() {
		defer done()
		<-ready
		if err := bug.Catch(func() error {
			events, err := p.logOf(u.conversation)
			if err != nil {
				return err
			}
			return p.inFolder(u.conversation, u.box, events, u.task, func(f *folder) error { return f.record(p.life, u.task) })
		}); err != nil && p.life.Err() == nil && u.box.Err() == nil {
			slog.Warn("cannot keep a version now; will at the folder's next use", "person", u.conversation.Person, "error", err)
		}
	})
}

func (p *Plugin) logOf(c *store.Conversation) ([]store.Event, error) {
	return store.Read(p.store, func(tx *store.Tx) ([]store.Event, error) {
		if !tx.Conversations().Has(c.ID) {
			return nil, errErased
		}
		return tx.Logs().Recent(c)
	})
}

// due returns the latest task of a log that may have changed files and whose end is not kept, or zero.
// A folder that [beganUnseen] is due though no task is.
func (p *Plugin) due(c *store.Conversation, events []store.Event) (task uint64, isDue bool) {
	mark, _ := store.Read(p.store, func(tx *store.Tx) (*Mark, error) { return marks.Find(tx, keyOf(c)...) })
	if mark == nil && beganUnseen(c) {
		return 0, true
	}
	for _, ended := range slices.Backward(history.Tasks(events)) {
		if mark != nil && ended[0].Seq <= mark.Task {
			break
		} else if history.MayHaveChangedFiles(ended) {
			return firstOf(ended), true
		}
	}
	return 0, false
}

// firstOf returns the Seq of a task's own first event, which follows whatever undo and retry have logged since the task before.
func firstOf(task []store.Event) uint64 {
	i := slices.IndexFunc(task, func(e store.Event) bool {
		return (e.Notice == nil || e.Notice.Kind != TakenBack && e.Notice.Kind != retried) && (e.Replacement == nil || !e.Replacement.Rewound)
	})
	return task[i].Seq
}

// keepIfDue needs the conversation's turn.
func (p *Plugin) keepIfDue(ctx context.Context, c *store.Conversation, box workspace.Box, events []store.Event) error {
	task, isDue := p.due(c, events)
	if !isDue {
		return nil
	}
	ended := task
	if task == 0 {
		ended = uint64(len(events))
	}
	return p.inFolder(c, box, events, ended, func(f *folder) error { return f.record(ctx, task) })
}

// Settle returns once the end of a conversation's latest task is kept. After a crash that takes its sandbox, so the caller must hold none.
func (p *Plugin) Settle(ctx context.Context, c *store.Conversation) error {
	if err := p.turns.await(ctx, c.ID); err != nil {
		return err
	}
	events, err := p.logOf(c)
	if _, isDue := p.due(c, events); !isDue || err != nil {
		return err
	}
	return p.withSandbox(ctx, c, func(box workspace.Box) error { return p.keepIfDue(ctx, c, box, events) })
}

// withSandbox is for work outside any task. It takes the lease before the turn, as a task does.
func (p *Plugin) withSandbox(ctx context.Context, c *store.Conversation, work func(workspace.Box) error) error {
	lease, err := p.sandboxes.Acquire(ctx, sandbox.OwnerOf(c.Seat), func() {})
	if err != nil {
		return err
	}
	defer lease.Release()
	box, err := lease.Container(ctx)
	if err != nil {
		return err
	}
	return p.turns.take(ctx, c.ID, func() error { return work(box) })
}

package versions

import (
	"context"
	"errors"
	"log/slog"
	"sync"
	"sync/atomic"

	"deckhand/agent"
	"deckhand/agent/history"
	"deckhand/agent/workspace"
	"deckhand/internal/bug"
	"deckhand/sandbox"
	"deckhand/store"
)

// Keeper takes a version as each task ends, and sees that no two pieces of work on a conversation's versions overlap.
type Keeper struct {
	archive   *Archive
	sandboxes workspace.Sandboxes
	turns     turns
	// inUse has a [use] for each conversation whose running task has used its sandbox.
	inUse sync.Map
	// background is the taking of versions after answers, which ends with life.
	life       context.Context
	background sync.WaitGroup
}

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
func (k *Keeper) beforeUse(ctx context.Context, env *agent.ToolEnv, box workspace.Box) (note string) {
	if env.Watching { // a watch's look is no task, so it has no version
		return ""
	}
	c, task := env.Conversation, env.TaskStart()
	stored, _ := k.inUse.Load(c.ID)
	if u, _ := stored.(*use); u != nil && u.task == task && u.box == box && !u.behind.Load() {
		return ""
	}
	if err := k.awaitColleagues(ctx, c); err != nil {
		return ""
	}
	err := k.turns.take(ctx, c.ID, func() (err error) {
		events := env.LeadEvents()
		if err := k.archive.keepIfDue(ctx, c, box, events[:task-1]); err != nil {
			return err
		}
		k.inUse.Store(c.ID, &use{conversation: c, task: task, box: box})
		note, err = k.archive.bringIn(ctx, c, box, events, taskIfBegun(env))
		return err
	})
	if err != nil && ctx.Err() == nil {
		slog.WarnContext(ctx, "cannot bring a folder's versions up to date", "error", err)
		k.Expect(c)
		if !c.Thread.Private {
			return notCaughtUp
		}
	}
	return note
}

// Expect has a running task's folder catch up with its colleagues' before it is next used.
func (k *Keeper) Expect(c *store.Conversation) {
	if stored, isInUse := k.inUse.Load(c.ID); isInUse {
		stored.(*use).behind.Store(true)
	}
}

// awaitColleagues waits for the versions that are being taken of their folders.
func (k *Keeper) awaitColleagues(ctx context.Context, c *store.Conversation) error {
	all, err := k.archive.colleagues.of(c)
	for _, colleague := range all {
		err = errors.Join(err, k.turns.await(ctx, colleague.ID))
	}
	return err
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
func (k *Keeper) keepInBackground(conversation string) {
	stored, wasUsed := k.inUse.LoadAndDelete(conversation)
	if !wasUsed {
		return
	}
	u := stored.(*use)
	ready, done := k.turns.queue(conversation)
	k.background.Go(func() {
		defer done()
		<-ready
		if err := bug.Catch(func() error {
			events, err := k.archive.logOf(u.conversation)
			if err != nil {
				return err
			}
			return k.archive.inFolder(u.conversation, u.box, events, u.task, func(f *folder) error { return f.record(k.life, u.task) })
		}); err != nil && k.life.Err() == nil && u.box.Err() == nil {
			slog.Warn("cannot keep a version now; will at the folder's next use", "person", u.conversation.Person, "error", err)
		}
	})
}

// Settle returns once the end of a conversation's latest task is kept. After a crash that takes its sandbox, so the caller must hold none.
func (k *Keeper) Settle(ctx context.Context, c *store.Conversation) error {
	if err := k.turns.await(ctx, c.ID); err != nil {
		return err
	}
	events, err := k.archive.logOf(c)
	if _, isDue := k.archive.due(c, events); !isDue || err != nil {
		return err
	}
	return k.withSandbox(ctx, c, func(box workspace.Box) error { return k.archive.keepIfDue(ctx, c, box, events) })
}

// settledTimeline is [Archive.readTimeline] once the versions that are due are kept. It goes on without a colleague's, if that cannot be had.
func (k *Keeper) settledTimeline(ctx context.Context, c *store.Conversation) (timeline, []view, error) {
	colleagues, err := k.archive.colleagues.of(c)
	if err = errors.Join(err, k.Settle(ctx, c)); err != nil {
		return nil, nil, err
	}
	for _, colleague := range colleagues {
		if err := k.Settle(ctx, &colleague); err != nil {
			slog.Warn("cannot keep a colleague's latest version", "person", colleague.Person, "error", err)
		}
	}
	return k.archive.readTimeline(c)
}

// withSandbox is for work outside any task. It takes the lease before the turn, as a task does.
func (k *Keeper) withSandbox(ctx context.Context, c *store.Conversation, work func(workspace.Box) error) error {
	lease, err := k.sandboxes.Acquire(ctx, sandbox.OwnerOf(c.Seat), func() {})
	if err != nil {
		return err
	}
	defer lease.Release()
	box, err := lease.Container(ctx)
	if err != nil {
		return err
	}
	return k.turns.take(ctx, c.ID, func() error { return work(box) })
}

package agent

import (
	"context"
	"path"
	"sync/atomic"
	"time"

	"deckhand/agent/attach"
	"deckhand/agent/history"
	"deckhand/agent/jobs"
	"deckhand/agent/workspace"
	"deckhand/internal/say"
	"deckhand/store"
)

// ToolEnv is what a tool is given: the conversation that it works in, and the agent's means there.
type ToolEnv struct {
	Conversation *store.Conversation
	// Store is for a feature's own records. A change that must go with the call belongs in its result's Commit.
	Store *store.Store
	// Sandbox is the conversation's folder in the person's container, and Files is what the gateway keeps outside it.
	Sandbox *workspace.Workspace
	Files   workspace.Files
	// Attach knows what the person has been sent.
	Attach  attach.Collector
	Jobs    *jobs.Reader
	Secrets TaskSecrets
	// Approved is set while a call runs again after a yes. It is the result with which that asked.
	Approved *store.Result
	// Watching is set in [Agent.Watch]. A tool whose results differ where its data does not, or that saves a new file each time, then does neither.
	Watching bool

	loop        *loop
	closers     []func(finished bool)
	bookkeeping []func(*store.Tx) error
	grants      atomic.Pointer[knownGrants]
}

// AgentID is different for each agent's log, and the same each time that agent resumes.
func (e *ToolEnv) AgentID() string { return path.Join(e.Conversation.ID, e.Files.Log) }

// Seat is the person for whom the agent works, and where they asked.
func (e *ToolEnv) Seat() store.Seat { return e.Conversation.Seat }

// Account is what is known of that person.
func (e *ToolEnv) Account() store.Account { return e.loop.agent.account(e.Conversation.Person) }

// Language is that of the fixed text which they read.
func (e *ToolEnv) Language() say.Language { return e.Account().Language }

func (e *ToolEnv) zone() *time.Location {
	location, _ := e.Account().Location()
	return location
}

// Events returns the agent's own log, which ends with the reply whose call is running, or with that reply's earlier results.
func (e *ToolEnv) Events() []store.Event { return e.loop.log.Events() }

// LeadEvents returns the conversation's log, which for the lead is its own. The old part of a long one is only in outline.
func (e *ToolEnv) LeadEvents() []store.Event { return e.loop.leadLog() }

// WholeLog is LeadEvents with nothing [store.Outlined]. It reads a long log from its start, so it is a last resort.
func (e *ToolEnv) WholeLog() ([]store.Event, error) {
	log := e.LeadEvents()
	if store.Outlined(log) == 0 {
		return log, nil
	}
	whole, err := store.Read(e.Store, func(tx *store.Tx) ([]store.Event, error) { return tx.Logs().Events(e.Conversation) })
	if len(whole) < len(log) {
		return log, err
	}
	return whole[:len(log)], nil
}

// TaskStart is the Seq, in the conversation's log, of the task's first event.
func (e *ToolEnv) TaskStart() uint64 { return e.loop.taskStart }

// TaskEvents returns the conversation's log from there on.
func (e *ToolEnv) TaskEvents() []store.Event { return e.LeadEvents()[e.TaskStart()-1:] }

// Sees reports whether it is worth showing the agent's model a picture.
func (e *ToolEnv) Sees() bool {
	model, knows := e.loop.kind.Model.(interface{ Blind() bool })
	return !knows || !model.Blind()
}

// Fit returns how many bytes from the start of a text the current call can show
// whole, with a few lines of its own beside them. In a large window that is all that it is given.
func (e *ToolEnv) Fit(ctx context.Context) func(text string) int {
	const ownLines, least = 220, 60
	room := max(e.loop.window.resultRoom(ctx)-ownLines, least)
	return func(text string) int { return history.HeadOf(text, room) }
}

// TokensLeft is what the agent may still use of today's budgets.
func (e *ToolEnv) TokensLeft() (int, error) {
	return store.Read(e.Store, func(tx *store.Tx) (int, error) {
		own, shared, err := e.loop.agent.Budgets(tx, e.Conversation.Person)
		return max(0, min(own, shared)-e.loop.reserve), err
	})
}

// Limits are those of all agents.
func (e *ToolEnv) Limits() Limits { return e.loop.agent.Limits }

// Order is the result of a call that starts a job, or changes the one named. The call lasts until the job is at rest.
func (e *ToolEnv) Order(order store.Order) store.Result {
	if order.Job == 0 {
		kind, _ := e.loop.agent.subAgent(order.Agent)
		order.Job, order.Workers = len(jobs.In(e.Events()))+1, kind.Supervisor != nil
	}
	return store.Result{Status: store.StatusPending, Order: &order}
}

// WithResult has a change made in the commit that logs the running call's result, whatever that is, and so costs no sync of its own.
func (e *ToolEnv) WithResult(change func(*store.Tx) error) {
	e.bookkeeping = append(e.bookkeeping, change)
}

// OnClose has work done when the agent stops running, while it still holds its
// sandbox. Unless it has finished, it waits for an answer or a restart and will be back.
func (e *ToolEnv) OnClose(work func(finished bool)) { e.closers = append(e.closers, work) }

func (e *ToolEnv) close(finished bool) {
	for _, work := range e.closers {
		work(finished)
	}
	e.Sandbox.Close()
}

package agent

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strings"

	"deckhand/agent/attach"
	"deckhand/agent/history"
	"deckhand/agent/jobs"
	"deckhand/agent/workspace"
	"deckhand/store"
)

const (
	maxCrashes = 3
	// maxNudges is how often a model is asked again for the same fault in its reply.
	maxNudges = 2
)

// role is all in which the lead, a delegate and a worker differ.
type role struct {
	// logName is a sub-agent's, and empty for the lead.
	logName string
	// mayAsk is set if its questions reach the person.
	mayAsk bool
	// handIn, if set, is the tool by which it must end, which it may call even at a limit.
	handIn string
	// bulk is set if its model calls give way to others'.
	bulk bool
	// reserve is the part of the day's tokens that it leaves to the lead.
	reserve int
	// writesUp is set if it gets one more model call when the budget is spent.
	writesUp bool
	// leadLog returns the conversation's log, which has the person's words and answers, and taskStart is the Seq there of this task's first event.
	leadLog   func() []store.Event
	taskStart uint64
	// emptyAdvice, if set, follows the notice about an empty reply.
	emptyAdvice string
	// isLate, if set, reports whether its time is nearly up.
	isLate func() bool

	// betweenSteps returns when the model has something to respond to. It is not ready if only the person's answer can move things on.
	betweenSteps func(ctx context.Context) (ready bool, err error)
	// conclude completes an end with its files. It returns nil, having told the model why, if the work is to go on.
	conclude func(ctx context.Context, end *store.End) (*store.End, error)
}

// taskLog is a [Log] that knows where the task in hand begins.
type taskLog struct {
	Log
	// first is the Seq of the task's first event.
	first uint64
}

func (l taskLog) task() []store.Event { return l.Events()[l.first-1:] }

func (l taskLog) notify(kind store.NoticeKind, text string) error {
	return l.Append(history.NewNotice(kind, text))
}

// loop is one agent's stretch of work on a task.
type loop struct {
	role
	agent   *Agent
	kind    Kind
	log     taskLog
	resumed bool
	env     *ToolEnv
	window  *contextWindow
	tools   toolRunner
}

func newLoop(a *Agent, kind Kind, r role, log taskLog, task Task, reader *jobs.Reader) *loop {
	l := &loop{role: r, agent: a, kind: kind, log: log, resumed: task.Resumed}
	files := workspace.Files{Store: a.Store, Conversation: task.Conversation.ID, Log: r.logName, MaxSend: task.MaxFile}
	l.kind.Notices = append([]Notice{timeNotice}, kind.Notices...)
	// A worker reads what strangers wrote, with nobody to ask, so its code gets no token.
	secrets := a.Secrets.Of(task.Conversation)
	if secrets.noVariables = !r.mayAsk; r.mayAsk {
		l.kind.Notices = append(l.kind.Notices, secrets.notice())
	}
	l.window = &contextWindow{kind: l.kind, log: log, files: files, jobs: reader, bulk: r.bulk, charge: func(used store.Usage) error {
		return a.Store.Update(func(tx *store.Tx) error { return tx.Spending().Charge(task.Conversation, used) })
	}}
	l.env = &ToolEnv{
		Conversation: task.Conversation, Store: a.Store, Files: files, Jobs: reader, Secrets: secrets, loop: l,
		Sandbox: &workspace.Workspace{Sandboxes: a.Sandboxes, Conversation: task.Conversation, Files: files, Events: log.Events, Queued: log.Queued},
	}
	l.env.Sandbox.Zone = l.env.zone
	l.env.Sandbox.Stock = func(ctx context.Context, box workspace.Box) (err error) {
		for _, stock := range a.Stockers {
			err = errors.Join(err, stock(ctx, l.env, box))
		}
		return err
	}
	if a.BeforeSandbox != nil {
		l.env.Sandbox.BeforeUse = func(ctx context.Context, box workspace.Box) string { return a.BeforeSandbox(ctx, l.env, box) }
	}
	l.env.Attach = attach.Collector{Workspace: l.env.Sandbox, Jobs: reader, First: log.first}
	l.tools = toolRunner{l}
	return l
}

// run returns no end if the agent waits for an answer, or is to be resumed. Finish is given the end while the sandbox is still held.
func (l *loop) run(ctx context.Context, finish func(*store.End)) (end *store.End, err error) {
	defer func() {
		if end != nil {
			end.Withheld = anyWithheld(l.log.task())
			finish(end)
		}
		l.env.close(end != nil)
	}()
	end, err = l.steps(ctx)
	switch failure, failed := errors.AsType[*ModelError](err); {
	case end != nil && err == nil:
		return end, nil
	case errors.Is(context.Cause(ctx), ErrStopped):
		return l.stop(ctx)
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case failed:
		slog.ErrorContext(ctx, "a model call failed", "error", failure)
		return &store.End{Outcome: failure.Outcome}, nil
	}
	return nil, err
}

func (l *loop) steps(ctx context.Context) (*store.End, error) {
	if end, err := l.begin(ctx); end != nil || err != nil {
		return end, err
	}
	for ctx.Err() == nil {
		if ready, err := l.betweenSteps(ctx); !ready || err != nil {
			return nil, err
		}
		if end, err := l.step(ctx); end != nil || err != nil {
			return end, err
		}
	}
	return nil, ctx.Err()
}

// step makes one model call and acts on its reply. It returns an end if that was the last.
func (l *loop) step(ctx context.Context) (*store.End, error) {
	if outcome := l.endsWithoutModel(); outcome == store.Answered {
		return l.conclude(ctx, &store.End{Outcome: outcome})
	} else if outcome != "" {
		return &store.End{Outcome: outcome}, nil
	}
	limit, err := l.limit()
	if err != nil {
		return nil, err
	}
	if limit == store.OverBudget && (!l.writesUp || history.Steps(l.log.task()) == 0) {
		return &store.End{Outcome: limit}, nil
	}
	news, err := newsOf(ctx, l.kind.Notices, l.env)
	if err != nil {
		return nil, err
	}
	if err := l.log.Append(append(news, l.reminders(limit != "")...)...); err != nil {
		return nil, err
	}
	reply, err := l.window.think(ctx, limit != "" && l.handIn == "")
	if err != nil {
		return nil, err
	}
	if len(reply.Calls) > 0 && (limit == "" || l.handIn != "" && reply.Calls[0].Name == l.handIn) {
		if err := l.tools.runAll(ctx, reply); err != nil || limit == "" {
			return nil, err
		}
	}
	return l.takeAnswer(ctx, reply, limit)
}

// endsWithoutModel returns the outcome of an agent that needs no more model calls, or nothing.
func (l *loop) endsWithoutModel() store.Outcome {
	if l.handIn != "" {
		latest := history.LatestCalls(l.log.task())
		// What a worker concluded without the calls that it wanted would read as "not found".
		if slices.ContainsFunc(latest, func(call *history.Call) bool { return call.Result() != nil && call.Result().Spent }) {
			return store.QuotaSpent
		}
		if slices.ContainsFunc(latest, func(call *history.Call) bool { return call.Name == l.handIn && call.Status() == store.StatusOK }) {
			return store.Answered
		}
	}
	if repeats(l.log.task()) >= maxRepeats && !jobs.AnyOpen(l.log.Events()) {
		return store.Stuck
	}
	return ""
}

// limit returns what makes the next model call the last, if anything does.
func (l *loop) limit() (store.Outcome, error) {
	switch left, err := l.env.TokensLeft(); {
	case err != nil:
		return "", err
	case left == 0:
		return store.OverBudget, nil
	case history.Steps(l.log.task()) >= l.agent.MaxSteps-1:
		return store.StepLimit, nil
	case l.isLate != nil && l.isLate():
		return store.TimedOut, nil
	}
	return "", nil
}

// reminders returns what goes into the log just before a model call.
func (l *loop) reminders(isLast bool) []store.Event {
	events := history.Outdated(l.log.Events(), outdatedBatch)
	for _, notice := range l.kind.Notices {
		if notice.BeforeStep == nil {
			continue
		}
		if text := notice.BeforeStep(l.env); text != "" {
			events = append(events, history.NewNotice(notice.Kind, text))
		}
	}
	events = append(events, repeatWarning(l.log.task())...)
	if isLast && l.handIn != "" {
		return append(events, history.NewNotice(store.NoticeLastStep, fmt.Sprintf(lastHandInNotice, l.handIn)))
	} else if isLast {
		return append(events, history.NewNotice(store.NoticeLastStep, lastStepNotice))
	}
	return events
}

// takeAnswer turns a reply that runs no tools into the task's end, or returns nil if there is more to do.
func (l *loop) takeAnswer(ctx context.Context, reply *store.Reply, limit store.Outcome) (*store.End, error) {
	end := &store.End{Outcome: cmp.Or(limit, store.Answered), Text: strings.TrimSpace(reply.Text)}
	isCall := isWrittenCall(end.Text, l.kind.Tools)
	if isCall {
		end.Text = ""
	}
	task := l.log.task()
	sinceResult := history.Since(task, func(e store.Event) bool { return e.Result != nil })
	switch mayNudge := history.Notices(task, store.NoticeEmpty) < maxNudges; {
	case limit != "":
		if err := l.tools.closeUnfinished(store.StatusCancelled, limitResult); err != nil {
			return nil, err
		}
	case isCall && history.Notices(sinceResult, store.NoticeCallText) >= maxNudges:
		return &store.End{Outcome: store.CallsAsText}, nil
	case isCall:
		return nil, l.log.notify(store.NoticeCallText, callAsTextNotice)
	case jobs.AnyOpen(l.log.Events()): // which keep the task open, whatever was said
	case l.handIn != "" && mayNudge:
		return nil, l.log.notify(store.NoticeEmpty, fmt.Sprintf(handInNotice, l.handIn))
	case wasAnswered(task, end.Text, l.kind.Tools):
		end.Text = ""
	case end.Text == "" && mayNudge:
		return nil, l.log.notify(store.NoticeEmpty, history.Lines(emptyNotice, l.emptyAdvice))
	case end.Text == "":
		end.Outcome = store.ModelSilent
	case reply.CutOff && history.Notices(task, store.NoticeCutOff) == 0:
		return nil, l.log.notify(store.NoticeCutOff, cutOffNotice)
	}
	return l.conclude(ctx, end)
}

// acceptFiles returns an end whose files have been gathered, unless the model is to have one go at those that are missing.
func (l *loop) acceptFiles(ctx context.Context, end *store.End, missing []string) (*store.End, error) {
	switch {
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case len(missing) > 0 && end.Outcome == store.Answered && history.Notices(l.log.task(), store.NoticeMissing) == 0:
		return nil, l.log.notify(store.NoticeMissing, fmt.Sprintf(missingNotice, strings.Join(missing, ", ")))
	}
	return end, nil
}

// begin tidies up after a crash, and tells the model what has changed since it last ran.
func (l *loop) begin(ctx context.Context) (*store.End, error) {
	// A lead that was only waiting has lost nothing, and its sub-agents count their own crashes.
	disturbed := l.resumed && (!waitsOnJobs(l.log.task()) || len(history.Unfinished(l.log.task())) > 0)
	if err := l.tools.closeUnfinished(store.StatusInterrupted, history.Interrupted); err != nil || ctx.Err() != nil {
		return nil, err
	}
	var news []store.Event
	if disturbed {
		if crashesInARow(l.log.task())+1 >= maxCrashes {
			return &store.End{Outcome: store.Crashed}, l.tools.closeWaiting(history.Interrupted)
		}
		news = append(news, history.NewNotice(store.NoticeResumed, resumedNotice))
	}
	news = append(news, changedNotices(l.kind.Notices, l.env)...)
	if loss := l.env.Sandbox.Resume(); loss != "" {
		news = append(news, history.NewNotice(store.NoticeStateLost, loss))
	}
	if len(l.log.task()) == 0 { // so that it stands before the request, which a model heeds most if it comes last
		more, err := newsOf(ctx, l.kind.Notices, l.env)
		if err != nil {
			return nil, err
		}
		news = append(news, more...)
	}
	return nil, l.log.Append(news...)
}

// stop leaves a history from which the next task can go on.
func (l *loop) stop(ctx context.Context) (*store.End, error) {
	if err := l.tools.closeUnfinished(store.StatusCancelled, cancelled(ctx)); err != nil {
		return nil, err
	}
	if err := l.log.Join(ctx); err != nil { // what was said before the stop is stopped too
		return nil, err
	}
	if err := l.tools.closeWaiting(cancelled(ctx)); err != nil {
		return nil, err
	}
	if errors.Is(context.Cause(ctx), errTimeUp) {
		return &store.End{Outcome: store.TimedOut}, nil
	}
	return &store.End{Outcome: store.Stopped}, l.log.notify(store.NoticeStopped, stoppedNotice)
}

// crashesInARow counts the resumptions since a tool call last ran to its end.
func crashesInARow(events []store.Event) int {
	ranToItsEnd := func(e store.Event) bool { return e.Result != nil && e.Result.Status != store.StatusInterrupted }
	return history.Notices(history.Since(events, ranToItsEnd), store.NoticeResumed)
}

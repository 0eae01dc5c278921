package agent

import (
	"context"
	"fmt"
	"strings"
	"time"

	"deckhand/store"
)

const (
	maxCrashes = 3
	maxNudges  = 2
)

// begin tidies up after a crash, and tells the model what has changed since it last ran.
func (r *run) begin(ctx context.Context) (*store.End, error) {
	if err := r.closeCalls(store.StatusInterrupted, interruptedResult); err != nil || ctx.Err() != nil {
		return nil, err
	}
	if r.Resumed {
		if crashesInARow(r.events())+1 >= maxCrashes {
			return &store.End{Outcome: store.Crashed}, nil
		}
		if err := r.notify(store.NoticeResumed, resumedNotice); err != nil {
			return nil, err
		}
	}
	if today := fmt.Sprintf(dateNotice, time.Now().Format("Monday, 2 January 2006")); today != lastDate(r.Journal.Events()) {
		if err := r.notify(store.NoticeDate, today); err != nil {
			return nil, err
		}
	}
	state := r.Sandboxes.State(r.desk.owner(), r.desk.Folder())
	r.Sandboxes.Warm(r.desk.owner(), r.desk.Folder())
	if loss := lostState(r.Journal.Events(), state.Box, state.Kernel); loss != "" {
		return nil, r.notify(store.NoticeStateLost, loss)
	}
	return nil, nil
}

// conclude turns a reply into the task's end, or returns nil after sending it back to the model.
func (r *run) conclude(ctx context.Context, reply *store.Reply, last bool) (*store.End, error) {
	end := &store.End{Outcome: store.Answered, Text: strings.TrimSpace(reply.Text)}
	switch {
	case last:
		end.Outcome = store.StepLimit
		if err := r.closeCalls(store.StatusCancelled, stepLimitResult); err != nil {
			return nil, err
		}
	case end.Text == "" && notices(r.events(), store.NoticeEmpty) < maxNudges:
		return nil, r.notify(store.NoticeEmpty, emptyNotice)
	case end.Text == "":
		end.Outcome = store.ModelSilent
	case reply.CutOff && notices(r.events(), store.NoticeCutOff) == 0:
		return nil, r.notify(store.NoticeCutOff, cutOffNotice)
	}

	missing := r.collect(ctx, end)
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	if len(missing) > 0 && !last && notices(r.events(), store.NoticeMissing) == 0 {
		return nil, r.notify(store.NoticeMissing, fmt.Sprintf(missingNotice, strings.Join(missing, ", ")))
	}
	if err := r.attachIfLong(ctx, end); err != nil {
		return nil, err
	}
	return end, nil
}

// stop leaves a history from which the next task can go on.
func (r *run) stop(ctx context.Context) (*store.End, error) {
	if err := r.closeCalls(store.StatusCancelled, cancelledResult); err != nil {
		return nil, err
	}
	if err := r.Journal.Join(ctx); err != nil { // what was said before the stop is stopped too
		return nil, err
	}
	if pending := Pending(r.Journal.Events()); pending != nil {
		closed := &store.Result{CallID: pending.Result.CallID, Status: store.StatusCancelled, Text: cancelledResult}
		if err := r.Journal.Append(store.Event{Result: closed}); err != nil {
			return nil, err
		}
	}
	return &store.End{Outcome: store.Stopped}, r.notify(store.NoticeStopped, stoppedNotice)
}

// closeCalls gives a result to each call that has none. Such a call is never run later.
func (r *run) closeCalls(status store.Status, text string) error {
	var results []store.Event
	for _, call := range openCalls(r.Journal.Events()) {
		results = append(results, store.Event{Result: &store.Result{CallID: call.ID, Status: status, Text: text}})
	}
	return r.Journal.Append(results...)
}

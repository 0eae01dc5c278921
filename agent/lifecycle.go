package agent

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"deckhand/store"
)

const (
	maxCrashes = 3
	maxNudges  = 2
)

// begin tidies up after a crash, and tells the model what has changed since it last ran.
func (r *run) begin(ctx context.Context) (*store.End, error) {
	// A lead that was only waiting has lost nothing, and its sub-agents count their own crashes.
	disturbed := r.Resumed && (!waitsOnJobs(r.events()) || len(openCalls(r.events())) > 0)
	if err := r.closeCalls(store.StatusInterrupted, interruptedResult); err != nil || ctx.Err() != nil {
		return nil, err
	}
	var news []store.Event
	if disturbed {
		if crashesInARow(r.events())+1 >= maxCrashes {
			return &store.End{Outcome: store.Crashed}, r.closePending(interruptedResult)
		}
		news = append(news, notice(store.NoticeResumed, resumedNotice))
	}
	changes, err := r.briefing()
	if err != nil {
		return nil, err
	}
	news = append(news, changes...)
	if loss := r.greetSandbox(); loss != "" {
		news = append(news, notice(store.NoticeStateLost, loss))
	}
	return nil, r.journal.Append(news...)
}

// greetSandbox warms the lead's sandbox, and says what the agent has lost there since it last ran.
func (r *run) greetSandbox() (loss string) {
	if r.isWorker && usedSandbox(r.events()) {
		return throwawayLost
	} else if r.isWorker {
		return ""
	}
	state := r.Sandboxes.State(r.desk.owner(), r.desk.Folder())
	if !r.isLead() {
		state.Kernel = "" // a delegate's ends with each run
	} else {
		r.Sandboxes.Warm(r.desk.owner(), r.desk.Folder())
	}
	return lostState(r.journal.Events(), state.Box, state.Kernel)
}

func (r *run) lastCall() string {
	if r.isWorker {
		return lastHandInNotice
	}
	return lastStepNotice
}

// conclude turns a reply into the task's end, or returns nil if there is more to do.
func (r *run) conclude(ctx context.Context, reply *store.Reply, limit store.Outcome) (*store.End, error) {
	end := &store.End{Outcome: cmp.Or(limit, store.Answered), Text: strings.TrimSpace(reply.Text)}
	if isWrittenCall(end.Text, r.Tools) {
		if end.Text = ""; limit == "" {
			return r.askForRealCall()
		}
	}
	if limit == "" {
		if open, err := r.interim(end.Text); open {
			return nil, err
		}
	}
	switch {
	case limit != "":
		if err := r.closeCalls(store.StatusCancelled, limitResult); err != nil {
			return nil, err
		}
	case r.isWorker && notices(r.events(), store.NoticeEmpty) < maxNudges:
		return nil, r.notify(store.NoticeEmpty, handInNotice)
	case r.wasAnswered(end.Text):
		end.Text = ""
	case end.Text == "" && notices(r.events(), store.NoticeEmpty) < maxNudges:
		return nil, r.notify(store.NoticeEmpty, emptyNotice)
	case end.Text == "":
		end.Outcome = store.ModelSilent
	case reply.CutOff && notices(r.events(), store.NoticeCutOff) == 0:
		return nil, r.notify(store.NoticeCutOff, cutOffNotice)
	}

	collect := r.collect
	if !r.isLead() {
		collect, end.Text = r.handBack, withEarlierWords(r.events(), end.Text)
	}
	missing := collect(ctx, end)
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	if len(missing) > 0 && limit == "" && notices(r.events(), store.NoticeMissing) == 0 {
		return nil, r.notify(store.NoticeMissing, fmt.Sprintf(missingNotice, strings.Join(missing, ", ")))
	}
	if err := r.attachIfLong(ctx, end); err != nil {
		return nil, err
	}
	return end, nil
}

// askForRealCall ends the task if the model has written its calls as text too often in a row.
func (r *run) askForRealCall() (*store.End, error) {
	events := r.events()
	for i, event := range slices.Backward(events) {
		if event.Result != nil {
			events = events[i:]
			break
		}
	}
	if notices(events, store.NoticeCallText) >= maxNudges {
		return &store.End{Outcome: store.CallsAsText}, nil
	}
	return nil, r.notify(store.NoticeCallText, callAsTextNotice)
}

// stop leaves a history from which the next task can go on.
func (r *run) stop(ctx context.Context) (*store.End, error) {
	if err := r.closeCalls(store.StatusCancelled, cancelled(ctx)); err != nil {
		return nil, err
	}
	if err := r.journal.Join(ctx); err != nil { // what was said before the stop is stopped too
		return nil, err
	}
	if err := r.closePending(cancelled(ctx)); err != nil {
		return nil, err
	}
	if errors.Is(context.Cause(ctx), errTimeUp) {
		return &store.End{Outcome: store.TimedOut}, nil
	}
	return &store.End{Outcome: store.Stopped}, r.notify(store.NoticeStopped, stoppedNotice)
}

func cancelled(ctx context.Context) string {
	if errors.Is(context.Cause(ctx), errTimeUp) {
		return timeUpResult
	}
	return cancelledResult
}

func (r *run) closePending(text string) error {
	var results []store.Event
	for _, event := range pendingResults(r.journal.Events()) {
		closed := &store.Result{CallID: event.Result.CallID, Status: store.StatusCancelled, Text: text}
		results = append(results, store.Event{Result: closed})
	}
	for _, undone := range decisions(r.events()) {
		results = append(results, store.Event{Result: &store.Result{CallID: undone.call.ID, Status: store.StatusCancelled, Text: text}})
	}
	return r.journal.Append(results...)
}

// closeCalls gives a result to each call that has none. Such a call is never run later.
func (r *run) closeCalls(status store.Status, text string) error {
	var results []store.Event
	for _, call := range openCalls(r.journal.Events()) {
		results = append(results, store.Event{Result: &store.Result{CallID: call.ID, Status: status, Text: text}})
	}
	return r.journal.Append(results...)
}

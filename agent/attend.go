package agent

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"deckhand/store"
)

// An aside is a result that answers none of the model's calls: a job's outcome that
// came after its call was closed, or a question from the program or a sub-agent.
const (
	asidePrefix = "aside:"
	relayPrefix = asidePrefix + "relay:"
)

func isAside(callID string) bool { return strings.HasPrefix(callID, asidePrefix) }

// attend sees to everything that comes between two steps, and returns when the
// model has something to respond to. It is not ready if only the person's answer can move things on.
func (r *run) attend(ctx context.Context) (ready bool, err error) {
	for {
		if err := r.journal.Join(ctx); err != nil {
			return false, err
		}
		asking := Pending(r.journal.Events()) != nil
		if !r.isLead() {
			return !asking, nil
		}
		if err := r.profileUploads(ctx); err != nil {
			return false, err
		}
		if err := r.carryOut(ctx); err != nil {
			return false, err
		}
		m, err := r.crew.follow(r.journal.Events())
		switch {
		case err != nil, asking && !m.busy:
			return false, err
		case asking:
			err = r.await(ctx)
		case len(m.resting) > 0:
			err = r.reportJob(ctx, m.resting[0])
		case len(m.asking) > 0:
			err = r.journal.Append(store.Event{Result: &m.asking[0]})
		case len(m.running) > 0 && waitsOnJobs(r.journal.Events()):
			err = r.await(ctx)
		default:
			return true, r.closeJobCalls(m.running)
		}
		if err != nil {
			return false, err
		}
	}
}

// await gives up the sandbox meanwhile, since others may need it before the crew is done.
func (r *run) await(ctx context.Context) error {
	r.desk.release()
	select {
	case <-r.crew.stirred:
	case <-r.Journal.Arrived():
	case <-ctx.Done():
	}
	return ctx.Err()
}

// waitsOnJobs reports whether the lead has left things to its jobs, and has had no news since.
func waitsOnJobs(events []store.Event) bool {
	_, following := lastStep(events)
	if slices.ContainsFunc(following, func(e store.Event) bool {
		return e.Message != nil && !strings.HasPrefix(e.Message.Answers, relayPrefix) ||
			e.Result != nil && e.Result.Order != nil && isAside(e.Result.CallID)
	}) {
		return false
	}
	return notices(following, store.NoticeInterim) > 0 || len(jobCalls(events)) > 0
}

// jobCalls returns the results of the calls that wait on jobs.
func jobCalls(events []store.Event) (results []*store.Result) {
	for _, event := range pendingResults(events) {
		if event.Result.Order != nil {
			results = append(results, event.Result)
		}
	}
	return results
}

// closeJobCalls is for a lead that was woken early, since providers want every call answered.
func (r *run) closeJobCalls(running []*Job) error {
	var results []store.Event
	for _, call := range jobCalls(r.journal.Events()) {
		job := running[slices.IndexFunc(running, func(job *Job) bool { return job.ID == call.Order.Job })]
		done, total := job.Progress()
		results = append(results, store.Event{Result: &store.Result{
			CallID: call.CallID, Status: store.StatusOK, Text: Lines(call.Text, fmt.Sprintf(runningResult, job.ID, done, total)),
		}})
	}
	return r.journal.Append(results...)
}

// reportJob logs a job's outcome, as the result of the calls that wait on it or else as an aside.
func (r *run) reportJob(ctx context.Context, job *Job) error {
	report := r.settle(ctx, func() (store.Result, error) {
		if foreman := r.Team.Members[job.Agent].Foreman; foreman != nil {
			return foreman.Report(ctx, r.desk, job)
		}
		return r.reportDelegate(job)
	})
	if ctx.Err() != nil {
		return ctx.Err()
	}
	question := report.Question
	report.CallID = fmt.Sprintf("%sjob:%d", asidePrefix, job.ID)
	report.Order, report.Question = &store.Order{Job: job.ID, Action: store.JobClose}, nil

	results := []store.Event{{Result: report}}
	for _, call := range jobCalls(r.journal.Events()) {
		switch {
		case call.Order.Job != job.ID:
		case isAside(report.CallID):
			report.CallID, report.Text = call.CallID, Lines(call.Text, report.Text)
		default:
			results = append(results, store.Event{Result: &store.Result{CallID: call.CallID, Status: store.StatusOK, Text: Lines(call.Text, sameJobResult)}})
		}
	}
	if question != nil {
		id := fmt.Sprintf("%squestion:%d", asidePrefix, len(r.journal.Events()))
		results = append(results, store.Event{Result: &store.Result{CallID: id, Status: store.StatusPending, Question: question}})
	}
	return r.journal.Append(results...)
}

// interim sends the person what the lead said, if jobs keep the task open, and reports whether they do.
func (r *run) interim(text string) (bool, error) {
	if !r.hasOpenJobs() {
		return false, nil
	}
	post, err := r.wordsPost(store.NoticeInterim, interimNotice, text)
	if err != nil {
		return true, err
	}
	return true, r.journal.Append(post...)
}

// addTallies adds to a task's end how its quotes fared, and what its jobs have parked. Only the latest word on each counts.
func addTallies(end *store.End, events []store.Event) {
	jobs, files := map[int]bool{}, map[string]bool{}
	var unreported store.Tally
	for _, event := range slices.Backward(events) {
		result := event.Result
		if result == nil || result.Tally == nil || files[result.Tally.File] || result.Order != nil && jobs[result.Order.Job] {
			continue
		}
		if result.Order != nil {
			jobs[result.Order.Job] = true
		}
		if parked := result.Parked; parked != nil {
			end.Parked = &store.Parked{Count: parked.Count + cmp.Or(end.Parked, &store.Parked{}).Count, Cause: parked.Cause}
		}
		if tally := *result.Tally; tally.File == "" {
			unreported.Quotes, unreported.Found = unreported.Quotes+tally.Quotes, unreported.Found+tally.Found
		} else if files[tally.File] = true; tally.Quotes > 0 {
			end.Tallies = slices.Insert(end.Tallies, 0, tally)
		}
	}
	if len(end.Tallies) == 0 && unreported.Quotes > 0 {
		end.Tallies = []store.Tally{unreported}
	}
}

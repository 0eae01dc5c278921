package agent

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strings"
	"time"

	"deckhand/agent/history"
	"deckhand/agent/jobs"
	"deckhand/store"
)

// What earlier tasks leave in the model's view has a budget of its own, in tokens, whatever the window. It is applied
// only as a task begins, so that the task's requests only append, and it frees much at once, so that the next tasks' do too.

// budget is what the latest work may keep, and what all before that may.
type budget struct{ latest, older int }

var (
	whileCached = budget{latest: 40_000, older: 9_000}
	// After a pause the provider's cache has lapsed, so a change to the history costs nothing.
	afterPause = budget{latest: 12_000, older: 5_000}
)

const (
	cacheLife = 5 * time.Minute
	// maxOldWords bounds what is left of the older tasks without their steps. Past it they are summarised, but for the last keptWords.
	maxOldWords, keptWords, oldSummaryTokens = 6_000, 2_000, 1_500
	// maxOldMessage is what one of their messages may then keep, and smallResult what is not worth a line in its place.
	maxOldMessage, smallResult = 2_500, 100
	// maxAfterwords is how many tasks with no calls, such as "thanks", may follow the latest work and leave it the latest.
	maxAfterwords = 2
)

// age brings what earlier tasks have left within its budget: first their steps go, and only then their words.
func (w *contextWindow) age(ctx context.Context) error {
	if w.log.first == 1 || history.Steps(w.log.task()) > 0 {
		return nil
	}
	limit := whileCached
	if time.Since(w.log.Events()[w.log.first-2].At) > cacheLife {
		limit = afterPause
	}
	through := endOfOlder(w.viewOf(0, w.log.first-1))
	older := func() []store.Event { return w.viewOf(0, through) }
	if err := w.shrinkUntil(func() bool { return w.weigh(older()) <= limit.older },
		func() ([]store.Event, error) {
			limit.older = maxOldWords
			return w.fold(w.viewOf(history.Folded(history.Replaced(w.log.Events())), through))
		},
		func() ([]store.Event, error) { return w.clipMessages(older(), maxOldMessage) },
		func() ([]store.Event, error) { return w.summaryOfOlder(ctx, older()) },
	); err != nil {
		return err
	}
	latest := func() []store.Event { return w.viewOf(through, w.log.first-1) }
	return w.shrinkUntil(func() bool { return w.weigh(latest()) <= limit.latest },
		func() ([]store.Event, error) { return w.dropResults(latest(), w.weigh(latest())-afterPause.latest*2/3) },
		func() ([]store.Event, error) { // what is left is mostly its own code
			if w.weigh(latest()) <= whileCached.latest/2 {
				return nil, nil
			}
			return w.fold(w.viewOf(history.Folded(history.Replaced(w.log.Events())), w.log.first-1))
		},
	)
}

// viewOf returns what the model is shown of the events after one Seq, up to and with another.
func (w *contextWindow) viewOf(after, through uint64) []store.Event {
	return history.Between(history.Replaced(w.log.Events()), after, through)
}

// endOfOlder returns the Seq after which the latest work begins, in a view of the finished tasks.
func endOfOlder(view []store.Event) uint64 {
	tasks := history.Tasks(view)
	if len(tasks) == 0 {
		return 0
	}
	latest := tasks[len(tasks)-1]
	for _, task := range tasks[max(0, len(tasks)-1-maxAfterwords):] {
		if slices.ContainsFunc(task, func(e store.Event) bool { return e.Reply != nil && len(e.Reply.Calls) > 0 }) {
			latest = task
		}
	}
	return latest[0].Seq - 1
}

// weigh leaves out the notices that are in force, such as the memory, which no shrinking would remove.
func (w *contextWindow) weigh(view []store.Event) int {
	tokens := history.TurnsTokens(history.TurnsOf(view, w.noPath))
	for _, notice := range w.kind.Notices {
		tokens -= history.TokensIn(history.LastNotice(view, notice.Kind))
	}
	if len(view) > 0 && view[0].Replacement != nil && view[0].Replacement.Summary { // which carries such notices beside its notes
		tokens -= max(0, history.TokensIn(view[0].Replacement.Text)-oldSummaryTokens)
	}
	return tokens
}

func (*contextWindow) noPath(store.File) string { return "" }

// searchable is all that the model and its sub-agents were shown in a part of the view, with the results that have since been cut to a line.
func (w *contextWindow) searchable(after, through uint64) string {
	log := w.log.Events()
	tasks := history.Between(history.Unabridged(log), after, through)
	entries := history.Transcript(history.TurnsOf(tasks, w.noPath))
	tasks = slices.DeleteFunc(tasks, func(e store.Event) bool { return e.Result != nil && e.Result.CallID == "" }) // the orders of a task that was retried
	ordered, _ := w.jobs.Jobs(log, jobs.IDs(tasks)...)                                                             // what cannot be read is left out
	for _, job := range ordered {
		for _, node := range job.Nodes {
			for _, name := range node.Logs() {
				steps, _ := w.jobs.Log(name)
				if len(steps) == 0 || steps[len(steps)-1].At.Before(tasks[0].At) { // which an earlier file has
					continue
				}
				entries = append(entries, fmt.Sprintf(subAgentHeading, job.ID, job.Agent, node.ID))
				entries = append(entries, history.Transcript(history.TurnsOf(history.Unabridged(steps), w.noPath))...)
			}
		}
	}
	return strings.Join(entries, "\n\n") + "\n"
}

// keepSteps saves some tasks where the model can search them.
func (w *contextWindow) keepSteps(tasks []store.Event) (store.File, error) {
	text := w.searchable(tasks[0].Seq-1, tasks[len(tasks)-1].Seq)
	file, err := w.files.Keep(path.Join(ArchiveDir, w.stepsName()), strings.NewReader(text), int64(len(text)))
	file.Replaces = true
	return file, err
}

// stepsName differs from that of an earlier conversation whose folder this one has inherited.
func (w *contextWindow) stepsName() string {
	return fmt.Sprintf("steps-%.3s%d.txt", w.files.Conversation, len(w.log.Events()))
}

func (w *contextWindow) fold(tasks []store.Event) ([]store.Event, error) {
	if len(tasks) == 0 {
		return nil, nil
	}
	file, err := w.keepSteps(tasks)
	return []store.Event{history.Fold(tasks, file)}, err
}

// dropResults frees so many tokens by putting a line in place of the oldest results. The calls stay, since a follow-up often reuses their code.
func (w *contextWindow) dropResults(tasks []store.Event, tokens int) (swaps []store.Event, err error) {
	for _, call := range history.ToolCalls(tasks) {
		if outcome := call.Outcome(); tokens > 0 && outcome != nil && outcome.Result != nil {
			if size := history.ResultTokens(outcome.Result); size > smallResult {
				swaps, tokens = append(swaps, history.Replace(outcome.Seq, history.ChartsLine([]store.Event{*outcome}))), tokens-size
			}
		}
	}
	if len(swaps) == 0 {
		return nil, nil
	}
	file, err := w.keepSteps(tasks)
	for _, swap := range swaps {
		swap.Replacement.Text, swap.Replacement.Outdated = history.Lines(fmt.Sprintf(agedResult, file.Name), swap.Replacement.Text), true
	}
	swaps[0].Replacement.Saved = []store.File{file}
	return swaps, err
}

func (w *contextWindow) summaryOfOlder(ctx context.Context, older []store.Event) ([]store.Event, error) {
	count, kept := older[len(older)-1].Seq, 0
	for _, task := range slices.Backward(history.Tasks(older)) {
		if kept += history.TurnsTokens(history.TurnsOf(task, w.noPath)); kept > keptWords {
			count = task[len(task)-1].Seq
			break
		}
	}
	return w.summary(ctx, int(count), w.room(ctx), oldSummaryTokens)
}

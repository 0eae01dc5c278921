package agent

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"deckhand/store"
)

// So many times in a step is the history made shorter at the server's word, and so many results suspected one by one.
const maxOverflows, maxSuspects = 4, 4

// think makes one model call and logs the reply, so that its tool calls are on
// disk before any of them runs.
func (r *run) think(ctx context.Context, last bool) (*store.Reply, error) {
	preface := slices.Concat(outdated(r.journal.Events(), outdatedBatch), recital(r.journal.Events()), warning(r.events()))
	if last {
		preface = append(preface, notice(store.NoticeLastStep, r.lastCall()))
	}
	if err := r.journal.Append(preface...); err != nil {
		return nil, err
	}
	if _, err := r.fit(ctx); err != nil {
		return nil, err
	}
	noTools := last && !r.isWorker
	for overflows := 0; ; {
		reply, err := r.complete(ctx, noTools)
		failure, failed := errors.AsType[*ModelError](err)
		switch {
		case !failed:
			return reply, err
		case errors.Is(err, ErrNoImages) && len(withoutImages(r.journal.Events())) > 0:
			if err := r.journal.Append(withoutImages(r.journal.Events())...); err != nil {
				return nil, err
			}
		case failure.Outcome == store.ContextFull && overflows < maxOverflows:
			overflows++
			r.learn(ctx, r.request(noTools), failure)
			if changed, fitErr := r.fit(ctx); !changed {
				return nil, cmp.Or(fitErr, err)
			}
		case aboutContent(failure.Outcome):
			return r.withhold(ctx, noTools, err)
		default:
			return nil, err
		}
	}
}

// complete calls the model as if the swaps were in the log, and logs them with its reply if there is one.
func (r *run) complete(ctx context.Context, noTools bool, swaps ...store.Event) (*store.Reply, error) {
	request := r.request(noTools, swaps...)
	reply, err := r.Model.Complete(ctx, request)
	if err != nil {
		return nil, err
	}
	reply.Estimate = request.tokens()
	return reply, r.journal.Append(append(swaps, store.Event{Reply: reply})...)
}

// aboutContent reports whether the same endpoint might take another request.
func aboutContent(outcome store.Outcome) bool {
	return outcome == store.ContextFull || outcome == store.ModelFiltered || outcome == store.ModelRefused
}

// withhold looks for the least that must be left out for a refused request to
// pass. Nothing is left out unless that helps, and so no history can fail for good.
func (r *run) withhold(ctx context.Context, noTools bool, refusal error) (*store.Reply, error) {
	events := r.journal.Events()
	_, unread := lastStep(events)
	if steps(events) == 0 {
		unread = events
	}
	var results, messages []store.Event
	for _, event := range unread {
		switch {
		case int(event.Seq) <= summarised(events):
		case event.Result != nil && event.Result.Status != store.StatusPending:
			results = append(results, withheld(swapOne(event.Seq, withheldResult)))
		case event.Message != nil && event.Seq < r.First: // its task has ended in a refusal already
			messages = append(messages, swapOne(event.Seq, noticePrefix+withheldMessage))
		}
	}
	var attempts []func() ([]store.Event, error)
	try := func(swaps ...store.Event) {
		attempts = append(attempts, func() ([]store.Event, error) { return swaps, nil })
	}
	if len(results) > 1 && len(results) <= maxSuspects {
		for _, result := range results {
			try(result)
		}
	}
	try(messages...)
	if len(results) > 0 {
		try(slices.Concat(messages, results)...)
	}
	if room := r.room(ctx); steps(events) > 0 {
		attempts = append(attempts, func() ([]store.Event, error) { return r.summary(ctx, len(events), room) })
		text := Lines(fmt.Sprintf(withheldHistory, len(events)), r.pinned(len(events), room))
		try(withheld(store.Event{Replacement: &store.Replacement{From: 1, To: uint64(len(events)), Summary: true, Text: text}}))
	}

	for _, attempt := range attempts {
		swaps, err := attempt()
		if err != nil {
			return nil, err
		} else if len(swaps) == 0 {
			continue
		}
		reply, err := r.complete(ctx, noTools, swaps...)
		if failure, ok := errors.AsType[*ModelError](err); !ok || !aboutContent(failure.Outcome) {
			return reply, err
		}
	}
	return nil, refusal
}

func swapOne(seq uint64, text string) store.Event {
	return store.Event{Replacement: &store.Replacement{From: seq, To: seq, Text: text}}
}

func withheld(swap store.Event) store.Event {
	swap.Replacement.Withheld = true
	return swap
}

func anyWithheld(events []store.Event) bool {
	return slices.ContainsFunc(events, func(e store.Event) bool { return e.Replacement != nil && e.Replacement.Withheld })
}

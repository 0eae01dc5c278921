package agent

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"deckhand/store"
)

// maxOverflows is how often in a step the history is made shorter at the server's word.
const maxOverflows = 4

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
	if r.isLead() {
		request.Drafted = func(text string) { r.Journal.Drafted(beforeAnyCall(text)) }
	}
	reply, err := r.callModel(ctx, request)
	if err != nil {
		return nil, err
	}
	reply.Estimate = request.tokens()
	var words []store.Event
	if r.isLead() && !noTools {
		if words, err = r.wordsNotice(reply); err != nil {
			return nil, err
		}
	}
	return reply, r.journal.Append(slices.Concat(swaps, []store.Event{{Reply: reply}}, words)...)
}

// callModel counts what a call that failed had used. A reply's own tokens are counted when it is logged.
func (r *run) callModel(ctx context.Context, request Request) (*store.Reply, error) {
	reply, err := r.Model.Complete(ctx, request)
	if failure, failed := errors.AsType[*ModelError](err); failed {
		if err := r.count(failure.Used); err != nil {
			return nil, err
		}
	}
	return reply, err
}

// callAside is for a call whose reply will not be logged, and so must be counted now.
func (r *run) callAside(ctx context.Context, request Request) (*store.Reply, error) {
	reply, err := r.callModel(ctx, request)
	if err != nil {
		return nil, err
	}
	return reply, r.count(reply.Usage)
}

func (r *run) count(used store.Usage) error {
	if used == (store.Usage{}) {
		return nil
	}
	return r.Store.Update(func(tx *store.Tx) error { return tx.Spending().Charge(r.Conversation, used) })
}

func swapOne(seq uint64, text string) store.Event {
	return store.Event{Replacement: &store.Replacement{From: seq, To: seq, Text: text}}
}

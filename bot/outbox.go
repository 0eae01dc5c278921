package bot

import (
	"context"
	"errors"
	"log/slog"
	"slices"
	"sync"
	"time"

	"deckhand/bot/chat"
	"deckhand/store"
)

// outbox delivers what the store holds for each thread. An entry leaves only after the platform
// has taken it or it has been given up, so delivery is at least once.
//
// outbox_order.go says which entry goes next, outbox_try.go makes one try at it, and outbox_record.go stores what is left to do.
type outbox struct {
	life        context.Context
	store       *store.Store
	connections map[string]*connection
	// drawCard draws the card of a task that has ended or waits.
	drawCard func(store.Task) (chat.Card, error)
	// draftEnded is told of each thread in which a draft was finished or removed.
	draftEnded func(store.Thread)

	lanes   lanes[store.Thread]
	sending underWay[store.Thread, *sending]
	// inherited holds the Seq of each entry that an earlier process may have posted, and not recorded.
	inherited sync.Map
}

func (o *outbox) inherit(left []store.Outgoing) {
	for _, out := range left {
		o.inherited.Store(out.Seq, true)
	}
}

// send has a thread's queue looked at. One for a platform that is not running now stays in the store.
func (o *outbox) send(thread store.Thread) {
	if o.connections[thread.Platform] != nil {
		o.lanes.kick(o.life, thread, o.dispatch)
	}
}

// wait returns when a thread's queue is empty.
func (o *outbox) wait(ctx context.Context, thread store.Thread) error {
	return o.lanes.wait(ctx, thread)
}

// drain returns when every queue that has entries now is empty.
func (o *outbox) drain(ctx context.Context) {
	for _, thread := range o.lanes.busy() {
		_ = o.wait(ctx, thread)
	}
}

// close waits for the tries under way, which end within [sendGrace] of the outbox's life.
func (o *outbox) close() {
	o.lanes.close()
	o.sending.wait()
}

// dispatch starts a try at the entry whose turn it is, or else waits for something to change.
func (o *outbox) dispatch(thread store.Thread, wake <-chan struct{}) (more bool, err error) {
	running := o.sending.of(thread)
	queue, err := store.Read(o.store, func(tx *store.Tx) ([]store.Outgoing, error) { return tx.Outbox().To(thread) })
	if err != nil || len(queue)+len(running) == 0 {
		return false, err
	}
	for seq, try := range running {
		if !slices.ContainsFunc(queue, func(out store.Outgoing) bool { return out.Seq == seq }) {
			try.cancel() // its person has been erased
		}
	}
	next, wait := nextToSend(queue, running, o.connections[thread.Platform].platform.Traits())
	if next == nil {
		return sleep(o.life, wait, wake), nil
	}
	// A call that is cut short at shutdown would be made again at the next start, so it is given a while.
	calls, cancel := context.WithCancel(context.WithoutCancel(aboutPost(o.life, *next)))
	try := &sending{cancel: cancel}
	o.sending.start(thread, next.Seq, try, func() {
		defer cancel()
		defer context.AfterFunc(o.life, func() { time.AfterFunc(sendGrace, cancel) })()
		o.deliver(calls, *next, try)
	}, func() { o.send(thread) })
	return true, nil
}

// deliver makes one try at an entry, and records it.
func (o *outbox) deliver(ctx context.Context, out store.Outgoing, try *sending) {
	s := o.sender(o.life, out.Thread)
	if s.giveUp = ctx.Done(); isEdit(out, s.over.platform.Traits()) {
		s.rank = rankCard
	} else if out.Markdown == "" && !isPassed(out) {
		go try.watch(ctx, s.errand, func() { o.send(out.Thread) })
	}
	if _, inherited := o.inherited.LoadAndDelete(out.Seq); inherited {
		out.Unsure = true
	}
	result := s.try(ctx, out)
	if errors.Is(result.failure, chat.ErrGaveUp) {
		return
	}
	if out.Draft != "" {
		o.draftEnded(out.Thread)
	}
	if chat.IsRefusal(result.failure) {
		slog.ErrorContext(ctx, "delivery was refused for good", "error", result.failure)
	} else if result.givenUp {
		slog.ErrorContext(ctx, "delivery keeps failing while other posts get through, and is given up", "error", result.failure)
	} else if result.failure != nil {
		slog.WarnContext(ctx, "cannot deliver, and will try again", "error", result.failure)
	}
	// To return with the try unrecorded would be to post it again and again.
	for {
		err := o.store.Update(result.record)
		if err == nil {
			return
		}
		slog.ErrorContext(ctx, "cannot record a delivery", "error", err)
		if !sleep(o.life, pauseAfterError, nil) {
			return
		}
	}
}

// sender returns one whose waits for a turn end with ctx.
func (o *outbox) sender(ctx context.Context, to store.Thread) sender {
	return sender{errand{over: o.connections[to.Platform], to: to, rank: rankAnswer, life: ctx}, o.drawCard}
}

package progress

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"strings"
	"sync/atomic"
	"time"

	"deckhand/bot/chat"
	"deckhand/bot/outbox"
	"deckhand/internal/async"
	"deckhand/internal/bug"
	"deckhand/store"
)

// draftAfter is how long a reply must have been coming before it is shown unfinished.
// That way a quick answer is one post, and the few words before a tool call are never shown.
const draftAfter = time.Second

// draft shows one reply while the model writes it, as best it can.
type draft struct {
	view     *View
	streamer chat.Streamer
	replyTo  string
	// card, if set, closes when the task's card is posted, which belongs above the draft.
	card <-chan struct{}

	text atomic.Pointer[string]

	changed, quit, done chan struct{}
	cancel              context.CancelFunc
}

// Draft shows a reply as far as it is written, where the platform can. It does not wait.
// replyTo is called for the first words, and returns the id of the message that they answer.
func (v *View) Draft(text string, replyTo func() string) {
	streamer, streams := v.platform.(chat.Streamer)
	if text = strings.TrimLeft(text, "\r\n"); !streams || v.Task().IsQuiet() || v.draft == nil && strings.TrimSpace(text) == "" {
		return
	}
	if v.draft == nil {
		// Only EndDraft cancels a call to the platform: one that is cut short loses its message's id, and that message would stay unfinished.
		ctx, cancel := context.WithCancel(context.WithoutCancel(v.ctx))
		d := &draft{
			view: v, streamer: streamer, replyTo: replyTo(), cancel: cancel,
			changed: make(chan struct{}, 1), quit: make(chan struct{}), done: make(chan struct{}),
		}
		if HasSteps(v.events[min(len(v.events), int(v.Task().First)-1):]) {
			d.card = v.posted
		}
		v.draft = d
		go bug.Log(ctx, "a draft", func() { d.run(ctx) })
	}
	v.draft.text.Store(&text)
	async.Signal(v.draft.changed)
}

// EndDraft stops updating the draft. The id of what was shown, if anything was, stays in the task.
func (v *View) EndDraft() {
	if d := v.draft; d != nil {
		close(d.quit)
		defer time.AfterFunc(cardPatience, d.cancel).Stop()
		<-d.done
		d.cancel()
		v.draft = nil
	}
}

// DropDraft is EndDraft for words that turned out to be no answer. It returns the id of what was shown,
// if anything was, for the caller to remove from the chat and from the stored task in one transaction.
func (v *View) DropDraft() (id string) {
	v.EndDraft()
	v.mu.Lock()
	defer v.mu.Unlock()
	id, v.task.Draft = v.task.Draft, ""
	return id
}

func (d *draft) run(ctx context.Context) {
	defer close(d.done)
	if d.card != nil {
		select {
		case <-d.card:
		case <-d.quit:
		}
	}
	thread := d.view.Task().Thread
	call := d.view.reporter.Outbox.Call(d.view.reporter.Life, thread, outbox.PriorityProgress)
	call.GiveUp = d.quit
	for pause := draftAfter; d.await(pause); pause = d.view.platform.Traits().DraftInterval {
		if strings.TrimSpace(*d.text.Load()) == "" { // the words have turned out to lead up to a call
			continue
		}
		switch err := call.Do(d.streamer.DraftCall(thread, d.view.Task().Draft), func() error { return d.show(ctx) }); {
		case chat.IsThrottled(err):
			async.Signal(d.changed)
		case errors.Is(err, chat.ErrGaveUp):
			return
		case err != nil: // another try might post a second one
			slog.WarnContext(ctx, "cannot show a reply as it is written", "platform", thread.Platform, "error", err)
			return
		}
	}
}

// show brings the draft up to date, and keeps on disk an id by which it can be found after a crash.
func (d *draft) show(ctx context.Context) error {
	text := *d.text.Load()
	if strings.TrimSpace(text) == "" {
		return nil
	}
	task := d.view.Task()
	record := func(id string) { d.view.record(func(task *store.Task) { task.Draft = id }) }
	var placeholder string
	if finder, finds := d.streamer.(chat.DraftFinder); finds && task.Draft == "" {
		placeholder = finder.PlaceholderID()
		record(placeholder)
	}
	id, err := d.streamer.Draft(ctx, task.Seat, d.replyTo, task.Draft, text)
	if id == "" && chat.IsUncertain(err) {
		id = placeholder
	}
	if id = cmp.Or(id, task.Draft); id != task.Draft || placeholder != "" {
		record(id)
	}
	return err
}

// await reports whether there is more to show, after a pause.
func (d *draft) await(pause time.Duration) bool {
	async.Sleep(context.Background(), pause, d.quit)
	select {
	case <-d.changed:
	case <-d.quit:
	}
	return !async.IsClosed(d.quit)
}

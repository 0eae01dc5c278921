package bot

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"strings"
	"sync"
	"time"

	"deckhand/bot/chat"
	"deckhand/store"
)

// draftAfter is how long a reply must have been coming before it is shown unfinished.
// A quick answer is then one post, and so are the few words before a tool call none.
const draftAfter = time.Second

// draft shows one reply while the model writes it, as best it can.
type draft struct {
	bot      *Bot
	streamer chat.Streamer
	task     store.Task
	replyTo  string
	// card, if set, closes when the task's card is posted, which belongs above the draft.
	card <-chan struct{}

	mu   sync.Mutex
	text string

	changed, quit, done chan struct{}
	cancel              context.CancelFunc
	// id may be read once done is closed.
	id string
}

// Drafted implements [agent.Journal].
func (j *journal) Drafted(text string) {
	streamer, streams := j.platform.(chat.Streamer)
	if text = strings.TrimLeft(text, "\r\n"); !streams || j.draft == nil && strings.TrimSpace(text) == "" {
		return
	}
	if j.draft == nil {
		j.draft = j.startDraft(streamer)
	}
	j.draft.mu.Lock()
	j.draft.text = text
	j.draft.mu.Unlock()
	nudge(j.draft.changed)
}

func (j *journal) startDraft(streamer chat.Streamer) *draft {
	// Only settleDraft ends a call, since a message whose id is lost would stay unfinished.
	ctx, cancel := context.WithCancel(about(context.WithoutCancel(j.bot.life), j.task))
	d := &draft{
		bot: j.bot, streamer: streamer, task: j.task, id: j.task.Draft, cancel: cancel,
		changed: make(chan struct{}, 1), quit: make(chan struct{}), done: make(chan struct{}),
	}
	d.replyTo, _ = store.Read(j.bot.store, j.lastMessage)
	if hasSteps(j.events[min(len(j.events), int(j.task.First)-1):]) {
		d.card = j.progress.posted
	}
	go bestEffort(ctx, "a draft", func() { d.run(ctx) })
	return d
}

func (d *draft) latest() string {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.text
}

// settleDraft ends the drafting, and leaves in the task the id of what was shown, if anything was.
func (j *journal) settleDraft() {
	if d := j.draft; d != nil {
		close(d.quit)
		defer time.AfterFunc(cardPatience, d.cancel).Stop()
		<-d.done
		d.cancel()
		j.draft, j.task.Draft = nil, d.id
	}
}

func (d *draft) run(ctx context.Context) {
	defer close(d.done)
	if d.card != nil {
		select {
		case <-d.card:
		case <-d.quit:
		}
	}
	thread := d.task.Thread
	e := errand{over: d.bot.connections[thread.Platform], to: thread, rank: rankProgress, life: d.bot.life, giveUp: d.quit}
	for pause := draftAfter; d.await(pause); pause = d.bot.platforms[thread.Platform].Traits().DraftInterval {
		if strings.TrimSpace(d.latest()) == "" { // the words have turned out to lead up to a call
			continue
		}
		switch err := e.do(d.streamer.DraftCall(thread, d.id), func() error { return d.show(ctx) }); {
		case chat.IsThrottled(err):
			nudge(d.changed)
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
	text := d.latest()
	if strings.TrimSpace(text) == "" {
		return nil
	}
	record := func(id string) { d.bot.changeTask(d.task.Conversation, func(task *store.Task) { task.Draft = id }) }
	var lost string
	if sweeper, sweeps := d.streamer.(chat.DraftFinder); sweeps && d.id == "" {
		lost = sweeper.PlaceholderID()
		record(lost)
	}
	id, err := d.streamer.Draft(ctx, d.task.Seat, d.replyTo, d.id, text)
	if id == "" && chat.IsUncertain(err) {
		id = lost
	}
	if id = cmp.Or(id, d.id); id != d.id || lost != "" {
		d.id = id
		record(id)
	}
	return err
}

// await reports whether there is more to show, after a pause.
func (d *draft) await(pause time.Duration) bool {
	select {
	case <-time.After(pause):
	case <-d.quit:
	}
	select {
	case <-d.changed:
	case <-d.quit:
	}
	return !isClosed(d.quit)
}

package bot

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"strings"
	"sync"
	"time"

	"deckhand/store"
)

// draftAfter is how long a reply must have been coming before it is shown unfinished.
// A quick answer is then one post, and so are the few words before a tool call none.
const draftAfter = time.Second

// draft shows one reply while the model writes it, as best it can.
type draft struct {
	mu   sync.Mutex
	text string

	changed, quit, done chan struct{}
	cancel              context.CancelFunc
	// id may be read once done is closed.
	id string
}

// Drafted implements [agent.Journal].
func (j *journal) Drafted(text string) {
	streamer, streams := j.platform.(Streamer)
	if text = strings.TrimLeft(text, "\r\n"); !streams || j.draft == nil && strings.TrimSpace(text) == "" {
		return
	}
	if j.draft == nil {
		j.draft = &draft{id: j.task.Draft, changed: make(chan struct{}, 1), quit: make(chan struct{}), done: make(chan struct{})}
		var ctx context.Context
		// Only settleDraft ends a call, since a message whose id is lost would stay unfinished.
		ctx, j.draft.cancel = context.WithCancel(context.WithoutCancel(j.bot.life))
		go j.draft.run(ctx, j.bot, streamer, j.task, j.progress, hasSteps(j.events[min(len(j.events), int(j.task.First)-1):]))
	}
	j.draft.mu.Lock()
	j.draft.text = text
	j.draft.mu.Unlock()
	j.draft.touch()
}

func (d *draft) touch() {
	select {
	case d.changed <- struct{}{}:
	default:
	}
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

func (d *draft) run(ctx context.Context, b *Bot, streamer Streamer, task store.Task, progress *progress, afterCard bool) {
	defer close(d.done)
	if afterCard {
		select {
		case <-progress.posted:
		case <-d.quit:
		}
	}
	e := errand{bot: b, to: task.Thread, rank: rankProgress, life: b.life, giveUp: d.quit}
	for pause := draftAfter; d.await(pause); pause = b.platforms[task.Thread.Platform].Traits().DraftInterval {
		if strings.TrimSpace(d.latest()) == "" { // the words have turned out to lead up to a call
			continue
		}
		err := e.do(streamer.DraftCall(task.Thread, d.id), func() error { return d.show(ctx, b, streamer, task) })
		if isThrottled(err) {
			d.touch()
		}
		if err != nil && !isThrottled(err) { // another try might post a second one
			if !errors.Is(err, errGaveWay) {
				slog.WarnContext(about(ctx, task), "cannot show a reply as it is written", "platform", task.Thread.Platform, "error", err)
			}
			return
		}
	}
}

// show brings the draft up to date, and keeps on disk an id by which it can be found after a crash.
func (d *draft) show(ctx context.Context, b *Bot, streamer Streamer, task store.Task) error {
	text := d.latest()
	if strings.TrimSpace(text) == "" {
		return nil
	}
	record := func(id string) { b.changeTask(task.Conversation, func(task *store.Task) { task.Draft = id }) }
	var lost string
	if sweeper, sweeps := streamer.(Sweeper); sweeps && d.id == "" {
		lost = sweeper.Lost()
		record(lost)
	}
	id, err := streamer.Draft(ctx, task.Seat, d.id, text)
	if id == "" && isUncertain(err) {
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
	select {
	case <-d.quit:
		return false
	default:
		return true
	}
}

// Package bot is the chat-neutral core. It takes messages from platforms, has
// the agent work on them, and sees that each ends in an answer or a plain reason.
//
// To write an adapter, read platform.go and inbox.go. To follow a message, read:
//
//   - receive.go, which commits it to the inbox of its seat: a person in a thread.
//   - worker.go, whose goroutine for that seat opens a task and runs the agent.
//     A command that need not wait goes to the seat's clerk in commands.go instead.
//   - journal.go, which commits each event of the task with what is to be posted about it.
//   - outbox.go, which delivers those posts. progress.go and draft.go show the work meanwhile, as best they can.
//   - errand.go and gate.go, through which every call to a platform waits its turn.
//
// Each other file is one command or one feature.
package bot

import (
	"context"
	"errors"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"deckhand/agent"
	"deckhand/bot/chat"
	"deckhand/store"
)

// sendGrace is how long a post that is under way at shutdown may go on. Cut
// short, it would be sent again at the next start.
const sendGrace = 5 * time.Second

// Config sets up a [Bot].
type Config struct {
	// Agent also brings the store and the sandboxes.
	Agent     *agent.Agent
	Platforms []chat.Platform
	Access    Access
	// ModelName is for the status command.
	ModelName string
	// Currency is the sign before a cost.
	Currency string
	// PageLink, if set, returns the address of a task's page, which is good for a while from a time.
	PageLink func(task store.Task, from time.Time) string
	// Transcriber is nil where voice notes cannot be heard.
	Transcriber Transcriber
	// Meter may be nil.
	Meter Meter
	// Previews is nil where nothing can be published.
	Previews Previews
	// MaxUpload bounds each file that a person sends, in bytes.
	MaxUpload int64
	// Retention is how long an idle conversation is kept. Zero keeps all.
	Retention time.Duration
	// AnswerPatience is how long a question may stay open before it gives way to a scheduled task.
	AnswerPatience time.Duration
	// Abandon drops the work that an earlier process left, where nobody is still waiting for it.
	Abandon bool
}

// Meter hears of each task's end, once that is on disk.
type Meter interface {
	TaskEnded(outcome store.Outcome, took time.Duration)
}

// Bot is an [chat.Inbox]. The store holds all its queues, and a goroutine runs for
// one only while there is something in it.
type Bot struct {
	config    Config
	store     *store.Store
	platforms map[string]chat.Platform
	health    health
	// connections has one for each platform.
	connections map[string]*connection
	outbox      *outbox

	adminCode string
	// erasing holds the people who are being erased, for whom no task may run.
	erasing sync.Map
	// timerReset wakes the timer of the schedules.
	timerReset chan struct{}

	started time.Time
	life    context.Context
	end     context.CancelFunc
	// finishing is set once no more tasks are to begin.
	finishing atomic.Bool
	upkeep    sync.WaitGroup
	// workers run tasks, and clerks start the commands that need not wait for a task.
	// gatherers wait for the rest of an album.
	workers, clerks, gatherers lanes[store.Seat]
	setbacks                   setbacks
	// commands holds the name of each that a clerk has started.
	commands underWay[store.Seat, string]
	// presenters keep a platform's own status up to date, and greeters acknowledge a message each.
	presenters lanes[store.Thread]
	greeters   lanes[string]
}

// Start takes up whatever an earlier process left unfinished.
func Start(config Config) (*Bot, error) {
	b := &Bot{config: config, store: config.Agent.Store, platforms: map[string]chat.Platform{}, started: time.Now(), adminCode: newAdminCode()}
	b.connections = map[string]*connection{}
	for _, platform := range config.Platforms {
		name := platform.Traits().Name
		b.platforms[name], b.connections[name] = platform, connect(platform, b.store)
	}
	b.timerReset = make(chan struct{}, 1)
	b.life, b.end = context.WithCancel(context.Background())

	var left backlog
	if err := b.store.View(left.read); err != nil {
		return nil, err
	}
	b.outbox = &outbox{life: b.life, store: b.store, connections: b.connections, drawCard: b.storedCard, draftEnded: b.present}
	b.outbox.inherit(left.outgoing)
	if config.Abandon {
		if err := b.store.TryUpdate(left.drop); err != nil {
			return nil, err
		}
		left = backlog{}
	}
	if config.Retention > 0 {
		b.upkeep.Go(b.prune)
	}
	for _, seat := range left.seats() {
		b.attend(seat)
	}
	for _, out := range left.outgoing {
		b.outbox.send(out.Thread)
		b.present(out.Thread)
	}
	next := b.callWorkers()
	b.upkeep.Go(func() { b.keepTime(next) })
	return b, nil
}

// Settle waits until all that a seat has sent is dealt with and the replies are
// delivered. It returns how the seat's latest task ended, if there was one, or
// else that the task waits for an answer.
func (b *Bot) Settle(ctx context.Context, seat store.Seat) (outcome store.Outcome, waiting bool, err error) {
	if errors.Join(b.workers.wait(ctx, seat), b.clerks.wait(ctx, seat), b.outbox.wait(ctx, seat.Thread)) != nil {
		return "", false, ctx.Err()
	}
	_, events, err := b.conversation(seat)
	if n := len(events); n > 0 && events[n-1].End != nil {
		outcome = events[n-1].End.Outcome
	}
	return outcome, agent.Pending(events) != nil, err
}

// changeTask records what is shown of a task that is still open, so that after a restart the same messages are used.
func (b *Bot) changeTask(conversation string, change func(*store.Task)) {
	if err := b.store.Update(func(tx *store.Tx) error { return tx.Tasks().Change(conversation, change) }); err != nil {
		slog.Warn("cannot record a task's message", "error", err)
	}
}

// attend has a seat's inbox looked at. Work for a platform that is not running now stays in the store.
func (b *Bot) attend(seat store.Seat) {
	if b.platforms[seat.Thread.Platform] != nil {
		b.workers.kick(b.life, seat, b.workOrGiveUp)
		b.clerks.kick(b.life, seat, b.clerk)
		b.gatherers.kick(b.life, seat, b.gather)
	}
}

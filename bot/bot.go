// Package bot routes each message to its conversation and runs its task, so that it ends in an answer or a plain reason.
// It knows no platform, which implements package chat, and no feature, which gives it an [Extension]. To follow a message, read:
//
//   - package intake, which commits it to the inbox of its seat: a person in a thread. Package access says who may write.
//   - seat.go, whose goroutine for that seat opens a task and runs the agent. Package command answers commands instead.
//   - journal.go, which has package contents fetch its files, and commits each event with what is to be posted about it.
//   - package outbox, which delivers those posts. Package progress shows the work meanwhile, as best it can.
package bot

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"maps"
	"sync"
	"time"

	"deckhand/agent"
	"deckhand/agent/history"
	"deckhand/bot/access"
	"deckhand/bot/chat"
	"deckhand/bot/command"
	"deckhand/bot/contents"
	"deckhand/bot/intake"
	"deckhand/bot/outbox"
	"deckhand/bot/progress"
	"deckhand/internal/say"
	"deckhand/sandbox"
	"deckhand/store"
)

// Config sets up a [Bot].
type Config struct {
	// Agent also brings the store.
	Agent     *agent.Agent
	Sandboxes *sandbox.Manager
	// Platforms are those that run now, and Kinds all on which a person may be named.
	Platforms []chat.Platform
	Kinds     chat.Kinds
	Access    access.Rules
	// Extensions have their commands listed in this order.
	Extensions []Extension
	// Introduction is the Markdown with which help says what the bot can do.
	Introduction say.Phrase
	// ModelName is for the status command.
	ModelName string
	// Currency is the sign before a cost.
	Currency string
	// PageLink, if set, returns the address of a task's page, which is good for a while from a time.
	PageLink func(task store.Task, from time.Time) string
	// Transcriber is nil where voice notes cannot be heard.
	Transcriber contents.Transcriber
	// Meter may be nil.
	Meter Meter
	// MaxUpload bounds each file that a person sends, in bytes.
	MaxUpload int64
	// Retention is how long an idle conversation is kept. Zero keeps all.
	Retention time.Duration
	// Abandon drops the work that an earlier process left, where nobody is still waiting for it.
	Abandon bool
}

// Wording returns the words for a task's card, posts and page, with those that the extensions add.
func (c Config) Wording() progress.Wording {
	wording := progress.Wording{Currency: c.Currency, Outcomes: map[store.Outcome]progress.Explanation{}, SecretEntries: map[string]chat.SecretEntry{}}
	for _, platform := range c.Platforms {
		wording.SecretEntries[platform.Traits().Name] = platform.Traits().SecretEntry
	}
	for _, e := range c.Extensions {
		wording.Progress, wording.Parked = cmp.Or(e.Progress, wording.Progress), cmp.Or(e.Parked, wording.Parked)
		maps.Copy(wording.Outcomes, e.Outcomes)
	}
	return wording
}

// Meter hears of each task's end, once that is on disk.
type Meter interface {
	TaskEnded(outcome store.Outcome, took time.Duration)
}

// Bot starts and stops the parts. The store holds all their queues, and a goroutine runs for one only while there is something in it.
type Bot struct {
	parts
	end        context.CancelFunc
	intake     *intake.Intake
	loops      *seatLoops
	background sync.WaitGroup
}

// parts are what this package's types share. They work until life ends.
type parts struct {
	life       context.Context
	agent      *agent.Agent
	store      *store.Store
	sandboxes  *sandbox.Manager
	platforms  chat.Platforms
	extensions extensions
	outbox     *outbox.Outbox
	progress   *progress.Reporter
	access     *access.Access
	commands   *command.Runner
}

// Start takes up whatever an earlier process left unfinished.
func Start(config Config) (*Bot, error) {
	var left backlog
	if err := config.Agent.Store.View(left.read); err != nil {
		return nil, err
	}
	if config.Abandon {
		if err := errors.Join(config.Agent.Store.TryUpdate(left.drop), intake.DropAwaitedSecrets(config.Agent.Store)); err != nil {
			return nil, err
		}
		left = backlog{}
	}
	b := assemble(config)
	b.outbox.Resume(left.outgoing)
	b.loops.resumeHalts()
	for _, out := range left.outgoing {
		b.progress.UpdateStatus(out.Thread)
	}
	for _, seat := range left.seats() {
		b.wake(seat)
	}
	if config.Retention > 0 {
		b.background.Go(b.loops.retention.keepPruning)
	}
	for _, source := range b.loops.sources {
		b.background.Go(func() { source.Run(b.life) })
	}
	return b, nil
}

// assemble plugs the parts together, and starts none.
func assemble(config Config) *Bot {
	st, platforms, table := config.Agent.Store, chat.Platforms{}, command.NewTable(config.Kinds)
	for _, platform := range config.Platforms {
		platforms[platform.Traits().Name] = platform
	}
	life, end := context.WithCancel(context.Background())
	posts := outbox.New(life, st, platforms)
	b := &Bot{end: end, parts: parts{
		life: life, agent: config.Agent, store: st, sandboxes: config.Sandboxes, platforms: platforms, extensions: config.Extensions, outbox: posts,
		access:   access.New(config.Access, posts, platforms, config.Kinds),
		commands: &command.Runner{Life: life, Store: st, Outbox: posts, Platforms: platforms, Table: table, IsAdmin: config.Access.IsAdmin},
		progress: &progress.Reporter{
			Life: life, Store: st, Outbox: posts, Platforms: platforms, Wording: config.Wording(), PageLink: config.PageLink,
			Views: config.Agent.Views(),
		},
	}}
	posts.DrawCard, posts.DraftEnded, posts.QuestionLeft = b.progress.StoredCard, b.progress.UpdateStatus, b.wake
	b.intake = intake.New(intake.Config{
		Life: life, Queue: &intake.Queue{Store: st, Table: table, Wake: b.wake}, Outbox: posts, Platforms: platforms, Access: b.access, Progress: b.progress,
		OnRating: b.extensions.onRating,
	}, &config.Agent.Secrets)
	b.loops = &seatLoops{parts: b.parts, meter: config.Meter, retention: retention{b.parts, config.Retention}, fetcher: &contents.Fetcher{
		Store: st, Outbox: posts, Platforms: platforms, Commands: table, HeldSecret: b.intake.Handover.HeldSecret, Wording: b.progress.Wording, MaxUpload: config.MaxUpload,
		Brings: b.extensions.brings, Transcriber: config.Transcriber, HasTokens: func(person store.Person) bool { return hasTokens(config.Agent, person) },
	}}
	host := &Host{b.access, b.loops, b.intake}
	for _, e := range config.Extensions {
		if e.OnStart != nil {
			e.OnStart(host)
		}
		if e.Tasks != nil {
			b.loops.sources = append(b.loops.sources, e.Tasks(host))
		}
	}
	builtins{b.loops, b.intake, config.ModelName}.fill(table, config.Introduction)
	return b
}

// Inbox is the [chat.Inbox] for the platforms, and knows their health.
func (b *Bot) Inbox() *intake.Intake { return b.intake }

// AdminCode returns the code that makes its sender the first admin. It is empty once there is one.
func (b *Bot) AdminCode() string {
	code, _ := store.Read(b.store, func(tx *store.Tx) (string, error) { return b.access.AdminCode(tx), nil })
	return code
}

// WaitUntilIdle waits until all that a seat has sent is dealt with and the replies are
// delivered. It returns how the seat's latest task ended, if there was one, or
// else the question that waits for an answer.
func (b *Bot) WaitUntilIdle(ctx context.Context, seat store.Seat) (outcome store.Outcome, open *store.Question, err error) {
	if errors.Join(b.loops.seats.Wait(ctx, seat), b.commands.Wait(ctx, seat), b.outbox.Wait(ctx, seat.Thread)) != nil {
		return "", nil, ctx.Err()
	}
	events, err := store.Read(b.store, func(tx *store.Tx) ([]store.Event, error) {
		conversation, err := tx.Conversations().Current(seat)
		if conversation == nil {
			return nil, err
		}
		return tx.Logs().Recent(conversation)
	})
	if n := len(events); n > 0 && events[n-1].End != nil {
		outcome = events[n-1].End.Outcome
	}
	if asked := history.OpenQuestion(events); asked != nil {
		open = asked.Result.Question
	}
	open = cmp.Or(b.intake.Handover.AwaitedSecret(seat.Person), open)
	return outcome, open, err
}

// wake starts work on whatever is in a seat's inbox. Work for a platform that is not running now stays in the store.
func (b *Bot) wake(seat store.Seat) {
	if b.platforms[seat.Thread.Platform] != nil {
		b.loops.wake(seat)
		b.commands.Wake(seat)
		b.intake.WatchAlbum(seat)
	}
}

// Finish begins no more tasks, and gives those under way some time to end and
// to have their answers delivered. [Bot.Close] suspends the rest.
func (b *Bot) Finish(within time.Duration) {
	ctx, cancel := context.WithTimeout(b.life, within)
	defer cancel()
	b.loops.finishing.Store(true)
	b.suspendTasks() // already, since the process may be killed before it gets to Close
	for _, seat := range b.loops.seats.Busy() {
		_ = b.loops.seats.Wait(ctx, seat)
	}
	b.outbox.Drain(ctx)
	b.store.StopWaiting() // or a listener that waits for room would never return
}

// Close interrupts the work under way, which the next start resumes.
func (b *Bot) Close() {
	b.end()
	b.store.StopWaiting()
	b.intake.Close()
	b.loops.seats.Close()
	b.loops.halting.Close()
	b.suspendTasks()
	b.commands.Close()
	b.progress.Close()
	b.outbox.Close()
	b.background.Wait()
}

// suspendTasks records that the open tasks were not cut by a crash.
func (b *Bot) suspendTasks() {
	if err := b.store.TryUpdate(func(tx *store.Tx) error {
		tasks, err := tx.Tasks().All()
		for _, task := range tasks {
			task.Suspended = true
			err = errors.Join(err, tx.Tasks().Put(task))
		}
		return err
	}); err != nil {
		slog.Warn("cannot record an orderly shutdown, so it will count as a crash", "error", err)
	}
}

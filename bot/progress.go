package bot

import (
	"context"
	"log/slog"
	"reflect"
	"sync"
	"time"

	"deckhand/agent"
	"deckhand/store"
)

const (
	// A typing sign lasts five seconds. A card is refreshed for its clock alone
	// at first as often, then ever more rarely, to spare the platform's limits.
	typingEvery = 4 * time.Second
	slowestTick = time.Minute
	// cardPatience is the longest that an answer waits for a card to get ahead of it.
	cardPatience = 3 * time.Second
)

// progress keeps a running task's card up to date, as best it can: changes
// between two edits merge, and a failed edit is made good by the next.
type progress struct {
	bot      *Bot
	platform Platform
	roster   *agent.Roster
	// resumed is set if the task was cut by a restart.
	resumed  bool
	interval time.Duration
	ctx      context.Context
	cancel   context.CancelFunc
	// posted closes after the first try at posting the card.
	changed, posted, quit, done chan struct{}
	stop                        func() (card string)

	mu     sync.Mutex
	events []store.Event
	queued bool

	// showing guards the rest, and is held while the platform is called.
	showing   sync.Mutex
	task      store.Task
	shown     Card
	failures  int
	notBefore time.Time
}

func (b *Bot) startProgress(task store.Task, conversation *store.Conversation, events []store.Event, resumed bool) *progress {
	p := &progress{
		bot: b, platform: b.platforms[task.Thread.Platform], task: task, events: events, resumed: resumed,
		roster:  &agent.Roster{Store: b.store, Conversation: conversation},
		changed: make(chan struct{}, 1), posted: make(chan struct{}), quit: make(chan struct{}), done: make(chan struct{}),
	}
	p.interval = p.platform.Traits().EditInterval
	p.ctx, p.cancel = context.WithCancel(b.life)
	p.stop = sync.OnceValue(func() string {
		close(p.quit)
		defer time.AfterFunc(cardPatience, p.cancel).Stop()
		<-p.done
		p.cancel()
		return p.task.Card
	})
	go p.run()
	return p
}

func (p *progress) setEvents(events []store.Event) { p.change(func() { p.events = events }) }

func (p *progress) setQueued(queued bool) { p.change(func() { p.queued = queued }) }

func (p *progress) change(apply func()) {
	p.mu.Lock()
	apply()
	p.mu.Unlock()
	if p.interval == 0 {
		p.show(p.ctx)
		return
	}
	select {
	case p.changed <- struct{}{}:
	default:
	}
}

// awaitCard lets the card be posted ahead of a question or a file.
func (p *progress) awaitCard() { sleep(p.ctx, cardPatience, p.posted) }

// pause leaves the card saying that the task waits.
func (p *progress) pause() {
	p.stop()
	ctx, cancel := context.WithTimeout(p.bot.life, cardPatience)
	defer cancel()
	p.show(ctx)
}

func (p *progress) run() {
	defer close(p.done)
	typist, types := p.platform.(Typist)
	var typed time.Time
	for {
		hasCard, pause := p.show(p.ctx)
		tick := min(max(typingEvery, time.Since(p.task.Started)/10), slowestTick)
		if !hasCard && types {
			if tick = typingEvery; time.Since(typed) >= typingEvery {
				typed = time.Now()
				_ = typist.Typing(p.ctx, p.task.Thread) // only a courtesy
			}
		}
		sleep(p.ctx, pause, p.quit)
		select {
		case <-p.changed:
		case <-time.After(tick):
		case <-p.quit:
		}
		select {
		case <-p.quit:
			return
		default:
		}
	}
}

// show brings the card up to date, and says how long to leave it alone.
func (p *progress) show(ctx context.Context) (hasCard bool, pause time.Duration) {
	p.showing.Lock()
	defer p.showing.Unlock()
	p.mu.Lock()
	events, queued := p.events, p.queued
	p.mu.Unlock()
	team, err := teamOf(p.roster, p.task, events)
	if err != nil {
		slog.Warn("cannot read a task's jobs", "error", err)
	}
	card := cardOf(p.task, events, team, queued, time.Now())
	if len(card.Steps) == 0 && !queued && p.task.Card == "" || reflect.DeepEqual(card, p.shown) || time.Now().Before(p.notBefore) {
		return p.task.Card != "", time.Until(p.notBefore)
	}

	id, err := p.platform.Show(ctx, p.task.Thread, p.task.Card, card)
	select {
	case <-p.posted:
	default:
		close(p.posted)
	}
	if err != nil {
		if ctx.Err() == nil {
			slog.Warn("cannot show progress", "platform", p.task.Thread.Platform, "error", err)
		}
		p.failures++
		wait, retry := retryIn(err, p.failures)
		if !retry {
			wait = slowestTick
		}
		p.notBefore = time.Now().Add(wait)
		return p.task.Card != "", wait
	}
	p.shown, p.failures = card, 0
	if id != p.task.Card {
		p.task.Card = id
		p.remember(id)
	}
	return true, p.interval
}

// remember records the card's id, so that after a restart the same one is edited.
func (p *progress) remember(id string) {
	if err := p.bot.store.Update(func(tx *store.Tx) error {
		task, err := tx.Task(p.task.Conversation)
		if task == nil {
			return err
		}
		task.Card = id
		return tx.PutTask(*task)
	}); err != nil {
		slog.Warn("cannot record a progress card", "error", err)
	}
}

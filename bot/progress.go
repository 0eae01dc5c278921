package bot

import (
	"context"
	"errors"
	"log/slog"
	"reflect"
	"sync"
	"time"

	"deckhand/agent"
	"deckhand/bot/chat"
	"deckhand/internal/say"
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
	platform chat.Platform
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
	shown     chat.Card
	failures  int
	notBefore time.Time
	// unsure is set if a card may have been posted whose id never came back.
	unsure bool
	// unreachable is set once the platform has said that nothing gets to the thread.
	unreachable bool
}

func (b *Bot) startProgress(task store.Task, conversation *store.Conversation, events []store.Event, resumed bool) *progress {
	p := &progress{
		bot: b, platform: b.platforms[task.Thread.Platform], task: task, events: events, resumed: resumed,
		roster:  &agent.Roster{Store: b.store, Conversation: conversation},
		changed: make(chan struct{}, 1), posted: make(chan struct{}), quit: make(chan struct{}), done: make(chan struct{}),
	}
	p.interval = p.platform.Traits().EditInterval
	p.unsure = task.Card == "" && uint64(len(events)) >= task.First
	if task.Card != "" {
		close(p.posted)
	}
	// Even at shutdown only stop ends a call, since a card whose id is lost may be posted twice.
	p.ctx, p.cancel = context.WithCancel(about(context.WithoutCancel(b.life), task))
	p.stop = sync.OnceValue(func() string {
		close(p.quit)
		defer time.AfterFunc(cardPatience, p.cancel).Stop()
		<-p.done
		p.cancel()
		return p.task.Card
	})
	go bestEffort(p.ctx, "a progress card", p.run)
	return p
}

func (p *progress) setEvents(events []store.Event) { p.change(func() { p.events = events }) }

func (p *progress) setQueued(queued bool) { p.change(func() { p.queued = queued }) }

func (p *progress) change(apply func()) {
	p.mu.Lock()
	apply()
	p.mu.Unlock()
	if p.interval == 0 {
		bestEffort(p.ctx, "a progress card", func() { p.show(p.ctx, nil) })
		return
	}
	nudge(p.changed)
}

// awaitCard lets the card be posted ahead of a question or a file.
func (p *progress) awaitCard() { sleep(p.bot.life, cardPatience, p.posted) }

// pause leaves the card saying that the task waits.
func (p *progress) pause() {
	if p.stop() == "" || p.interval == 0 {
		ctx, cancel := context.WithTimeout(p.bot.life, cardPatience)
		defer cancel()
		bestEffort(p.ctx, "a progress card", func() { p.show(ctx, ctx.Done()) })
		return
	}
	// No later edit would make good a failed one, so this goes by the outbox.
	if err := p.bot.store.Update(func(tx *store.Tx) error {
		return p.bot.post(tx, store.Outgoing{Thread: p.task.Thread, Finished: &p.task})
	}); err != nil {
		slog.WarnContext(p.ctx, "cannot show that a task waits", "error", err)
	}
}

func (p *progress) run() {
	defer close(p.done)
	typist, types := p.platform.(chat.Typist)
	var typed time.Time
	for {
		hasCard, pause := p.show(p.ctx, p.quit)
		tick := min(max(typingEvery, time.Since(p.task.Started)/10), slowestTick)
		if !hasCard && types {
			if tick = typingEvery; time.Since(typed) >= typingEvery {
				typed = time.Now()
				p.typing(typist)
			}
		}
		sleep(p.ctx, pause, p.quit)
		select {
		case <-p.changed:
		case <-time.After(tick):
		case <-p.quit:
		}
		if isClosed(p.quit) {
			return
		}
	}
}

// typing is only a courtesy, so it waits for no turn.
func (p *progress) typing(typist chat.Typist) {
	p.showing.Lock()
	defer p.showing.Unlock()
	if !p.unreachable {
		atOnce := make(chan struct{})
		close(atOnce)
		err := p.errand(rankTyping, atOnce).do(chat.CallTyping, func() error { return typist.Typing(p.ctx, p.task.Thread) })
		p.unreachable = chat.IsUnreachable(err)
	}
}

func (p *progress) errand(rank rank, giveUp <-chan struct{}) errand {
	return errand{over: p.bot.connections[p.task.Thread.Platform], to: p.task.Thread, rank: rank, life: p.bot.life, giveUp: giveUp}
}

// draw returns the card as it should be now, and whether it has anything to tell.
func (p *progress) draw() (card chat.Card, telling bool) {
	p.mu.Lock()
	events, queued := p.events, p.queued
	p.mu.Unlock()
	team, err := teamOf(p.roster, p.task, events)
	if err != nil {
		slog.WarnContext(p.ctx, "cannot read a task's jobs", "error", err)
	}
	card = p.bot.cardOf(p.task, events, team, queued, time.Now())
	if p.resumed && card.Title == say.CardWorking.In(p.task.Language) {
		card.Title = say.CardResumed.In(p.task.Language)
	}
	return card, len(card.Steps) > 0 || queued || p.resumed || p.task.Card != ""
}

// show brings the card up to date, and says how long to leave it alone.
func (p *progress) show(ctx context.Context, giveUp <-chan struct{}) (hasCard bool, pause time.Duration) {
	p.showing.Lock()
	defer p.showing.Unlock()
	card, telling := p.draw()
	if !telling || reflect.DeepEqual(card, p.shown) || time.Now().Before(p.notBefore) {
		return p.task.Card != "", time.Until(p.notBefore)
	}
	if !isClosed(p.posted) {
		defer close(p.posted)
	}
	if p.unreachable {
		return p.task.Card != "", 0
	}

	e := p.errand(rankProgress, giveUp)
	if p.shown.Title == "" {
		e.rank = rankCard
	}
	id, err := e.showCard(ctx, p.task, p.unsure, p.failures, func() (chat.Card, error) {
		if p.interval > 0 { // or else there was no wait
			card, _ = p.draw()
		}
		return card, nil
	})
	if err != nil {
		return p.task.Card != "", p.failed(ctx, err)
	}
	p.shown, p.failures, p.unsure = card, 0, false
	if id != p.task.Card {
		p.task.Card = id
		p.bot.changeTask(p.task.Conversation, func(task *store.Task) { task.Card = id })
	}
	return true, p.interval
}

// failed returns how long to wait before the next try.
func (p *progress) failed(ctx context.Context, err error) time.Duration {
	if errors.Is(err, chat.ErrGaveUp) {
		return 0
	}
	if ctx.Err() == nil {
		slog.WarnContext(p.ctx, "cannot show progress", "platform", p.task.Thread.Platform, "chat", p.task.Thread.Chat, "error", err)
	}
	p.failures++
	p.unsure, p.unreachable = p.unsure || chat.IsUncertain(err), chat.IsUnreachable(err)
	wait, retry := chat.RetryIn(err, p.failures)
	if !retry {
		wait = slowestTick
	}
	p.notBefore = time.Now().Add(wait)
	return wait
}

// storedCard draws a task's card from its log, for the outbox.
func (b *Bot) storedCard(task store.Task) (chat.Card, error) {
	conversation := &store.Conversation{ID: task.Conversation}
	events, err := b.events(conversation)
	if err != nil {
		return chat.Card{}, err
	}
	team, err := teamOf(&agent.Roster{Store: b.store, Conversation: conversation}, task, events)
	return b.cardOf(task, events, team, false, time.Now()), err
}

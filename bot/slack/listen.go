package slack

import (
	"context"
	"encoding/json"
	"errors"
	"log/slog"
	"sync"
	"sync/atomic"

	"github.com/slack-go/slack"
	"github.com/slack-go/slack/socketmode"

	"deckhand/bot"
	"deckhand/bot/internal/remote"
	"deckhand/store"
)

var errReconnecting = errors.New("Slack's socket closed or fell silent; reconnecting")

// listener is one run of [Adapter.Listen].
type listener struct {
	*Adapter
	inbox  bot.Inbox
	socket *socketmode.Client
	botID  string
	lanes  lanes
	// connected is set while a socket is open, and opened signals each new one.
	connected atomic.Bool
	opened    chan struct{}
	// restart ends the library's present loop, for a new one to begin.
	restart atomic.Pointer[context.CancelFunc]
	// missed is set when a message may have gone unstored since the last catch-up began.
	missed atomic.Bool
	// pastes holds each person's last piece of a paste at a channel's top level.
	pastes memo[pastePiece]
}

// Listen feeds the inbox until ctx ends. It returns early only for a bad token.
func (a *Adapter) Listen(ctx context.Context, inbox bot.Inbox) error {
	_ = markFirstStart(inbox) // or else the first catch-up does
	self, err := a.signIn(ctx, inbox)
	if err == nil {
		l := &listener{
			Adapter: a, inbox: inbox, botID: self.UserID, opened: make(chan struct{}, 1),
			socket: socketmode.New(a.api, socketmode.OptionPingInterval(a.silence)),
		}
		err = l.run(ctx)
	}
	if ctx.Err() != nil {
		return nil
	}
	inbox.Report(platform, err)
	return err
}

func (a *Adapter) signIn(ctx context.Context, inbox bot.Inbox) (*slack.AuthTestResponse, error) {
	var backoff remote.Backoff
	for {
		self, err := a.whoAmI(ctx)
		if err == nil || errors.Is(err, errBotToken) || ctx.Err() != nil {
			return self, err
		}
		inbox.Report(platform, err)
		backoff.Wait(ctx, err)
	}
}

// run reads the socket until ctx ends or the app token is refused. It never
// waits on a handler: while events back up, the library answers no pings.
func (l *listener) run(ctx context.Context) error {
	ctx, stop := context.WithCancelCause(ctx)
	defer l.lanes.wait()
	var catcher sync.WaitGroup
	defer catcher.Wait()
	defer stop(nil)
	catcher.Go(func() { l.keepUp(ctx) })
	go func() {
		defer close(l.socket.Events)
		stop(l.keepOpen(ctx))
	}()
	for event := range l.socket.Events {
		if ctx.Err() != nil {
			continue
		}
		switch data := event.Data.(type) {
		case *slack.ConnectingEvent:
			l.connected.Store(false)
			if data.ConnectionCount > 0 && data.Attempt == 1 {
				l.inbox.Report(platform, errReconnecting)
			}
		case *slack.ConnectionErrorEvent:
			// The library would retry some bad tokens for ever.
			if problem := explainSocket(data.ErrorObj); errors.Is(problem, errAppToken) {
				stop(problem)
			} else {
				l.inbox.Report(platform, problem)
			}
			// After an outage its pauses grow to five minutes.
			if _, asked := errors.AsType[*slack.RateLimitedError](data.ErrorObj); !asked && data.Backoff > l.silence {
				(*l.restart.Load())()
			}
		case *socketmode.ErrorBadMessage:
			// The library gives up on a whole event over one unfamiliar block.
			var request socketmode.Request
			if json.Unmarshal(data.Message, &request) == nil {
				l.route(ctx, request)
			}
		default:
			if event.Request != nil {
				l.route(ctx, *event.Request)
			}
		}
	}
	return context.Cause(ctx)
}

// keepOpen restarts the library's own loop, which also ends on a stray 404.
func (l *listener) keepOpen(ctx context.Context) error {
	var backoff remote.Backoff
	for {
		loop, end := context.WithCancel(ctx)
		l.restart.Store(&end)
		problem := explainSocket(l.socket.RunContext(loop))
		restarted := loop.Err() != nil
		end()
		if ctx.Err() != nil || errors.Is(problem, errAppToken) {
			return problem
		}
		if !restarted {
			l.inbox.Report(platform, problem)
		}
		backoff.Wait(ctx, problem)
	}
}

func (l *listener) route(ctx context.Context, request socketmode.Request) {
	// A lost ack is harmless: Slack sends the event again, and the inbox ignores it.
	ack := func() { _ = l.socket.AckCtx(ctx, request.EnvelopeID, nil) }
	var body payload
	// A field of an unexpected type is left empty, and the rest still read.
	_ = json.Unmarshal(request.Payload, &body)
	switch {
	case request.Type == socketmode.RequestTypeHello:
		l.inbox.Report(platform, nil)
		l.missed.Store(true)
		l.connected.Store(true)
		select {
		case l.opened <- struct{}{}:
		default:
		}
	case body.Event.isFromPerson(l.botID):
		l.handle(ctx, "messages from "+body.Event.User, func() error { return l.receive(ctx, body.Event, ack) })
	case body.Type == "block_actions" && len(body.Actions) > 0:
		// A lane apart, so that Stop never waits behind a message.
		l.handle(ctx, "presses by "+body.User.ID, func() error { return l.press(ctx, body.click, ack) })
	case body.Event.Type == "agent_session_stopped":
		l.handle(ctx, "presses by "+body.Event.User, func() error { return l.interrupt(ctx, body.Event, ack) })
	case request.EnvelopeID != "":
		ack()
	}
}

func (l *listener) handle(ctx context.Context, lane string, handler func() error) {
	queued := l.lanes.add(lane, func() {
		if ctx.Err() != nil {
			return
		}
		if err := remote.Take(platform, handler); err != nil && ctx.Err() == nil {
			l.missed.Store(true)
			slog.Warn("left a Slack event unacknowledged", "lane", lane, "error", err)
		}
	})
	if !queued {
		l.missed.Store(true)
		slog.Warn("left a Slack event unacknowledged, as too many are waiting", "lane", lane)
	}
}

// receive acknowledges a message once it is stored, or known not to be for the bot.
func (l *listener) receive(ctx context.Context, m message, ack func()) error {
	in := bot.Incoming{
		Seat: store.Seat{Person: person(m.User), Thread: m.thread()}, ID: m.TS, Stamp: m.TS, Text: m.words(l.botID),
		Audience: m.audience(l.botID), Opens: m.TS == m.thread().ID, Album: m.isNearLimit(),
	}
	l.continuePaste(m, &in)
	if in.Audience != bot.ToBot && !l.inbox.Attends(in.Thread) {
		ack()
		return nil
	}
	sender, err := l.profile(ctx, m.User)
	if err != nil {
		return err
	}
	if in.Files, err = l.attachments(ctx, m.Files); err != nil {
		return err
	}
	forwarded, err := l.forwarded(ctx, m)
	if err != nil {
		return err
	}
	in.Sender, in.Quoted = sender.Sender, append(l.opening(ctx, m, in.Seat), forwarded...)
	if err = l.inbox.Receive(ctx, in); err == nil {
		ack()
	}
	return err
}

// Package takeover lets a person work the agent's browser from their own phone or computer, for a login or a CAPTCHA.
//
// ask.go sends them a link and has the task wait. A session lasts from then until they hand the browser back, and is held in
// memory alone. page.go serves the page that the link opens, and socket.go carries its pictures one way and its events the other.
package takeover

import (
	"context"
	"errors"
	"log/slog"
	"net/url"
	"strings"
	"sync"
	"time"

	"deckhand/bot"
	"deckhand/feature"
	"deckhand/sandbox"
	"deckhand/store"
)

// Plugin keeps the takeovers that are under way. It starts before the browser.
type Plugin struct {
	LinkLife time.Duration `name:"takeover-link-lifetime" env:"DECKHAND_TAKEOVER_LINK_LIFETIME" default:"10m" group:"Pages" help:"How long a link to take over the browser can be opened."`

	site      *url.URL
	store     *store.Store
	sandboxes *sandbox.Manager
	bot       *bot.Host
	sessions  sessions
}

// Start implements [feature.Plugin].
func (p *Plugin) Start(host feature.Host) (feature.Feature, error) {
	if host.PublicURL == nil || host.OneTask {
		return feature.Feature{}, nil
	}
	p.site, p.store, p.sandboxes = host.PublicURL, host.Store, host.Sandboxes
	shutOut := func(tx *store.Tx, person store.Person) error {
		tx.AfterCommit(func() { p.sessions.end(errEnded, func(s *session) bool { return s.seat.Person == person }) })
		return nil
	}
	return feature.Feature{Routes: p.sessions.routes, Close: p.sessions.close, Extension: bot.Extension{
		OnStart: p.reportRestart, OnMessage: p.endAtAnswer, OnDeny: shutOut, OnForget: shutOut,
		OnTaskEnd: func(conversation string) {
			p.sessions.end(errEnded, func(s *session) bool { return s.conversation == conversation })
		},
	}}, nil
}

// IsOn reports whether there is an address at which people can take over. The plugin may be nil.
func (p *Plugin) IsOn() bool { return p != nil && p.site != nil }

// endAtAnswer ends a takeover whose question is answered in the chat, since the task then goes on.
// One who has used the link and then writes "ok" or "done" is handing the browser back, and wants no new link.
func (p *Plugin) endAtAnswer(tx *store.Tx, _ *store.Conversation, answer *store.Message, asked *store.Approval) error {
	if asked == nil || asked.Action != action {
		return nil
	}
	tx.AfterCommit(func() {
		switch s := p.sessions.find(asked.Target); {
		case s == nil:
		case s.isOpened() && answer.Decision != store.No && !strings.EqualFold(strings.TrimSpace(answer.Text), newLink.In(s.language)):
			s.end(errHandedBack)
		default:
			s.end(errEnded)
		}
	})
	return nil
}

// awaitedBy returns the id of the takeover that a task waits for, or nothing.
func awaitedBy(tx *store.Tx, task store.Task) string {
	if task.Question == 0 {
		return ""
	}
	event, _ := tx.Logs().Event(task.Conversation, task.Question)
	if event == nil || event.Result.Question.Approval == nil || event.Result.Question.Approval.Action != action {
		return ""
	}
	return event.Result.Question.Approval.Target
}

// reportRestart tells those whose link may have been alive that it is not.
func (p *Plugin) reportRestart(host *bot.Host) {
	p.bot = host
	tasks, _ := store.Read(p.store, func(tx *store.Tx) ([]store.Task, error) { return tx.Tasks().All() })
	for _, task := range tasks {
		wasAlive, _ := store.Read(p.store, func(tx *store.Tx) (bool, error) {
			return awaitedBy(tx, task) != "" && time.Since(tx.Tasks().AskedAt(task)) < p.LinkLife+longestUse, nil
		})
		if wasAlive {
			warn(p.store.Update(func(tx *store.Tx) error { return host.Tell(tx, task.Seat, restarted.With()) }))
		}
	}
}

// report has the task go on if the browser was handed back. After any other ending its question stays open, with the button for a new link.
func (p *Plugin) report(s *session) {
	cause := context.Cause(s.life)
	if errors.Is(cause, errEnded) {
		return
	}
	warn(p.store.Update(func(tx *store.Tx) error {
		task, err := tx.Tasks().Get(s.conversation)
		switch {
		case task == nil || awaitedBy(tx, *task) != s.id:
			return err
		case errors.Is(cause, errHandedBack):
			return p.bot.Approve(tx, *task, handedBack.With())
		case errors.Is(cause, errExpired):
			return p.bot.Tell(tx, task.Seat, expired.With())
		}
		return p.bot.Tell(tx, task.Seat, browserLost.With())
	}))
}

func warn(err error) {
	if err != nil {
		slog.Warn("cannot tell a task how its takeover ended", "error", err)
	}
}

// sessions are the takeovers under way, by id.
type sessions struct {
	open    sync.Map
	running sync.WaitGroup
}

func (all *sessions) find(id string) *session {
	found, _ := all.open.Load(id)
	s, _ := found.(*session)
	return s
}

// run sees a session to its end, gives up the browser, and then calls after.
func (all *sessions) run(s *session, after func()) {
	all.open.Store(s.id, s)
	all.running.Go(func() {
		s.wait()
		all.open.Delete(s.id)
		after()
	})
}

// end does not wait.
func (all *sessions) end(cause error, matches func(*session) bool) {
	for _, value := range all.open.Range {
		if s := value.(*session); matches(s) {
			s.end(cause)
		}
	}
}

func (all *sessions) close() {
	all.end(errEnded, func(*session) bool { return true })
	all.running.Wait()
}

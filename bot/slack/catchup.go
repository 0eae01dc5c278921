package slack

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"net/url"
	"slices"
	"strings"
	"time"

	"deckhand/bot/chat"
	"deckhand/store"
)

// Slack gives up on an event after five minutes, so whenever the bot may have
// missed one it reads the history. The inbox ignores what it has had already.
const (
	markEvery = time.Minute
	// overlap covers a socket that was dead before that showed, and a clock that is fast.
	overlap = 5 * time.Minute
	// These bound a catch-up.
	maxAge            = 24 * time.Hour
	maxThreadsPerChat = 50
	catchUpTries      = 3
)

// markFirstStart keeps what was said before the bot first ran out of every catch-up.
func markFirstStart(inbox chat.Inbox) error {
	until, _, err := inbox.Heard(platform)
	if err != nil || !until.IsZero() {
		return err
	}
	return inbox.SetHeard(platform, time.Now())
}

// keepUp records how far the bot has heard, after catching up if need be, until ctx ends.
func (l *listener) keepUp(ctx context.Context) {
	var marked time.Time
	for {
		select {
		case <-l.opened:
		case <-time.After(markEvery):
		case <-ctx.Done():
			return
		}
		if !l.connected.Load() {
			continue
		}
		// By the wall clock, which unlike the other runs on while a machine sleeps.
		now := time.Now().Round(0)
		var err error
		if l.missed.Swap(false) || now.Sub(marked) > overlap/2 {
			err = l.catchUp(ctx)
		}
		if err == nil {
			marked, err = time.Now().Round(0), l.inbox.SetHeard(platform, now.Add(-overlap))
		}
		if err != nil && ctx.Err() == nil {
			l.missed.Store(true)
			slog.Warn("cannot catch up with Slack, and will try again", "error", err)
		}
	}
}

// catchUp goes through the chats in which the bot is spoken to, the latest first, and then all other direct ones.
func (l *listener) catchUp(ctx context.Context) error {
	until, threads, err := l.inbox.Heard(platform)
	if err != nil || until.IsZero() {
		return cmp.Or(err, markFirstStart(l.inbox))
	}
	c := catchUp{l, max(timestamp(until), timestamp(time.Now().Add(-maxAge)))}
	slices.SortFunc(threads, func(a, b store.Thread) int { return strings.Compare(b.ID, a.ID) })
	var chats []string
	known := map[string][]string{}
	for _, thread := range threads {
		if isUser(thread.Chat) || thread.ID == "" { // only the bot writes there
			continue
		}
		if known[thread.Chat] == nil {
			chats = append(chats, thread.Chat)
		}
		known[thread.Chat] = append(known[thread.Chat], thread.ID)
	}
	direct, err := reader(c.read).directChats(ctx)
	for _, chat := range direct {
		if known[chat.ID] == nil {
			chats = append(chats, chat.ID)
		}
	}
	err = unlessRefused(err, "the list of direct chats")
	for _, chat := range chats {
		if ctx.Err() != nil {
			return ctx.Err()
		}
		err = errors.Join(err, unlessRefused(c.chat(ctx, chat, known[chat]), chat))
	}
	return err
}

func unlessRefused(err error, what string) error {
	if chat.IsRefusal(err) {
		slog.Warn("Slack keeps something back from a catch-up", "what", what, "error", err)
		return nil
	}
	return err
}

// catchUp takes in the messages that are later than a ts.
type catchUp struct {
	*listener
	after string
}

func (c catchUp) read(ctx context.Context, method string, args url.Values) (p page, err error) {
	err = chat.Retry(ctx, catchUpTries, func() error {
		return c.inbox.Paced(ctx, store.Thread{Platform: platform}, chat.CallRead, func() (err error) {
			p, err = c.client.readPage(ctx, method, args)
			return err
		})
	})
	return p, err
}

// chat reads at least a page however old, since that tells which threads have
// new replies. A known thread that is older still has to be asked.
func (c catchUp) chat(ctx context.Context, chat string, known []string) error {
	history, err := reader(c.read).list(ctx, "conversations.history", url.Values{"channel": {chat}}, func(p page) bool {
		return slices.ContainsFunc(p.Messages, func(m message) bool { return m.TS <= c.after })
	})
	if err != nil {
		return err
	}
	threads := slices.Clone(known)
	for _, m := range history.Messages {
		switch {
		case m.thread().ID != m.TS: // a reply that was also sent to the channel
		case m.LatestReply <= c.after:
			threads = slices.DeleteFunc(threads, func(ts string) bool { return ts == m.TS })
		case !slices.Contains(threads, m.TS):
			threads = append(threads, m.TS)
		}
	}
	outside := slices.DeleteFunc(history.Messages, func(m message) bool { return m.thread().ID != m.TS })
	slices.Reverse(outside)
	if err := c.take(ctx, chat, outside); err != nil {
		return err
	}
	for _, thread := range threads[:min(len(threads), maxThreadsPerChat)] {
		replies, err := reader(c.read).list(ctx, "conversations.replies", url.Values{"channel": {chat}, "ts": {thread}}, nil)
		if replies.Error == "thread_not_found" {
			continue
		}
		if err == nil {
			err = c.take(ctx, chat, replies.Messages)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// take is given messages from their beginning, oldest first, since what was
// said in a channel's thread before the bot was first mentioned there was not for it.
func (c catchUp) take(ctx context.Context, channel string, messages []message) error {
	asked := map[string]bool{}
	for _, m := range messages {
		m.Channel = channel
		thread := m.thread().ID
		if !asked[thread] && m.isFromPerson(c.botID) && m.audience(c.botID) == chat.ToBot {
			var err error
			if asked[thread], err = c.people.isByPerson(ctx, m, c.botID); err != nil {
				return err
			}
		}
		if m.TS > c.after && asked[thread] && m.isFromPerson(c.botID) {
			if err := chat.Retry(ctx, catchUpTries, func() error { return c.listener.take(ctx, m) }); err != nil {
				return err
			}
		}
	}
	return nil
}

package bot

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/go-cmp/cmp"

	"deckhand/agent"
	"deckhand/bot/chat"
	"deckhand/store"
)

// counter is a bot with no platform, so that all which it takes in and says stays in its store.
type counter struct {
	*Bot
	t    *testing.T
	seat store.Seat
	sent int
}

func atCounter(t *testing.T, test func(*testing.T, *counter)) {
	synctest.Test(t, func(t *testing.T) {
		st, err := store.Open(t.TempDir())
		if err != nil {
			t.Fatal(err)
		}
		defer st.Close()
		c := &counter{t: t, seat: store.Seat{Person: "telegram:1", Thread: store.Thread{Platform: "telegram", Chat: "1"}}}
		c.Bot, err = Start(Config{Agent: &agent.Agent{Store: st}, Access: Access{Allow: []store.Person{"telegram:*"}}, Retention: 10 * 24 * time.Hour})
		c.check(err)
		defer c.Close()
		test(t, c)
	})
}

func (c *counter) check(err error) {
	c.t.Helper()
	if err != nil {
		c.t.Fatal(err)
	}
}

func (c *counter) take(text string, files int, album bool) {
	c.sent++
	c.check(c.Receive(context.Background(), chat.Incoming{Seat: c.seat, ID: fmt.Sprint(c.sent), Text: text, Files: make([]store.Attachment, files), Album: album}))
}

// waiting describes the worker's queue, each entry as its text's start and its number of files.
func (c *counter) waiting() (entries []string) {
	queue, err := c.queue(c.seat)
	c.check(err)
	for _, in := range queue {
		entries = append(entries, fmt.Sprintf("%.5s+%d", in.Text, len(in.Files)))
	}
	return entries
}

func (c *counter) said() (texts []string) {
	c.check(c.store.View(func(tx *store.Tx) error {
		posts, err := tx.Outbox().All()
		for _, post := range posts {
			texts = append(texts, post.Markdown)
		}
		return err
	}))
	return texts
}

func (c *counter) want(got []string, want ...string) {
	c.t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		c.t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestAMessageAtTheLimitsIsTakenAndOnePastThemIsRefused(t *testing.T) {
	atCounter(t, func(_ *testing.T, c *counter) {
		c.take(strings.Repeat("é", chat.MaxMessageRunes), chat.MaxMessageFiles, false)
		c.take(strings.Repeat("x", chat.MaxMessageRunes+1), 0, false)
		c.take("many", chat.MaxMessageFiles+1, false)
		c.want(c.waiting(), "ééééé+100")
		c.want(c.said(),
			"That message is over the 100,000 characters that I take, so I have not read it. Send the text as a file.",
			"That message has more than the 100 files that I take at once, so I have not read it. Send them in a zip.")
	})
}

func TestAFullQueueRefusesAFewTimesAndLetsCommandsThrough(t *testing.T) {
	atCounter(t, func(t *testing.T, c *counter) {
		c.check(c.store.Update(func(tx *store.Tx) error { return tx.Tasks().Put(store.Task{Conversation: "running", Seat: c.seat}) }))
		for n := range maxQueue + 20 {
			c.seat.Thread.ID = fmt.Sprint(n % 2)
			c.take("hi", 0, false)
		}
		for range 5 {
			c.take("status", 0, false)
			c.take("stop", 0, false)
		}
		if said := c.said(); len(said) != maxRefusals || !strings.Contains(said[0], "150 of your messages") {
			t.Errorf("said %q", said)
		}
		c.check(c.store.View(func(tx *store.Tx) error {
			if n, want := tx.Inbox().Count(c.seat.Person), maxQueue-1+len([]string{"status", "stop"}); n != want {
				t.Errorf("%d wait, want %d", n, want)
			}
			return nil
		}))
		c.want(c.waiting()[maxQueue/2-2:], "hi+0", "stop+0")

		time.Sleep(time.Minute)
		c.take("hi", 0, false)
		c.seat.Person = "telegram:12"
		c.take("other", 0, false)
		if c.want(c.waiting(), "other+0"); len(c.said()) != maxRefusals+1 {
			t.Errorf("a minute later, %d refusals in all", len(c.said()))
		}
	})
}

func TestAnAlbumWaitsForItsFilesAndNothingOvertakesIt(t *testing.T) {
	atCounter(t, func(_ *testing.T, c *counter) {
		for _, caption := range []string{"", "these", ""} {
			c.take(caption, 1, true)
			c.gatherers.kick(c.life, c.seat, c.gather)
			c.take("status", 0, false)
			time.Sleep(albumPause - time.Millisecond)
			c.want(c.waiting())
		}
		time.Sleep(2 * time.Millisecond)
		c.want(c.waiting(), "these+3")

		c.take("next", chat.MaxMessageFiles, true)
		c.take("more", 1, true)
		c.take("stop", 0, false)
		c.want(c.waiting(), "these+3", "next+100", "more+1", "stop+0")
	})
}

func TestAConversationInDailyUseIsRenewedAndItsPastPruned(t *testing.T) {
	atCounter(t, func(t *testing.T, c *counter) {
		var first, current *store.Conversation
		c.check(c.store.Update(func(tx *store.Tx) (err error) {
			first, err = tx.Conversations().Start(c.seat, "first")
			return err
		}))
		current = first
		for day := range 45 {
			var err error
			current, err = c.renewIfOld(current, store.Inbound{})
			c.check(err)
			c.check(c.store.Update(func(tx *store.Tx) error {
				_, err := tx.Logs().Append(current, store.Event{Message: &store.Message{Text: fmt.Sprint("q", day)}},
					store.Event{End: &store.End{Text: fmt.Sprint("a", day, strings.Repeat(" and so on", 200))}})
				return err
			}))
			time.Sleep(24 * time.Hour)
		}
		_, events, err := c.conversation(c.seat)
		c.check(err)
		var asked []string
		for _, event := range events {
			if event.Message != nil {
				asked = append(asked, event.Message.Text)
			}
		}
		c.want(asked, strings.Fields("q32 q33 q34 q35 q36 q37 q38 q39 q40 q41 q42 q43 q44")...)
		if said := c.said(); len(said) != 4 || !strings.Contains(said[0], first.Folder) || !strings.Contains(events[0].Notice.Text, "/workspace/2000-01-31-") {
			t.Errorf("the person was told %q, and the model %q", said, events[0].Notice.Text)
		}
		c.check(c.store.View(func(tx *store.Tx) error {
			event, err := tx.Logs().Event(first.ID, 1)
			if event != nil {
				t.Error("the first log is still there")
			}
			return err
		}))
	})
}

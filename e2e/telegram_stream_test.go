package e2e

import (
	"strings"
	"sync/atomic"
	"testing"

	"deckhand/e2e/internal/standin"
)

// wantOneTelegramPost waits for an answer, which must be all that the thread holds.
func wantOneTelegramPost(t *testing.T, in *thread, text string) standin.Post {
	t.Helper()
	post := in.find(text, func(post standin.Post) bool { return post.Text == text && post.Footer != "…" })
	flush(in)
	if posts := in.Posts(); len(posts) != 2 {
		t.Errorf("got %v, want %q and the flush", posts, text)
	}
	return post
}

func TestTelegramStreamsADraftWhichCanBeStopped(t *testing.T) {
	more := make(chan string, 1)
	s, telegram := newTelegramServer(t, plays{
		"write":   {reply(standin.Say("**Once a<b").Slowly(more))},
		"forever": {reply(standin.Say("Endless").Slowly(make(chan string)))},
	})
	ada := s.start().dm("ada")
	ada.send("write")
	telegram.WaitDraft(ada.Thread, "Once a<b")
	more <- "** then\n```go\nx := 1"
	telegram.WaitDraft(ada.Thread, "x := 1")
	close(more)
	if post := wantOneTelegramPost(t, ada, "Once a<b then\n\nx := 1"); len(post.Earlier) > 0 {
		t.Errorf("it was edited from %v", post.Earlier)
	}

	topic := &thread{s, ada.user, telegram.Topic(ada.Thread)}
	topic.send("forever")
	telegram.WaitDraft(topic.Thread, "Endless")
	telegram.StopDraft(topic.Thread)
	wantOneTelegramPost(t, topic, "Stopped.")
}

func TestTelegramStreamsByEditsElsewhereAndFinishesThemAfterACrash(t *testing.T) {
	more, rest, lead := make(chan string, 1), make(chan string, 1), make(chan string)
	var restarted atomic.Bool
	cut := func(more <-chan string) move {
		return func(standin.Request) standin.Reply {
			if restarted.Load() {
				return standin.Say("Whole")
			}
			return standin.Say("Half").Slowly(more)
		}
	}
	s, telegram := newTelegramServer(t, plays{
		"write": {reply(standin.Say("Once").Slowly(more))},
		"lead":  {reply(standin.Say("Let me ask").AndCall("ask", args{"question": "Which?"}).Slowly(lead))},
		"crash": {cut(rest)}, "crash too": {cut(make(chan string))},
	})
	telegram.Fail("sendMessageDraft", 1, standin.APIError("Not Found"))
	ada := s.start().dm("ada")
	ada.send("write")
	ada.see("Once")
	more <- " more"
	ada.see("Once more")
	close(more)
	wantOneTelegramPost(t, ada, "Once more")

	group := &thread{s, ada.user, telegram.Group(ada.user)}
	group.Mention("lead")
	group.see("Let me ask")
	close(lead)
	group.see("Which?")
	wantNotIn(t, group.shown(), "Let me ask")

	other, bob := &thread{s, ada.user, telegram.Topic(telegram.Group(ada.user))}, s.dm("bob")
	asked := other.Mention("crash")
	bob.send("crash too")
	half := other.find("the draft", func(post standin.Post) bool { return post.Text == "Half" })
	telegram.WaitDraft(bob.Thread, "Half")
	rest <- " of it"
	other.see("Half of it") // by now its id is stored
	restarted.Store(true)
	s.crash()
	for _, in := range []*thread{other, bob} {
		in.see("Whole")
		flush(in)
		wantOnce(t, in.shown(), "Whole")
		wantNotIn(t, in.shown(), "Half")
	}
	whole := other.find("the answer", func(post standin.Post) bool { return strings.Contains(post.Text, "Whole") })
	if whole.ID != half.ID || telegram.RepliedTo(other.Thread, whole) != asked {
		t.Errorf("the answer is post %s, and the draft was %s; it should reply to %s", whole.ID, half.ID, asked)
	}
}

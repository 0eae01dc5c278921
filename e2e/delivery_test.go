package e2e

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"deckhand/e2e/internal/standin"
)

// plansOneStep gives a task a card without a sandbox.
var plansOneStep = calls("plan", args{"items": []args{{"text": "Think", "status": "done"}}})

func (s *server) waitForLog(text string) {
	s.tb.Helper()
	s.process.waitToLog(text)
}

// received returns the platform's calls of these methods.
func (s *server) received(methods ...string) []standin.APICall {
	return slices.DeleteFunc(s.chat.Received(), func(call standin.APICall) bool { return !slices.Contains(methods, call.Method) })
}

func TestMessagesSentWhileDownAreAnsweredOnce(t *testing.T) {
	onPlatforms(t, plays{"hi": {says("Hello")}, "missed": {says("Caught up")}}, func(t *testing.T, s *server) {
		ada := s.start().dm("ada")
		ada.send("hi")
		flush(ada)
		ada.see("Hello")
		s.process.signal(syscall.SIGTERM)

		threads := []*thread{ada, s.dm("newcomer")}
		for _, thread := range threads {
			thread.send("missed")
		}
		if slack, ok := s.chat.(*standin.Slack); ok {
			slack.Forget()
		}
		s.start()
		for _, thread := range threads {
			thread.see("Caught up")
		}
		s.process.signal(syscall.SIGTERM)

		// This one is read last, after all that the others have sent.
		last := s.dm("last")
		last.send("hi")
		if slack, ok := s.chat.(*standin.Slack); ok {
			slack.Forget()
		}
		s.start()
		last.see("Hello")
		s.process.signal(syscall.SIGTERM)
		if posts, asked := s.chat.Posts(), len(s.model.Requests()); len(posts) != 5 || asked != 4 {
			t.Errorf("got %v from %d model calls, want each message answered once", posts, asked)
		}
	})
}

func TestASlackEventThatComesOnlyAsRetriesIsOneTask(t *testing.T) {
	t.Parallel()
	slack := standin.NewSlack(t)
	s := newServer(t, slack, hello)
	ada := s.dm("ada")
	id := ada.Send("hi") // before the first start, so no catch-up brings it
	s.start()
	ada.see("Hello")
	slack.Redeliver(id)
	slack.WaitAcked(id)
	flush(ada)
	s.process.signal(syscall.SIGTERM)
	if n := len(s.model.Requests()); n != 1 {
		t.Errorf("%d model calls, want 1", n)
	}
}

func TestAPostWithALostReceiptIsRepeatedOnTelegramAlone(t *testing.T) {
	onPlatforms(t, plays{"hi": {says("Hello")}, "again": {says("Once more")}, "plan": {plansOneStep, says("Planned")}}, func(t *testing.T, s *server) {
		ada := s.start().dm("ada")
		s.chat.Fail(standin.Posting, 1, standin.ResetAfterEffect())
		ada.send("hi")
		ada.see("Hello")
		s.chat.WaitAcked(ada.Send("/first"))
		ada.see("no command /first")

		s.chat.Fail(standin.Posting, 1, standin.HangAfterEffect())
		ada.send("again")
		ada.see("Once more")
		s.crash()
		flush(ada)

		s.chat.Fail(standin.Posting, 1, standin.ResetAfterEffect())
		ada.send("plan")
		ada.see("Planned")
		ada.see("Done")
		want := map[string]int{"slack": 1, "telegram": 2}[s.chat.Name()]
		for _, text := range []string{"Hello", "Once more", "1 step"} {
			if got := strings.Count(ada.shown(), text); got != want {
				t.Errorf("%q appears %d times, want %d:\n%s", text, got, want, ada.shown())
			}
		}
	})
}

func TestAFailingLookUpDoesNotSilenceSlack(t *testing.T) {
	t.Parallel()
	slack := standin.NewSlack(t)
	s := newServer(t, slack, hello).start()
	slack.RemoveScope("im:history")
	slack.Fail(standin.Posting, 1, standin.ServerError(http.StatusBadGateway))
	ada := s.dm("ada")
	ada.send("hi")
	ada.see("Hello")
	s.waitForLog("cannot tell whether a message was posted")
}

func TestAPermanentRefusalEndsTheRetriesAndIsLogged(t *testing.T) {
	onPlatforms(t, hello, func(t *testing.T, s *server) {
		cause := map[string]string{"slack": "is_archived", "telegram": "Forbidden: bot was blocked by the user"}[s.chat.Name()]
		s.chat.Fail(standin.Posting, 1, standin.APIError(cause))
		ada := s.start().dm("ada")
		ada.send("hi")
		s.waitForLog("delivery was refused for good")
		wantIn(t, s.process.output(), cause)
		flush(ada)
		if n := s.chat.Calls(standin.Posting); n != 2 {
			t.Errorf("%d posts were tried, want the answer once and the flush", n)
		}
	})
}

func TestACutTaskSaysThatItCarriesOnAndAFinishedOneNothing(t *testing.T) {
	t.Parallel()
	for name, newChat := range platforms {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			release := make(chan struct{})
			s := newServer(t, newChat(t), plays{"plan": {plansOneStep, heldUntil(release, says("Planned"))}, "hi": {says("Hello")}}).start()
			ada, bob := s.dm("ada"), s.dm("bob")
			bob.send("hi")
			bob.see("Hello")
			ada.send("plan")
			ada.Wait("an edit, by when the card's id is stored", func(posts []standin.Post) bool { return len(posts) > 0 && len(posts[0].Earlier) > 0 })
			s.crash()
			ada.see("Carrying on after a restart")
			close(release)
			ada.see("Planned")
			ada.see("Done")
			if posts := s.chat.Posts(); len(posts) != 3 || strings.Contains(ada.shown(), "restart") {
				t.Errorf("got %v, want two answers and one finished card", posts)
			}
		})
	}
}

func TestAdminsAreToldOfASpentQuotaOnTheirOwnPlatform(t *testing.T) {
	t.Parallel()
	slack, telegram := standin.NewSlack(t), standin.NewTelegram(t)
	s := newServer(t, slack, plays{"hi": {reply(standin.HTTPError(http.StatusTooManyRequests, "insufficient_quota", "You exceeded your quota"))}})
	onSlack, onTelegram := slack.NewUser("root"), telegram.NewUser("root")
	admins := []*thread{{s, onSlack, slack.TopOfDM(onSlack)}, {s, onTelegram, telegram.DM(onTelegram)}}
	s.set(append(telegram.Env(), "DECKHAND_ADMINS="+onSlack.Person+","+onTelegram.Person)...)
	telegram.Fail(standin.Posting, 1, standin.RateLimited(3*time.Second))
	ada := s.start().dm("ada")
	ada.send("hi")
	ada.see("out of credit")
	s.waitForLog("rate limited")
	s.crash()
	bob := s.dm("bob")
	bob.send("hi")
	bob.see("out of credit")
	for _, admin := range admins {
		admin.see("For admins")
	}
	s.process.signal(syscall.SIGTERM)
	for _, admin := range admins {
		wantOnce(t, admin.shown(), "out of credit")
		wantIn(t, admin.shown(), ada.user.Person)
	}
}

func TestThirtySlackTasksShareTheEditBudgetAndAnswersGoFirst(t *testing.T) {
	t.Parallel()
	release := make(chan struct{})
	s := newServer(t, standin.NewSlack(t), plays{"plan": {plansOneStep, heldUntil(release, says("Planned"))}})
	s.set("DECKHAND_MAX_SANDBOXES=1")
	s.start()
	began := time.Now()
	var threads []*thread
	for n := range 30 {
		threads = append(threads, s.dm(fmt.Sprint("person", n)))
		threads[n].send("plan")
	}
	for _, thread := range threads {
		thread.see("1 step")
	}
	s.chat.WaitCalls(standin.Editing, 6)
	close(release)
	for _, thread := range threads {
		thread.see("Planned")
	}
	edits, finished := s.received("chat.update"), strings.Count(fmt.Sprint(s.chat.Posts()), "Done")
	if allowed := 10 + int(time.Since(began)/(1500*time.Millisecond)); len(edits) > allowed || finished == len(threads) {
		t.Errorf("by the last answer there were %d edits of %d allowed, and %d finished cards", len(edits), allowed, finished)
	}
	s.process.signal(syscall.SIGKILL) // the cards would take most of a minute more
}

func TestASecondPollerIsNamedAndOutlasted(t *testing.T) {
	t.Parallel()
	s := newServer(t, standin.NewTelegram(t), hello)
	s.chat.Fail("getUpdates", 9, standin.APIError("Conflict: terminated by other getUpdates request"))
	ada := s.dm("ada")
	ada.send("hi")
	s.start()
	ada.see("Hello")
	wantOnce(t, s.process.output(), "another program is polling")
}

func TestAnAnswerInATelegramGroupIsStillAReplyAfterACrash(t *testing.T) {
	s, telegram := newTelegramServer(t, hello)
	ada := s.start().dm("ada").user
	group := &thread{s, ada, telegram.Group(ada)}
	telegram.Fail(standin.Posting, 1, standin.HangAfterEffect())
	asked := group.Mention("hi")
	group.see("Hello")
	s.crash()
	group.Wait("the answer again", func(posts []standin.Post) bool { return len(posts) == 2 })
	if got := telegram.RepliedTo(group.Thread, group.Posts()[1]); got != asked {
		t.Errorf("the answer replies to %q, want %q", got, asked)
	}
}

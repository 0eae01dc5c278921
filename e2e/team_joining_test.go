package e2e

import (
	"regexp"
	"strings"
	"syscall"
	"testing"

	"deckhand/e2e/internal/standin"
)

// unprompted is where the bot writes to the thread's user of its own accord.
func (t *thread) unprompted() *thread {
	if slack, ok := t.chat.(*standin.Slack); ok {
		return &thread{t.server, t.user, slack.TopOfDM(t.user)}
	}
	return t
}

// ruledBy starts the gateway with an admin, who has written to it.
func (s *server) ruledBy(name string) *thread {
	admin := s.dm(name)
	s.set("DECKHAND_ADMINS=" + admin.user.Person)
	s.start()
	flush(admin)
	return admin
}

// shownPlainly drops the bracket that closes an id after a name.
func (t *thread) shownPlainly() string { return strings.ReplaceAll(t.shown(), ")", "") }

func sendAndSee(p place, text, answer string) {
	p.send(text)
	p.see(answer)
}

func TestTheCodeMakesOneAdminWhoDecidesWhoJoins(t *testing.T) {
	onPlatforms(t, plays{"hello": {says("Welcome aboard.")}}, func(t *testing.T, s *server) {
		s.set("DECKHAND_ALLOW=slack:UNOBODY")
		s.start()
		var code string
		eventually(t, "the code", func() bool {
			code = regexp.MustCompile(`admin-\w{16}`).FindString(s.process.output())
			return code != ""
		})
		root, ada, eve := s.dm("root"), s.dm("*ada*_[x](y)"), s.dm("eve")
		sendAndSee(root, code, "For admins")
		sendAndSee(eve, code, "I have asked its admins")
		prompts := root.unprompted()
		prompt := prompts.withButton("Deny")
		prompts.Press(eve.user, prompt, "Allow")
		s.chat.WaitNotices(eve.user, 1)
		prompts.Press(root.user, prompt, "Deny")
		eve.see("decided not to let you in")

		s.crash()
		sendAndSee(ada, "/start", "I have asked its admins")
		s.chat.WaitAcked(ada.Send("hello"))
		prompts.see(ada.user.Person)
		prompts.choose("Allow")
		ada.see("Welcome aboard.")
		wantOnce(t, prompts.shownPlainly(), ada.user.Person+" wants to use me")
		wantNotIn(t, s.process.output(), "no admin yet")
		sendAndSee(ada, "allow "+eve.user.Person, "Only an admin")
		sendAndSee(root, "users", "People who have written")
		wantIn(t, root.shownPlainly(), root.user.Person+": admin", ada.user.Person+": allowed", eve.user.Person+": denied")
		wantIn(t, root.shown(), "*ada*_[x](y)")

		// A prompt does not undo what was decided after it.
		bob := s.dm("bob")
		bob.send("hello")
		prompts.see(bob.user.Person)
		sendAndSee(root, "deny "+bob.user.Person, "forget "+bob.user.Person+" erases")
		prompts.choose("Allow")
		prompts.see("already decided")
		root.send("allow " + eve.user.Person)
		eventually(t, "eve to be let in", func() bool { return strings.Contains(root.shownPlainly(), eve.user.Person+" may now use me") })
		sendAndSee(eve, "hello", "Welcome aboard.")
		wantNotIn(t, bob.shown(), "Welcome aboard.")

		s.process.signal(syscall.SIGTERM)
		wantIn(t, s.command("doctor").start().wait().output(), "admins    "+root.user.Person)
	})
}

func TestEveryCommandAnswersAndASentenceIsNoCommand(t *testing.T) {
	p := plays{}
	sentences := []string{"new sales figures attached", "allow for inflation", "forget the last chart"}
	for _, sentence := range sentences {
		p[sentence] = []move{says("Read: " + sentence)}
	}
	everywhere(t, p, func(t *testing.T, i *install, enter func() place) {
		ada := enter()
		for _, exchange := range [][2]string{
			{"help", "Three things to try"}, {"/stop", "Nothing is running"}, {"Status", "none running"},
			{"files", "no files yet"}, {"notebook", "nothing to put in a notebook"}, {"memory", "remember nothing"},
			{"schedules", "You have no schedules"}, {"new", "new conversation"},
			{"usage", "Left today"}, {"reset", "has been reset"}, {"forget", "This erases"},
		} {
			sendAndSee(ada, exchange[0], exchange[1])
		}
		ada.choose("Keep it")
		ada.see("Nothing was erased")
		if _, isAdmin := ada.(*console); isAdmin {
			sendAndSee(ada, "users", "People who have written")
			sendAndSee(ada, "allow terminal:bob", "may now use me")
			sendAndSee(ada, "deny terminal:bob", "may not use me")
		} else {
			sendAndSee(ada, "users", "Only an admin")
		}
		if n := len(i.model.Requests()); n > 0 {
			t.Errorf("commands cost %d model calls", n)
		}
		for _, sentence := range sentences {
			sendAndSee(ada, sentence, "Read: "+sentence)
		}
		// With no steps there is no card, so the receipt is under the answer.
		receipt := ada.shown
		if chat, ok := ada.(*thread); ok {
			receipt = func() string {
				return chat.find("an answer", func(p standin.Post) bool { return strings.HasPrefix(p.Text, "Read: ") }).Footer
			}
		}
		eventually(t, "a receipt", func() bool { return strings.Contains(receipt(), "% cached") && strings.Contains(receipt(), "0 steps") })
		if strings.Contains(ada.shown()+receipt(), "$") {
			t.Errorf("a cost is shown without prices:\n%s", ada.shown())
		}
		sendAndSee(ada, "帮助", "可以先试试这三件事")
		sendAndSee(ada, "用量", "今日剩余")
	})
}

func TestAFloodOfStrangersReachesTheAdminsOnlyInPart(t *testing.T) {
	t.Parallel()
	s := newServer(t, standin.NewTelegram(t), nil)
	s.set("DECKHAND_ALLOW=")
	s.ruledBy("root")
	// The count starts afresh on the hour, so twice as many may get through.
	for n := range 41 {
		stranger := s.dm("stranger")
		sendAndSee(stranger, "hello", "This bot is private")
		if strings.Contains(stranger.shown(), "not on its list") {
			if n < 20 {
				t.Errorf("only %d strangers were passed on", n)
			}
			return
		}
	}
	t.Error("the admins were asked about every stranger")
}

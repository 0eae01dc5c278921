package e2e

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"

	"deckhand/e2e/internal/standin"
)

func remembers(fact string) move { return calls("remember", args{"fact": fact}) }

// inPublic is a shared chat in which the thread's user writes.
func (t *thread) inPublic() *thread {
	if slack, ok := t.chat.(*standin.Slack); ok {
		return &thread{t.server, t.user, slack.Channel("crew", t.user)}
	}
	return &thread{t.server, t.user, t.chat.(*standin.Telegram).Group(t.user)}
}

func TestMemoryIsBoundedAndPrivate(t *testing.T) {
	const fact = "Reports in *guilders*"
	var many standin.Reply
	for n := range 30 {
		many.Calls = append(many.Calls, standin.Call("remember", args{"fact": strings.Repeat("x", n+1)}).Calls...)
	}
	knows := func(request standin.Request) standin.Reply {
		if strings.Contains(allText(request), "guilders") {
			return standin.Say("I know it.")
		}
		return standin.Say("No idea.")
	}
	onPlatforms(t, plays{
		"note this": {remembers(fact), remembers(strings.Repeat("long ", 61)), reports},
		"currency?": {knows}, "note here": {remembers("Likes tea"), reports}, "fill up": {reply(many), reports},
	}, func(t *testing.T, s *server) {
		ada, bob := s.start().dm("ada"), s.dm("bob")
		sendAndSee(ada, "note this", "at most 300 characters")
		ada.see("I'll remember: " + fact)
		sendAndSee(ada, "memory", "What I remember")
		ada.send("new")
		sendAndSee(ada, "currency?", "I know it.")
		sendAndSee(bob, "currency?", "No idea.")
		public := ada.inPublic()
		for _, exchange := range [][2]string{{"currency?", "No idea."}, {"note here", "private chats only"}, {"memory", "your eyes only"}} {
			public.Mention(exchange[0])
			public.see(exchange[1])
		}
		sendAndSee(ada, "memory delete 1", "no longer remember")
		ada.send("new")
		sendAndSee(ada, "currency?", "No idea.")

		bob.send("fill up")
		eventually(t, "the memory to fill", func() bool { return len(asked(s.model, "fill up")) > 1 })
		bob.send("note here")
		eventually(t, "a refusal", func() bool { return strings.Contains(strings.Join(s.results(), "\n"), "full at 30") })
	})
}

func TestEarlierConversationsAndInstructionsReachTheAgent(t *testing.T) {
	const rule = "Our financial year starts in April."
	onPlatforms(t, plays{
		"plan the picnic":           {says("Bring plums.")},
		"total the invoices":        {calls("delegate", toCoder("add them")), says("It is 42.")},
		"add them":                  {python("invoices = 40 + 2"), says("Added.")},
		"do the same as last month": {shell("grep -r . /workspace/*/.history"), says("Found them.")},
	}, func(t *testing.T, s *server) {
		s.set("DECKHAND_INSTRUCTIONS=" + s.write(standin.File{Name: "rules.md", Data: []byte(rule)}))
		ada := s.start().dm("ada")
		sendAndSee(ada, "plan the picnic", "Bring plums.")
		ada.send("new")
		sendAndSee(ada, "total the invoices", "It is 42.")
		ada.send("new")
		sendAndSee(ada, "do the same as last month", "Found them.")
		wantIn(t, regexp.MustCompile(`-\w{5}/`).ReplaceAllString(s.results()[0], "/"), "picnic/.history/transcript.md:Bring plums.",
			"invoices/.history/transcript.md:It is 42.", "invoices/.history/code.py:invoices = 40 + 2")
		wantIn(t, s.model.Requests()[0].Messages[0].Text, ".history")
		for _, request := range s.model.Requests() {
			wantIn(t, request.Messages[0].Text, rule)
		}
	})
}

// filesHolding names the files of the gateway, other than its database, that contain the text.
func (i *install) filesHolding(text string) (names []string) {
	_ = filepath.WalkDir(filepath.Join(i.dir, "data"), func(name string, _ fs.DirEntry, _ error) error {
		if content, _ := os.ReadFile(name); filepath.Ext(name) != ".db" && strings.Contains(string(content), text) {
			names = append(names, name)
		}
		return nil
	})
	return names
}

func (i *install) wantErased(text string) {
	i.tb.Helper()
	if containers, volumes, files := len(i.containers()), i.volumes(), i.filesHolding(text); containers+volumes+len(files) > 0 {
		i.tb.Errorf("%d containers, %d volumes and the files %q are left", containers, volumes, files)
	}
}

func TestForgetErasesOneselfWhileATaskRuns(t *testing.T) {
	everywhere(t, plays{"work": {remembers("Likes plums"), shell("sleep 600")}, "hello": {says("Who are you?")}},
		func(t *testing.T, i *install, enter func() place) {
			ada := enter()
			ada.send("work", standin.File{Name: "pay.txt", Data: []byte("ada's salary")})
			i.waitForProcess("sleep 600")
			if len(i.filesHolding("ada's salary")) == 0 {
				t.Error("the upload is not where the test looks")
			}
			ada.send("forget")
			ada.choose("Erase everything")
			ada.see("All of it is erased")
			i.wantErased("ada's salary")
			sendAndSee(ada, "hello", "Who are you?")
			wantNotIn(t, allText(asked(i.model, "hello")[0]), "plums", "pay.txt")
		})
}

func TestAnAdminErasesALeaver(t *testing.T) {
	onPlatforms(t, plays{"work": {shell("true"), says("Worked.")}, "plan it": {schedules("report", "every 2 hours"), says("Planned.")}}, func(t *testing.T, s *server) {
		root, ada := s.ruledBy("root"), s.dm("ada")
		public := ada.inPublic()
		ada.send("work", standin.File{Name: "pay.txt", Data: []byte("ada's salary")})
		public.Mention("work")
		ada.see("Worked.")
		public.see("Worked.")
		if n := s.volumes(); n != 2 {
			t.Errorf("%d volumes for a private and a shared chat", n)
		}
		ada.send("plan it")
		ada.choose("Approve")
		ada.see("Planned.")
		sendAndSee(ada, "forget "+root.user.Person, "Only an admin")
		root.send("forget " + ada.user.Person)
		root.choose("Erase everything")
		root.see("All of it is erased")
		s.wantErased("ada's salary")
		sendAndSee(ada, "work", "not on its list")
		sendAndSee(root, "allow "+ada.user.Person, "may now use me")
		sendAndSee(ada, "schedules", "You have no schedules")
	})
}

func TestForgetIsFinishedAfterACrash(t *testing.T) {
	t.Parallel()
	s := newServer(t, standin.NewTelegram(t), plays{"work": {shell("true"), hangs}})
	var hanging atomic.Bool
	s.muteEngineWhen(&hanging)
	ada := s.start().dm("ada")
	ada.send("work", standin.File{Name: "pay.txt", Data: []byte("ada's salary")})
	call := s.model.Wait("the second call", func(requests []standin.Request) bool { return len(requests) == 2 })[1]

	// It gets as far as stopping the task, and no further.
	hanging.Store(true)
	ada.send("forget")
	ada.choose("Erase everything")
	eventually(t, "the task to be stopped", func() bool { return call.Context.Err() != nil })
	s.process.signal(syscall.SIGKILL)
	wantNotIn(t, ada.shown(), "All of it is erased")
	hanging.Store(false)
	s.start()
	ada.see("All of it is erased")
	s.wantErased("ada's salary")
}

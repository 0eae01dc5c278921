package e2e

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"

	"deckhand/e2e/internal/standin"
)

func remembers(fact string) move { return calls("remember", args{"fact": fact}) }

func schedules(task, when string) move { return calls("schedule", args{"task": task, "when": when}) }

// inPublic is a shared chat in which the thread's user writes.
func (t *thread) inPublic() *thread {
	if slack, ok := t.chat.(*standin.Slack); ok {
		return &thread{t.server, t.user, slack.Channel("crew", t.user)}
	}
	return &thread{t.server, t.user, t.chat.(*standin.Telegram).Group(t.user)}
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
	inOnePlace(t, plays{"work": {remembers("Likes plums"), shell("sleep 600")}, "hello": {says("Who are you?")}},
		func(t *testing.T, i *install, enter func() place) {
			ada := enter()
			ada.send("work", standin.File{Name: "pay.txt", Data: []byte("ada's salary")})
			ada.choose("Remember it")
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
	onOnePlatform(t, plays{"work": {shell("true"), says("Worked.")}, "plan it": {schedules("report", "every 2 hours"), says("Planned.")}}, func(t *testing.T, s *server) {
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

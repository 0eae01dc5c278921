package e2e

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"testing/synctest"
	"time"

	"deckhand/e2e/internal/standin"
	"deckhand/store"
)

// interceptTelegram shows each of the bot's requests to before, on its way to the stand-in.
func (s *server) interceptTelegram(before func(*http.Request)) {
	const setting = "DECKHAND_TELEGRAM_API_URL="
	i := slices.IndexFunc(s.env, func(entry string) bool { return strings.HasPrefix(entry, setting) })
	proxy := httputil.NewSingleHostReverseProxy(must(url.Parse(strings.TrimPrefix(s.env[i], setting))))
	proxy.ErrorHandler = func(http.ResponseWriter, *http.Request, error) { panic(http.ErrAbortHandler) }
	front := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		before(r)
		proxy.ServeHTTP(w, r)
	}))
	s.tb.Cleanup(front.Close)
	s.set(setting + front.URL)
}

func isTelegramDownload(r *http.Request) bool { return strings.HasPrefix(r.URL.Path, "/file/") }

func (p *process) waitToLog(text string) {
	p.tb.Helper()
	eventually(p.tb, "the log to say "+text, func() bool { return strings.Contains(p.output(), text) })
}

func (i *install) waitForModelCalls(n int) {
	i.tb.Helper()
	i.model.Wait(fmt.Sprint(n, " calls"), func(r []standin.Request) bool { return len(r) >= n })
}

// heldUntil makes a move once the gate is open, unless its caller has gone by then.
func heldUntil(gate <-chan struct{}, then move) move {
	return func(r standin.Request) standin.Reply {
		select {
		case <-gate:
		case <-r.Context.Done():
		}
		return then(r)
	}
}

func TestAnAlbumWithSlowDownloadsIsOneTaskEvenAcrossACrash(t *testing.T) {
	t.Parallel()
	s := newServer(t, standin.NewTelegram(t), plays{"compare": {shell("cat photo-*"), reports}})
	var downloads atomic.Int32
	s.interceptTelegram(func(r *http.Request) {
		if isTelegramDownload(r) && downloads.Add(1) > 1 {
			time.Sleep(2500 * time.Millisecond) // longer than an album stays open
		}
	})
	ada := s.start().dm("ada")
	var photos []standin.File
	for _, content := range []string{"one,", "two,", "three"} {
		photos = append(photos, standin.File{Data: []byte(content), IsPicture: true})
	}
	s.chat.WaitAcked(ada.Send("compare", photos...))
	s.crash()
	ada.see("Result: ")
	wantIn(t, ada.shown(), "one,", "two,", "three")
	if requests := s.model.Requests(); len(requests) != 2 || strings.Count(requests[0].LastUserText(), ".jpg") < 3 {
		t.Errorf("%d model calls, the first about %q; want 2, and all three photos in one turn", len(requests), requests[0].LastUserText())
	}
}

func TestStopGetsThroughAFullQueue(t *testing.T) {
	t.Parallel()
	s := newServer(t, standin.NewTelegram(t), plays{"go": {heldUntil(nil, says(""))}, "hi": {says("Hello")}}).start()
	ada := s.dm("ada")
	ada.send("go")
	s.waitForModelCalls(1)
	for range 200 {
		ada.send("more")
	}
	ada.send("status")
	ada.send("stop")
	ada.see("working, for")
	ada.see("Stopped.")
	ada.send("hi")
	ada.see("Hello")
	if n := strings.Count(ada.shown(), "150 of your messages"); n < 1 || n > 6 {
		t.Errorf("%d refusals, want three at most in each minute", n)
	}
}

func TestRunAndChatRefuseAnOversizedMessage(t *testing.T) {
	t.Parallel()
	i, long := newInstall(t, hello.script), strings.Repeat("x", 100_001)
	wantIn(t, i.run(long).wantExit(1).stderr.String(), "over the 100,000 characters")
	wantIn(t, i.pipe(long, "hi").output(), "over the 100,000 characters", "Hello")
}

func TestRetentionPrunesTheLogAndKeepsTheWorkspace(t *testing.T) {
	t.Parallel()
	s := newServer(t, standin.NewTelegram(t), plays{"keep": {says("kept")}, "look": {shell("ls ~/*/"), reports}})
	s.set("DECKHAND_RETENTION=1s")
	ada := s.start().dm("ada")
	ada.send("keep", sampleCSV())
	ada.see("kept")
	eventually(t, "the files to be pruned", func() bool { return len(must(os.ReadDir(filepath.Join(s.dir, "data", "files")))) == 0 })
	ada.send("look")
	ada.see("Result: ")
	wantIn(t, s.results()[0], "sales.csv")
	wantNotIn(t, string(s.model.Requests()[1].Raw), `"kept"`)
}

func TestAnOldConversationIsRenewedWithItsLastExchanges(t *testing.T) {
	t.Parallel()
	s := newServer(t, standin.NewTelegram(t), hello)
	ada := s.dm("ada")
	seat := store.Seat{Person: store.Person(ada.user.Person), Thread: store.Thread{Platform: "telegram", Chat: ada.user.ID, Private: true}}
	change := func(apply func(*store.Tx)) {
		st := must(store.Open(filepath.Join(s.dir, "data")))
		defer st.Close()
		must(0, st.Update(func(tx *store.Tx) error { apply(tx); return nil }))
	}
	var old *store.Conversation
	synctest.Test(t, func(*testing.T) { // where it is the year 2000
		change(func(tx *store.Tx) { old = must(tx.Conversations().Start(seat, "boats")) })
	})
	change(func(tx *store.Tx) {
		must(tx.Logs().Append(old, store.Event{Message: &store.Message{Text: "my boat is Petrel"}}, store.Event{End: &store.End{Text: "A fine name"}}))
	})
	s.start()
	ada.send("hi")
	ada.see("Hello")
	wantIn(t, ada.shown(), "starting a fresh one", old.Folder)
	wantIn(t, string(s.model.Requests()[0].Raw), "my boat is Petrel", "A fine name", "/workspace/"+old.Folder)
}

func TestChatAndRunPruneTheirOwnStores(t *testing.T) {
	t.Parallel()
	pruned := make(chan struct{})
	i := newInstall(t, heldUntil(pruned, says("Hello")))
	var processes []*process
	for _, command := range [][]string{{"chat"}, {"run", "hi"}} {
		orphan := filepath.Join(i.dir, "data", command[0], "ada", "files", "orphan")
		must(0, os.MkdirAll(orphan, 0o700))
		p := i.command(append(command, "--user", "ada")...)
		p.command.Stdin = strings.NewReader("hi")
		processes = append(processes, p.start())
		eventually(t, orphan+" to go", func() bool { _, err := os.Stat(orphan); return err != nil })
	}
	close(pruned)
	for _, p := range processes {
		wantIn(t, p.wait().wantExit(0).output(), "Hello")
	}
}

func TestSIGTERMLetsAShortTaskFinish(t *testing.T) {
	t.Parallel()
	signalled := make(chan struct{})
	s := newServer(t, standin.NewTelegram(t), plays{"hi": {heldUntil(signalled, says("Hello"))}})
	s.warmUp()
	ada := s.start().dm("ada")
	ada.send("hi")
	s.waitForModelCalls(1)
	must(0, s.process.command.Process.Signal(syscall.SIGTERM))
	s.process.waitToLog("shutting down")
	close(signalled)
	s.process.wait().wantExit(0)
	if wantIn(t, ada.shown(), "Hello"); len(s.containers()) > 0 {
		t.Error("a container was left")
	}
}

func TestSIGTERMParksALongTaskAndIsNotCountedAsACrash(t *testing.T) {
	t.Parallel()
	s := newServer(t, standin.NewTelegram(t), plays{"go": {heldUntil(nil, says(""))}}).start()
	ada := s.dm("ada")
	ada.send("go")
	s.waitForModelCalls(1)
	s.process.signal(syscall.SIGTERM).wantExit(0)
	s.start()
	for crashes := range 3 {
		s.waitForModelCalls(2 + crashes)
		s.crash()
	}
	ada.see("restarted three times")
}

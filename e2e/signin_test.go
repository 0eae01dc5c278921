package e2e

import (
	"cmp"
	"io"
	"net/http"
	"net/http/httptest"
	"regexp"
	"testing"

	"deckhand/e2e/internal/standin"
)

// newTracker serves an MCP server that wants each person's own sign-in, at an issuer or else at itself.
func newTracker(t *testing.T, issuer string) *standin.OAuth {
	tracker := standin.NewOAuth()
	site := httptest.NewUnstartedServer(tracker)
	tracker.Site = "http://" + site.Listener.Addr().String()
	tracker.Issuer = cmp.Or(issuer, tracker.Site)
	site.Start()
	t.Cleanup(site.Close)
	t.Cleanup(tracker.Close)
	return tracker
}

func TestConnectTakesATokenByAModalOrDeletesItsMessage(t *testing.T) {
	onPlatforms(t, plays{}, func(t *testing.T, s *server) {
		tracker := newTracker(t, "")
		s.setMCP(args{"tracker": args{"url": tracker.Site + "/mcp", "headers": args{"Authorization": "Bearer ${person}"}}})
		ada := s.start().dm("ada")
		sendAndSee(ada, "connect tracker", "personal token")
		switch chat := s.chat.(type) {
		case *standin.Slack:
			ada.choose("Enter it")
			modal := chat.WaitModal(ada.user, 1)
			wantIn(t, chat.Submit(ada.user, modal, "two words"), "not a token")
			if problem := chat.Submit(ada.user, modal, tracker.PersonalToken("ada")+" "); problem != "" {
				t.Fatal(problem)
			}
		case *standin.Telegram:
			id := ada.Send(tracker.PersonalToken("ada"))
			eventually(t, "the message to be deleted", func() bool { return !chat.Shows(ada.Thread, id) })
		}
		ada.see("I have your sign-in")
		sendAndSee(ada, "connections", "you are signed in")
		wantNotIn(t, ada.shown()+s.process.output(), standin.TokenMark)
		s.wantUnstored(t, standin.TokenMark)
	})
}

func TestRunSaysHowToSignInAndDoesSoThroughABrowser(t *testing.T) {
	t.Parallel()
	tracker := newTracker(t, "")
	i := newInstall(t, plays{"who am I": {callsMCP("tracker", "whoami", nil), reports}}.script)
	i.setMCP(args{"tracker": args{"url": tracker.Site + "/mcp"}})
	wantIn(t, i.run("who am I").wantExit(0).output(), "deckhand run connect tracker", "has not signed in")

	connect := i.command("run", "--user", "ada", "connect", "tracker")
	keyboard := must(connect.command.StdinPipe())
	connect.start()
	link := regexp.MustCompile(`http://\S+/sign-in/tracker\?ticket=\w+`)
	eventually(t, "the link", func() bool { return link.MatchString(connect.output()) })
	request := must(http.NewRequest(http.MethodGet, link.FindString(connect.output()), nil))
	request.Header.Set("X-User", "ada")
	page, err := http.DefaultClient.Do(request)
	if err != nil {
		t.Fatal(err)
	}
	defer page.Body.Close()
	must(keyboard.Write(append(regexp.MustCompile(`<code>(.*)</code>`).FindSubmatch(must(io.ReadAll(page.Body)))[1], '\n')))
	wantIn(t, connect.wait().wantExit(0).output(), "I have your sign-in")
	wantIn(t, i.run("who am I").wantExit(0).output(), "You are ada")
	i.wantUnstored(t, standin.TokenMark)
}

func TestDoctorSaysWhatASignInLacks(t *testing.T) {
	t.Parallel()
	tracker, elsewhere := newTracker(t, ""), newTracker(t, "")
	misled := newTracker(t, elsewhere.Site)
	i := newInstall(t, plays{}.script)
	i.setMCP(args{
		"tracker": args{"url": tracker.Site + "/mcp"}, "misled": args{"url": misled.Site + "/mcp"},
		"tokens": args{"url": tracker.Site + "/mcp", "headers": args{"Authorization": "Bearer ${person}"}},
	})
	i.set("DOCKER_HOST=unix://" + i.dir + "/none") // which spares the check of a sandbox
	wantIn(t, i.command("doctor").start().wait().output(), "✗ mcp       tracker: each person signs in at", "set DECKHAND_LISTEN and DECKHAND_PUBLIC_URL",
		"✓ mcp       tokens: it answers", "✗ mcp       misled:", "where that may not go")
	if events := elsewhere.Events(); events != nil {
		t.Errorf("a server had the gateway reach a private address, which saw %q", events)
	}
	i.set("DECKHAND_PUBLIC_URL=https://bot.test/")
	wantIn(t, i.command("doctor").start().wait().output(), "✓ mcp       tracker:", "comes back to https://bot.test/sign-in/tracker")
}

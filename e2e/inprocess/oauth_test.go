package inprocess

import (
	"context"
	"errors"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"deckhand/bot/chat"
	"deckhand/e2e/internal/standin"
	"deckhand/feature"
	"deckhand/feature/mcp"
	"deckhand/feature/signin"
)

// tracker is an MCP server that wants each person's own sign-in, reached in memory.
type tracker struct {
	*standin.OAuth
	rig *rig
	// entry is the rest of its entry in the operator's file.
	entry string
	// refusalTime is how long it takes to refuse a token.
	refusalTime time.Duration
}

func (r *rig) withTracker() *tracker {
	tr, path := &tracker{OAuth: standin.NewOAuth(), rig: r}, filepath.Join(r.t.TempDir(), "mcp.json")
	r.t.Cleanup(tr.Close)
	tr.Site, tr.Issuer = "https://tracker.test", "https://tracker.test"
	r.platform.secretEntry, r.publicURL = chat.SecretDeleted, must(url.Parse("https://bot.test/deckhand"))
	r.more = func() []feature.Plugin {
		signIns := &signin.Plugin{}
		servers := &mcp.Plugin{SignIns: signIns, Direct: tr}
		file := `{"mcpServers": {"tracker": {"url": "https://tracker.test/mcp", "sharedChats": true` + tr.entry + `}}}`
		must(0, errors.Join(os.WriteFile(path, []byte(file), 0o600), servers.File.UnmarshalText([]byte(path))))
		return []feature.Plugin{servers, signIns}
	}
	return tr
}

func (tr *tracker) RoundTrip(request *http.Request) (*http.Response, error) {
	recorder, received := httptest.NewRecorder(), request.Clone(context.Background())
	received.Host = request.URL.Host
	tr.ServeHTTP(recorder, received)
	if recorder.Code == http.StatusUnauthorized {
		time.Sleep(tr.refusalTime)
	}
	response := recorder.Result()
	response.Request = request
	return response, request.Context().Err()
}

func (tr *tracker) want(events ...string) {
	tr.rig.t.Helper()
	if got := tr.Events(); !slices.Equal(got, events) {
		tr.rig.t.Errorf("the tracker saw %q, want %q", got, events)
	}
}

var signInLink, shownCode = regexp.MustCompile(`https://bot.test/deckhand/sign-in/tracker\?ticket=\w+`), regexp.MustCompile(`<code>(.*)</code>`)

// link is the latest that a thread was sent.
func (t *thread) link() string {
	t.rig.t.Helper()
	for _, p := range slices.Backward(t.posts()) {
		if link := signInLink.FindString(p.marked); link != "" {
			return link
		}
	}
	t.rig.t.Fatalf("there is no link in:\n%s", ending(t.shown()))
	return ""
}

// consent opens a link as one of the tracker's users, or refuses as nobody, and returns where the browser is sent.
func (tr *tracker) consent(user, link string) string {
	tr.rig.t.Helper()
	onward := tr.rig.open(link).Header().Get("Location")
	if onward == "" {
		tr.rig.t.Fatal("the link leads nowhere")
	}
	request, answer := httptest.NewRequest(http.MethodGet, onward, nil), httptest.NewRecorder()
	request.Header.Set("X-User", user)
	if tr.ServeHTTP(answer, request); answer.Code != http.StatusFound {
		tr.rig.t.Fatal(answer.Body)
	}
	return answer.Header().Get("Location")
}

func (r *rig) page(address string) string { return r.open(address).Body.String() }

func (r *rig) open(address string) *httptest.ResponseRecorder {
	answer := httptest.NewRecorder()
	r.pages.ServeHTTP(answer, httptest.NewRequest(http.MethodGet, address, nil))
	return answer
}

// signIn follows the thread's latest link as a user, and brings the code back.
func (tr *tracker) signIn(t *thread, user string, answer ...string) {
	tr.rig.t.Helper()
	page := tr.rig.page(tr.consent(user, t.link()))
	code := shownCode.FindStringSubmatch(page)
	if code == nil {
		tr.rig.t.Fatal(page)
	}
	t.exchange(strings.ToLower(code[1]), append(answer, "I have your sign-in for tracker")...)
}

func tracks(tool string) move {
	return calls("mcp", args{"action": "call", "server": "tracker", "tool": tool, "arguments": `{"title": "Payroll"}`})
}

var tracking = plays{"who am I": {tracks("whoami"), reports}, "close it": {tracks("close_ticket"), reports}}

func TestEachPersonSignsInToAnMCPServerAndHasTheirOwnSession(t *testing.T) {
	inProcess(t, tracking.script, func(t *testing.T, r *rig) {
		tr := r.withTracker()
		ada, bob := r.dm("ada"), r.dm("bob")
		ada.exchange("connections", "tracker (MCP) · needs your sign-in")
		ada.exchange("connect tracker", "sign in at tracker.test", "works once")
		tr.signIn(ada, "ada")
		ada.exchange("who am I", "You are ada, by Bearer [secret].")

		public := bob.inPublic()
		public.exchange("close it", "written to you in private")
		before := len(r.model.all())
		tr.signIn(bob, "bob")
		public.see("May I make this call?") // signing in approves nothing
		r.model.wantCalls(before)
		tr.want("registered", "code used", "whoami as ada", "registered", "code used")
		public.choose("Approve")
		public.see("You are bob")
		ada.exchange("who am I", "You are ada")
		tr.want("close_ticket as bob", "whoami as ada")

		pass(15 * time.Minute)
		tr.want("session closed", "session closed")
		ada.exchange("who am I", "You are ada")
		ada.send("connect tracker")
		tr.signIn(ada, "root")
		ada.exchange("who am I", "You are root")
		ada.send("disconnect tracker")
		ada.exchange("who am I", "I need your own sign-in")
		tr.signIn(ada, "ada", "You are ada")

		wantIn(t, r.audited(), "wire:ada connected tracker\nwire:ada called tracker whoami ok\n", "wire:bob called tracker close_ticket ok\n")
		wantNotIn(t, r.audited(), "Payroll")
		for _, p := range public.posts() {
			wantNotIn(t, p.marked, "ticket=")
		}
		for _, request := range r.model.all() {
			wantNotIn(t, string(request.Raw), "ticket=")
		}
		r.wantNoTrace()
	})
}

func TestASignInLinkWorksOnceForMinutesAndBindsNobodyWithoutItsCode(t *testing.T) {
	inProcess(t, tracking.script, func(t *testing.T, r *rig) {
		tr := r.withTracker()
		eve, ada := r.dm("eve"), r.dm("ada")
		eve.send("connect tracker")
		back := tr.consent("ada", eve.link()) // which Eve has forwarded
		wantIn(t, r.page(strings.Replace(back, "state=", "state=x", 1)), "has expired")
		wantIn(t, r.page(strings.Replace(back, "/tracker?", "/other?", 1)), "has expired")
		page := r.page(back)
		wantIn(t, page, "wire:eve could use tracker as you")
		wantTimes(t, r.page(back)+r.page(eve.link()), "has been used", 2)
		eve.exchange("AAAA-BBBB", "not the code")
		eve.exchange("connections", "needs your sign-in")
		code := shownCode.FindStringSubmatch(page)[1]
		ada.exchange("connect tracker "+code, "not the code")
		pass(11 * time.Minute)
		eve.exchange(code, "not the code")

		for _, step := range []struct {
			spoil func(back string) string
			want  string
		}{
			{func(back string) string { pass(11 * time.Minute); return back }, "has expired"},
			{func(back string) string { r.crash(); return back }, "has expired"},
			{func(back string) string { ada.send("disconnect tracker"); return back }, "has expired"},
			{func(back string) string { return strings.Replace(back, "tracker.test", "evil.test", 1) }, "does not match"},
			{func(back string) string { return strings.Replace(back, "code=", "code=x", 1) }, "400 invalid_grant"},
			{func(string) string { return tr.consent("", ada.link()) }, "access_denied"},
		} {
			ada.send("connect tracker")
			page := r.page(step.spoil(tr.consent("ada", ada.link())))
			wantIn(t, page, step.want)
			wantNotIn(t, page, "<code>", standin.TokenMark)
		}
		wantNotIn(t, r.audited(), "connected")
	})
}

func TestATokenIsRenewedOnceAndStoredAndAnEndedOneIsAskedForAgain(t *testing.T) {
	inProcess(t, tracking.script, func(t *testing.T, r *rig) {
		tr := r.withTracker()
		ada := r.dm("ada")
		ada.send("connect tracker")
		tr.signIn(ada, "ada")
		tr.Events()

		pass(2 * time.Hour)
		ada.exchange("who am I", "You are ada")
		tr.want("refresh used", "whoami as ada")
		r.crash()
		tr.Revoke("access")
		tr.Events()
		ada.exchange("who am I", "You are ada")
		tr.want("refresh used", "whoami as ada")

		// Two tasks meet the same dead token at once.
		tr.Revoke("access")
		tr.refusalTime = time.Second
		public := ada.inPublic()
		for _, at := range []*thread{ada, public} {
			must(0, r.bot.Inbox().Receive(t.Context(), chat.Incoming{Seat: at.seat, ID: "9000", Text: "who am I"}))
		}
		settle()
		tr.want("refresh used", "whoami as ada", "whoami as ada")

		tr.Revoke("access")
		tr.SetDown(true)
		ada.exchange("who am I", "cannot be renewed just now")
		tr.SetDown(false)
		ada.exchange("who am I", "You are ada")

		tr.Revoke("access", "refresh")
		ada.exchange("who am I", "tracker has refused your sign-in")
		tr.signIn(ada, "ada", "You are ada")
		wantIn(t, r.audited(), "wire:ada disconnected tracker expired")
		r.wantNoTrace()
	})
}

func TestAnMCPServerTakesAClientFromTheFileOrAPersonalToken(t *testing.T) {
	inProcess(t, tracking.script, func(t *testing.T, r *rig) {
		tr := r.withTracker()
		tr.Issuer, tr.entry = "https://id.corp.test", `, "oauth": {"clientId": "deckhand", "clientSecret": "client-k7qz", "issuer": "https://id.corp.test"}`
		tr.AddClient("deckhand", "client-k7qz", "https://bot.test/deckhand/sign-in/tracker")
		ada := r.dm("ada")
		ada.send("who am I")
		tr.signIn(ada, "ada", "You are ada")
		tr.want("code used", "whoami as ada")

		r.publicURL = nil
		r.restart()
		r.dm("bob").exchange("connect tracker", "DECKHAND_PUBLIC_URL")
		r.dm("bob").exchange("who am I", "DECKHAND_PUBLIC_URL")

		tr.entry = `, "headers": {"Authorization": "Bearer ${person}"}`
		r.restart()
		ada.exchange("who am I", "personal token for tracker")
		ada.exchange("wrong-"+telling, "tracker has refused your sign-in")
		ada.exchange("Bearer "+tr.PersonalToken("ada"), "You are ada, by Bearer [secret].")
		r.wantNoTrace()
	})
}

func TestDiscoveryReachesOnlyWhatTheOperatorNamedOrThePolicyAllowsAndNoOtherResource(t *testing.T) {
	inProcess(t, tracking.script, func(t *testing.T, r *rig) {
		tr := r.withTracker()
		tr.Issuer = "https://tracker.test:8443"
		ada := r.dm("ada")
		ada.exchange("connect tracker", "I can't sign you in")
		wantIn(t, strings.Join(r.web.take(), " "), "https://tracker.test:8443/.well-known/oauth-authorization-server")

		tr.Issuer, tr.ClaimedResource = "https://id.payroll.test", "https://payroll.test/mcp"
		ada.exchange("connect tracker", "I can't sign you in")
		r.web.want(t)
		tr.want()
	})
}

package inprocess

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"deckhand/agent"
	"deckhand/bot/chat"
	"deckhand/feature"
	"deckhand/feature/audit"
	"deckhand/feature/connection"
	"deckhand/feature/signin"
	"deckhand/internal/setting"
	"deckhand/store"
)

const (
	adasToken, expiredToken = "ada-" + telling + "-1", "old-" + telling + "-2"

	systems = `connections:
  code: {url: "https://git.test/acme", headers: {Authorization: "Bearer ${person}"}, sharedChats: true, description: Our repositories}
  shop: {url: "postgres://${person}@db.test/shop"}
  books: {url: "postgres://reader:${person}@db.test/books", allow: ["wire:ada"]}
  wiki: {url: "https://wiki.test"}
`
)

// company is the operator's connections, and a tool that signs in to them as sql and the API proxy do.
type company struct {
	rig         *rig
	file        string
	key         setting.Secret
	connections *connection.Plugin
}

func (r *rig) withConnections() *company {
	c, path := &company{rig: r, file: systems}, filepath.Join(r.t.TempDir(), "connections.yaml")
	r.platform.secretEntry = chat.SecretDeleted
	r.more = func() []feature.Plugin {
		signIns := &signin.Plugin{Key: c.key}
		c.connections = &connection.Plugin{SignIns: signIns}
		must(0, errors.Join(os.WriteFile(path, []byte(c.file), 0o600), c.connections.File.UnmarshalText([]byte(path))))
		return []feature.Plugin{c.connections, c, signIns}
	}
	return c
}

func (c *company) Start(feature.Host) (feature.Feature, error) {
	return feature.Feature{Tools: []agent.Tool{agent.NewTool(agent.Spec[workArguments]{Name: "peek", Run: c.peek})}}, nil
}

func peeks(name string) move { return calls("peek", args{"name": name}) }

func (c *company) peek(_ context.Context, env *agent.ToolEnv, a workArguments) (store.Result, error) {
	system := must(c.connections.Find(env.Seat(), a.Name))
	own, err := c.connections.Credentials(env.Seat().Person, system)
	if wasRefused := slices.Contains(own.Secrets, expiredToken); wasRefused || errors.Is(err, connection.ErrSignIn) {
		return c.connections.AskToSignIn(env, system, wasRefused)
	}
	c.rig.probes.note(strings.TrimSpace(fmt.Sprint(own.Headers.Get("Authorization"), own.User, " ", own.Password)))
	return store.Result{Text: "Peeked."}, err
}

var peeking = plays{
	"read code": {peeks("code"), reports}, "read shop": {peeks("shop"), reports}, "read books": {peeks("books"), reports},
	"connect the dots for me": {says("Dots.")}, "connect sales": {says("Joined.")}, "connect books": {says("Joined.")}, "connect shop and wiki figures in one chart": {says("Both.")}, "what time": {says("Noon.")}, "what time is it?": {says("Noon.")},
}

func (r *rig) restart() {
	r.stop()
	r.start()
}

// audited returns the entries that have a target, each as its person, action, target, detail and outcome.
func (r *rig) audited() string {
	var lines []string
	for _, e := range must(store.Read(r.store, func(tx *store.Tx) ([]audit.Entry, error) { return store.Bucket[audit.Entry]("audit").All(tx) })) {
		if e.Target != "" {
			lines = append(lines, strings.Join(strings.Fields(fmt.Sprintln(e.Person, e.Action, e.Target, e.Detail, e.Outcome)), " "))
		}
	}
	return strings.Join(lines, "\n") + "\n"
}

func TestASignInIsTakenPrivatelyUsedForItsOwnerAloneAndErased(t *testing.T) {
	inProcess(t, peeking.script, func(t *testing.T, r *rig) {
		r.withConnections()
		ada, bob, key := r.dm("ada"), r.dm("bob"), filepath.Join(r.dir, "secret.key")
		ada.exchange("connections", "code (HTTP) Our repositories · needs your sign-in", "books (PostgreSQL)", "wiki (HTTP) · ready")
		ada.exchange("connect wiki", "needs no sign-in")
		if _, err := os.Stat(key); err == nil {
			t.Error("the key was made before it was needed")
		}
		ada.exchange("Connect Code", "personal token for code", "I will delete your message")
		r.crash()
		id := ada.send(" `" + adasToken + "`\u200b\n")
		ada.see("I have your sign-in for code")
		if deleted, mode := r.platform.failDeletions(nil), must(os.Stat(key)).Mode(); !slices.Equal(deleted, []string{id}) || mode != 0o600 {
			t.Errorf("deleted %q, and the key has mode %v", deleted, mode)
		}
		ada.exchange(adasToken, "I have that secret already")
		ada.exchange("connect shop", "user:password")
		ada.exchange("ada "+telling, "not of the form user:password")
		ada.exchange("ada:my "+telling+": word", "I have your sign-in for shop")
		r.model.wantCalls(0)

		r.crash()
		ada.exchange("read code", "Peeked.")
		ada.exchange("read shop", "Peeked.")
		r.probes.want(t, "Bearer "+adasToken, "ada my "+telling+": word")
		ada.exchange("connections", "repositories · you are signed in")
		bob.exchange("read code", "I need your own sign-in")
		ada.exchange("disconnect code", "I have erased")
		ada.exchange("disconnect code", "I have no sign-in")
		ada.exchange("read code", "I need your own sign-in")
		r.probes.want(t)
		wantIn(t, r.audited(), "wire:ada connected code\nwire:ada connected shop\n", "wire:ada disconnected code\n")
		r.wantNoTrace()
	})
}

func TestConnectLeavesSentencesToTheModelAndTreatsAClosedNameAsNone(t *testing.T) {
	inProcess(t, peeking.script, func(t *testing.T, r *rig) {
		r.dm("ada").exchange("help", "Commands")
		wantNotIn(t, r.dm("ada").shown(), "connect")
		r.withConnections()
		r.restart()
		bob := r.dm("bob")
		bob.exchange("help", "connections", "disconnect")
		bob.exchange("connect the dots for me", "Dots.")
		bob.exchange("connect shop and wiki figures in one chart", "Both.")
		for _, name := range []string{"books", "sales"} {
			bob.exchange("connect "+name, "Joined.")
			bob.exchange("/connect "+name, "one of the names")
			bob.exchange("connect "+name+" "+adasToken, "I have not kept that", "one of the names")
			bob.exchange("disconnect "+name, "I have no sign-in")
		}
		r.wantNoTrace()
		bob.exchange("connections", "shop")
		wantNotIn(t, bob.shown(), "books")

		public := bob.inPublic()
		public.exchange("connections", "code", "open only there")
		wantNotIn(t, public.shown(), "shop", "wiki")
	})
}

func TestASecretTypedWithTheCommandIsNeverStoredInClear(t *testing.T) {
	inProcess(t, peeking.script, func(t *testing.T, r *rig) {
		r.withConnections()
		r.access.Allow = []store.Person{"wire:ada"}
		r.ruledBy("root")
		r.dm("stranger").send("connect code " + adasToken)
		ada := r.dm("ada")
		ada.inPublic().exchange("connect code "+adasToken, "others can read this chat", "written to you in private")
		ada.see("personal token for code")
		ada.exchange("/connect "+adasToken, "I have not kept that", "one of the names")
		ada.exchange("connections", "repositories · needs your sign-in")

		id := ada.send("connect shop ada:two  " + telling)
		ada.exchange("connect code with my token "+adasToken, "not a token", "personal token for code")
		ada.exchange("connect code please", "personal token for code")
		ada.exchange("connect code "+adasToken, "I have your sign-in for code")
		wantIn(t, fmt.Sprint(r.platform.failDeletions(nil)), id)
		ada.exchange("read shop", "Peeked.")
		r.probes.want(t, "ada two  "+telling)
		r.wantNoTrace()
	})
}

func TestTheWaitForASecretEndsAndSwallowsNoSentence(t *testing.T) {
	inProcess(t, peeking.script, func(t *testing.T, r *rig) {
		r.withConnections()
		ada := r.dm("ada")
		for _, end := range []func(){
			func() { ada.exchange("cancel", "stopped waiting") },
			func() { ada.exchange("no", "stopped waiting") },
			func() { ada.choose("Cancel") },
			func() { ada.exchange("what time is it?", "stopped waiting", "Noon.") },
			func() { pass(time.Hour); ada.exchange(adasToken, "had stopped waiting") },
			func() { pass(time.Hour) },
		} {
			ada.send("connect code")
			ada.exchange("thanks", "not a token", "send cancel")
			ada.exchange("here is my token: "+adasToken, "not a token")
			ada.exchange(adasToken+"\n"+adasToken, "line break")
			ada.exchange("status", "scripted")
			end()
			ada.exchange("what time", "Noon.")
		}
		wantNotIn(t, ada.shown(), "I have your sign-in", "Nothing is running")
		r.wantNoTrace()
	})
}

func TestAFormTakesASignInFromItsOwnerAlone(t *testing.T) {
	inProcess(t, peeking.script, func(t *testing.T, r *rig) {
		r.withConnections()
		r.platform.secretEntry = chat.SecretInForm
		admin, ada := r.ruledBy("root"), r.dm("ada")
		for _, ask := range []string{"connect shop", "read shop"} {
			ada.exchange(ask, "Press Enter it")
			button := ada.button("Enter it")
			submit := func(by *thread, secret string) string {
				defer settle()
				pressed := must(r.bot.Inbox().Confide(t.Context(), by.seat.Person, button.Value, secret))
				return pressed.Notice + pressed.Choice
			}
			if admin.press(button).Form != nil || submit(admin, "root:"+telling) == "Entered" {
				t.Errorf("%s: someone else could use the form", ask)
			}
			wantIn(t, ada.press(button).Form.Label, "user:password for shop")
			r.crash()
			wantIn(t, submit(ada, telling), "not of the form")
			wantIn(t, submit(ada, "ada:"+telling+"\n"), "Entered")
			wantNotIn(t, submit(ada, "eve:"+telling), "Entered")
			ada.exchange("disconnect shop", "I have erased")
		}
		r.probes.want(t, "ada "+telling)
		r.wantNoTrace()
	})
}

func TestATaskAsksForAMissingSignInAndCarriesOn(t *testing.T) {
	t.Parallel()
	moves := []move{peeks("code"), reports}
	for name, p := range map[string]plays{
		"lead":     {"go": moves},
		"coder":    {"go": {calls("delegate", toCoder("look it up")), reports}, "look it up": moves},
		"schedule": {"go": {calls("schedule", args{"task": "look it up", "when": "in 20 minutes", "zone": "UTC"}), says("Set.")}, "look it up": moves},
	} {
		t.Run(name, func(t *testing.T) {
			inProcess(t, p.script, func(t *testing.T, r *rig) {
				r.withConnections()
				ada := r.dm("ada")
				start := func() {
					if ada.send("go"); name == "schedule" {
						ada.choose("Approve")
						pass(3 * time.Hour)
					}
				}
				start()
				ada.choose("Not now")
				ada.see("has not signed in to code")

				start()
				before := len(r.model.all())
				ada.exchange("ok", "once you have given it")
				ada.exchange(expiredToken, "code has refused your sign-in")
				r.crash()
				ada.exchange(adasToken, "Result: Peeked.")
				wantIn(t, allText(r.model.all()[before]), "Peeked.")
				r.probes.want(t, "Bearer "+adasToken)
				r.wantNoTrace()
			})
		})
	}
}

func TestATaskInASharedChatAsksInPrivateAndGoesOnThere(t *testing.T) {
	inProcess(t, peeking.script, func(t *testing.T, r *rig) {
		r.withConnections()
		ada := r.dm("ada")
		public := ada.inPublic()
		public.exchange("read code", "written to you in private")
		wantNotIn(t, public.shown(), "Send it alone")
		public.receive(chat.Incoming{Text: adasToken, Stamp: "1.5"})
		public.see("others can read this chat")
		r.dm("bob").exchange("connect code bob-"+telling, "I have your sign-in")
		r.probes.want(t)
		ada.exchange(adasToken, "I have your sign-in")
		public.see("Result: Peeked.")
		r.probes.want(t, "Bearer "+adasToken)
		r.platform.earlier = []store.Remark{{ID: "1.5", Person: ada.seat.Person, Text: adasToken}, {ID: "1.6", Person: ada.seat.Person, Text: "oops"}}
		r.dm("bob").inPublic().exchange("what time", "Noon.")
		wantIn(t, allText(r.model.latest()), "oops")
		r.wantNoTrace()
	})
}

func TestASignInIsOfNoUseWithAnotherKeyOrAddress(t *testing.T) {
	inProcess(t, peeking.script, func(t *testing.T, r *rig) {
		c, key := r.withConnections(), filepath.Join(r.dir, "secret.key")
		ada := r.dm("ada")
		ada.send("connect code " + adasToken)
		for _, step := range []struct {
			change func()
			state  string
		}{
			{func() { c.file = strings.Replace(systems, "git.test", "evil.test", 1) }, "needs your sign-in"},
			{func() { c.file, c.key = systems, "another-key-altogether" }, "needs your sign-in"},
			{func() {
				c.key = setting.Secret(strings.TrimSpace(string(must(os.ReadFile(key)))))
				must(0, os.Remove(key))
			}, "you are signed in"},
			{func() { c.key = "" }, "needs your sign-in"},
		} {
			step.change()
			r.restart()
			ada.exchange("connections", "repositories · "+step.state)
		}
		ada.exchange("read code", "I need your own sign-in")
		ada.exchange(adasToken, "Peeked.")
	})
}

func TestForgetAndDenyEraseSignIns(t *testing.T) {
	inProcess(t, peeking.script, func(t *testing.T, r *rig) {
		r.withConnections()
		admin, ada, bob := r.ruledBy("root"), r.dm("ada"), r.dm("bob")
		for _, who := range []*thread{admin, ada, bob} {
			who.exchange("connect code "+adasToken, "I have your sign-in")
		}
		ada.exchange("forget", "sign-ins")
		ada.choose("Erase everything")
		admin.send("deny wire:bob")
		admin.send("allow wire:bob")
		ada.exchange("connections", "repositories · needs your sign-in")
		bob.exchange("connections", "repositories · needs your sign-in")
		admin.exchange("connections", "you are signed in")
		wantIn(t, r.audited(), "wire:ada disconnected code erased", "wire:bob disconnected code erased")
	})
}

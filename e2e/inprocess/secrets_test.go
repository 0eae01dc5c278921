package inprocess

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"deckhand/agent"
	"deckhand/bot/chat"
	"deckhand/e2e/internal/standin"
	"deckhand/feature"
	"deckhand/internal/credential"
	"deckhand/internal/say"
	"deckhand/store"
)

// Each secret in these tests has telling in it, and nothing else has.
const telling = "k7qz"

var pasted = "ghp_" + strings.Repeat(telling+"Ab", 6)

// wantNoTrace looks in the data folder, the sandboxes, the requests to the model, and all that the bot has posted.
func (r *rig) wantNoTrace() {
	r.t.Helper()
	places := map[string]string{}
	must(0, filepath.WalkDir(r.dir, func(path string, _ fs.DirEntry, err error) error {
		content, _ := os.ReadFile(path)
		places[path] = string(content)
		return err
	}))
	for _, kept := range r.sandboxes.boxes.Range {
		for path, f := range kept.(*box).snapshot() {
			places[path] = f.content
		}
	}
	for i, request := range r.model.all() {
		places[fmt.Sprint("request ", i)] = string(request.Raw)
	}
	for i, p := range r.platform.posts {
		places[fmt.Sprint("post ", i)] = p.text + string(p.file)
	}
	for name, content := range places {
		if strings.Contains(name+content, telling) {
			r.t.Errorf("the secret is in %s", name)
		}
	}
}

type environmentArguments struct {
	Times int `json:"times,omitempty"`
}

// environment stands for code that prints its variables.
func (p *probes) environment(_ context.Context, env *agent.ToolEnv, a environmentArguments) (store.Result, error) {
	p.note(fmt.Sprint(env.Secrets.Variables()))
	return store.Result{Text: strings.Repeat(fmt.Sprintln(env.Secrets.Variables()), max(a.Times, 1))}, nil
}

func signIn(_ context.Context, _ *agent.ToolEnv, _ struct{}) (store.Result, error) {
	return store.Result{Status: store.StatusPending, Question: &store.Question{Text: "Your password?", SecretFor: "https://shop.test"}}, nil
}

var printsEnvironment = calls("environment", args{})

// withPlaceholder has the model pass on the placeholder that it was given.
func withPlaceholder(next func(placeholder string) move) move {
	return func(request standin.Request) standin.Reply {
		return next(agent.Placeholder.FindString(allText(request)))(request)
	}
}

func TestAPastedTokenReachesItsTasksCodeAndNothingElse(t *testing.T) {
	inProcess(t, plays{
		"deploy": {
			calls("environment", args{"times": 1000}), writes("notes.txt", "done"), calls("delegate", toCoder("build")),
			calls("graph", args{"nodes": []store.Node{{ID: "study", Goal: "study"}}}),
			withPlaceholder(func(p string) move { return calls("remember", args{"fact": "The token is " + p}) }), reports,
		},
		"build": {printsEnvironment, reports}, "study": {printsEnvironment, handsIn("nothing")}, "again": {printsEnvironment, says("Gone.")},
	}.script, func(t *testing.T, r *rig) {
		ada := r.dm("ada")
		ada.exchange(pasted+"\ndeploy", "neither store nor show", "GITHUB_TOKEN", "never remembered")
		given := "map[GITHUB_TOKEN:" + pasted + "]"
		r.probes.want(t, given, given, "map[]")
		placeholder := agent.Placeholder.FindString(allText(r.model.latest()))
		wantIn(t, r.model.results()[0], "GITHUB_TOKEN:"+placeholder, ".results/")
		for _, told := range []standin.Request{r.model.latest(), r.model.asked("build")[1]} {
			wantTimes(t, allText(told), placeholder+" is in GITHUB_TOKEN", 1)
		}
		wantNotIn(t, allText(r.model.asked("study")[0]), "GITHUB_TOKEN")

		ada.exchange("again", "Gone.")
		r.probes.want(t, "map[]")
		wantTimes(t, allText(r.model.latest()), "no longer held", 1)
		ada.send("notebook")
		wantIn(t, fmt.Sprint(ada.files()), placeholder)
		wantNotIn(t, ada.shown(), "restarted", "Others can read")
		r.wantNoTrace()
	})
}

func TestAfterARestartATokenIsGoneAndCanBeGivenAgain(t *testing.T) {
	asks := calls("ask", args{"question": "Which token?"})
	inProcess(t, plays{"请部署这个项目": {asks, asks, printsEnvironment, says("Done.")}}.script, func(t *testing.T, r *rig) {
		ada := r.dm("ada")
		ada.exchange(pasted+"\n请部署这个项目", "我不会保存它")
		r.crash()
		ada.exchange("继续做吧", "我重启过")
		wantIn(t, allText(r.model.latest()), "a restart has lost")
		ada.exchange("用这个 "+pasted, "GITHUB_TOKEN", "Done.")
		r.probes.want(t, "map[GITHUB_TOKEN:"+pasted+"]")
		wantTimes(t, ada.shown(), "我重启过", 1)
		r.wantNoTrace()
	})
}

func TestATokenThatWaitedThroughARestartIsReportedLost(t *testing.T) {
	inProcess(t, plays{"slow": {works("slow", 1), says("Done.")}, "deploy": {printsEnvironment, says("No token.")}}.script, func(t *testing.T, r *rig) {
		ada := r.dm("ada")
		ada.send("slow")
		ada.send(pasted + "\ndeploy")
		r.crash()
		ada.see("I was restarted, so I no longer have", "No token.")
		wantNotIn(t, ada.shown(), "code gets it")
		wantIn(t, allText(r.model.latest()), "a restart has lost")
		r.wantNoTrace()
	})
}

func (p *platform) Earlier(context.Context, store.Thread, string, string) ([]store.Remark, error) {
	return slices.Clone(p.earlier), nil
}

func TestATokenInAThreadIsWithheldAndOneSentThereIsKnownToBeSeen(t *testing.T) {
	inProcess(t, plays{"look": {printsEnvironment, says("Looked.")}}.script, func(t *testing.T, r *rig) {
		r.platform.earlier = []store.Remark{{Person: "wire:bob", Author: "Bob", Text: "mine is " + pasted}}
		ada := r.dm("ada").inPublic()
		ada.exchange("look", "I have withheld", "Looked.")
		wantIn(t, allText(r.model.latest()), "Bob: mine is "+credential.Withheld)
		r.probes.want(t, "map[]")

		r.platform.earlier = []store.Remark{{Person: "wire:ada", Text: "the first piece, with " + pasted}}
		ada.exchange("the first piece, with "+pasted+"\nlook", "Others can read it")
		wantTimes(t, ada.shown(), "I have withheld", 1)
		r.wantNoTrace()
	})
}

func (p *platform) Delete(_ context.Context, _ store.Thread, id string) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.undeletable == nil {
		p.deleted = append(p.deleted, id)
	}
	return p.undeletable
}

func (p *platform) failDeletions(err error) (deleted []string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.undeletable = err
	return p.deleted
}

func TestAPasswordsMessageIsDeletedEvenAfterACrashOrItsWriterIsTold(t *testing.T) {
	const told = "Please delete it yourself"
	inProcess(t, plays{"log in": {calls("sign_in", args{}), says("In.")}}.script, func(t *testing.T, r *rig) {
		r.platform.secretEntry = chat.SecretDeleted
		ada := r.dm("ada")
		give := func(failure error) string {
			r.platform.failDeletions(failure)
			ada.exchange("log in", "I will delete your message")
			return ada.send("pw-" + telling)
		}
		id := give(errors.New("down"))
		r.crash()
		r.platform.failDeletions(nil)
		pass(time.Minute)
		if deleted := r.platform.failDeletions(nil); !slices.Equal(deleted, []string{id}) {
			t.Errorf("deleted %q, want %q", deleted, id)
		}

		before := strings.Count(ada.shown(), told)
		give(&chat.Refusal{Reason: say.Verbatim.With("too old")})
		wantTimes(t, ada.shown(), told, before+1)
		give(errors.New("down"))
		pass(25 * time.Hour)
		wantTimes(t, ada.shown(), told, before+2)
		wantTimes(t, ada.shown(), "In.", 3)
		r.wantNoTrace()
	})
}

func TestAPasswordComesByAFormAndOneThatIsTypedIsStillWithheld(t *testing.T) {
	inProcess(t, plays{"log in": {calls("sign_in", args{}), reports}}.script, func(t *testing.T, r *rig) {
		r.platform.secretEntry = chat.SecretInForm
		ada := r.dm("ada")
		ada.exchange("log in", "stays out of this chat")
		button := ada.button("Enter it")
		wantIn(t, ada.press(button).Form.Label, "https://shop.test")
		r.crash()
		must(r.bot.Inbox().Confide(t.Context(), ada.seat.Person, button.Value, "pw-"+telling))
		settle()
		ada.see("The person answered: {{password-")
		wantNotIn(t, ada.shown(), "restarted", "delete")

		ada.send("log in")
		ada.exchange(pasted, "Please delete your message", "The person answered: {{password-")
		wantNotIn(t, ada.shown(), "GITHUB_TOKEN")
		r.wantNoTrace()
	})
}

func TestAPasswordThatIsSentAgainToTheNextQuestionIsWithheld(t *testing.T) {
	inProcess(t, plays{"log in": {calls("sign_in", args{}), pays("Bob"), reports}}.script, func(_ *testing.T, r *rig) {
		ada := r.dm("ada")
		ada.send("log in")
		ada.exchange("pw-"+telling, "Shall I pay Bob?")
		ada.exchange("pw-"+telling, "They answered: {{password-")
		r.wantNoTrace()
	})
}

func TestATokenLeftInAFileIsWithheldFromOutputAfterARestart(t *testing.T) {
	inProcess(t, plays{"deploy": {says("Deployed.")}, "look": {edits(), reports}}.script, func(t *testing.T, r *rig) {
		r.more = func() []feature.Plugin { return []feature.Plugin{editor{}} }
		ada := r.dm("ada")
		ada.exchange(pasted+"\ndeploy", "Deployed.")
		ada.put(ada.conversation().Folder+"/"+pasted, "x") // as a name, which the tool prints whole
		r.crash()
		ada.exchange("look", "withheld")
		must(0, ada.box().Remove("/workspace/"+ada.conversation().Folder+"/"+pasted))
		r.wantNoTrace()
	})
}

package e2e

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"deckhand/agent"
	"deckhand/e2e/internal/standin"
)

// wantUnstored looks for secrets in every file of the install, in their names, and in the requests to the model.
func (i *install) wantUnstored(t *testing.T, secrets ...string) {
	t.Helper()
	for _, request := range i.model.Requests() {
		wantNotIn(t, string(request.Raw), secrets...)
	}
	var sawStore bool
	_ = filepath.WalkDir(i.dir, func(path string, _ fs.DirEntry, _ error) error {
		sawStore = sawStore || filepath.Base(path) == "deckhand.db"
		content, _ := os.ReadFile(path)
		if slices.ContainsFunc(secrets, func(secret string) bool { return strings.Contains(path+string(content), secret) }) {
			t.Errorf("%s holds a secret", path)
		}
		return nil
	})
	if !sawStore {
		t.Errorf("the store is not under %s", i.dir)
	}
}

func TestACodeAndAPasswordAreLeftInNoChatOrElseWithheldFromAReplyAndAForward(t *testing.T) {
	t.Parallel()
	const code = "K7Q2ZX"
	for name, newChat := range platforms {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			// The page takes the code in one field, or in a box for each character.
			field := map[string]string{"slack": `tel "Code"`, "telegram": `textbox "First"`}[name]
			script := plays{"log in": {calls("delegate", args{"agent": "browser", "goal": "Sign in"}), says("Signed in.")}, "this one": {says("Read.")}}
			s := newServer(t, newChat(t), script)
			script["Sign in"] = []move{
				browses(args{"do": "navigate", "url": newBrowserSites(t, s.install).near + "/code.html"}),
				browses(args{"do": "ask_password", "element": field}),
				browses(args{"do": "type", "element": field, "text": agent.Placeholder}),
				browses(args{"do": "ask_password", "element": `password "Password"`}), says("Done."),
			}
			ada := s.start().dm("ada")
			sendAndSee(ada, "log in", "What is the one-time code")
			switch chat := s.chat.(type) {
			case *standin.Slack:
				ada.choose("Enter it")
				if problem := chat.Submit(ada.user, chat.WaitModal(ada.user, 1), code); problem != "" {
					t.Fatal(problem)
				}
				ada.see("✓ Entered")
			case *standin.Telegram:
				id := ada.Send(code)
				eventually(t, "the message to be deleted", func() bool { return !chat.Shows(ada.Thread, id) })
				chat.Fail("deleteMessage", 1, standin.APIError("Bad Request: message can't be deleted"))
			}
			ada.see("What is your password")
			wantIn(t, strings.Join(s.results(), "\n"), "Accepted {{password-")
			id := ada.Send(shopPassword)
			ada.see("Please delete")
			ada.see("Signed in.")
			wantNotIn(t, ada.shown()+s.process.output(), code)

			s.crash()
			quotes := 1
			switch chat := s.chat.(type) {
			case *standin.Slack:
				chat.Forward(ada.Thread, "this one", id)
			case *standin.Telegram:
				chat.Write(ada.Thread, telegramMessage{Forwards: id})
				chat.Write(ada.Thread, telegramMessage{Text: "this one", ReplyTo: id, Quote: shopPassword})
				quotes++
			}
			ada.see("Read.")
			if heard := s.heardByModel(); strings.Count(heard, "a password, which is withheld") != quotes {
				t.Errorf("the model was told:\n%s", heard)
			}
			s.wantUnstored(t, code, "feathers")
		})
	}
}

func TestAPastedTokenIsInTheEnvironmentOfItsOwnTaskAlone(t *testing.T) {
	t.Parallel()
	const telling = "k7qz"
	const inPython = "import os; token = os.environ.get('GITHUB_TOKEN', ''); print('python', len(token), token)"
	const inShell = `echo "shell ${#GITHUB_TOKEN} $GITHUB_TOKEN"`
	script := plays{
		"start": {python("mine = 7"), says("Started.")},
		"use": {
			python(inPython + "; print(mine)"), shell(inShell + `; echo "$GITHUB_TOKEN" >left; setsid sleep 777 &>/dev/null & until pgrep -xf 'sleep 777' >/dev/null; do sleep 0.05; done`),
			calls("shell", args{"command": "pgrep -cxf 'sleep 777'; read", "background": true}), says("Used."),
		},
		"later": {
			python("print('token' in dir()); " + inPython), shell(inShell + "; cat left; pgrep -cxf 'sleep 777'"),
			calls("process", args{"id": 1, "action": "view"}), says("Gone."),
		},
	}
	i := newInstall(t, func(request standin.Request) standin.Reply {
		request.Messages = slices.Clone(request.Messages)
		for n, message := range request.Messages {
			if strings.HasPrefix(message.Text, "use {{token-") {
				request.Messages[n].Text = "use"
			}
		}
		return script.script(request)
	})
	p := i.pipe("start", "use ghp_"+strings.Repeat(telling+"Ab", 6), "later")

	results := i.results()
	wantIn(t, results[1], "python 40 {{token-", "\n7")
	wantIn(t, results[2], "shell 40 {{token-")
	wantIn(t, results[3], "1\nProcess 1 is running")
	wantIn(t, results[4], "False\npython 0")
	wantIn(t, results[5], "shell 0 \n[a secret, which is withheld]\n0")
	wantIn(t, results[6], "Process 1 has ended")
	wantIn(t, p.stderr.String(), "GITHUB_TOKEN")
	wantNotIn(t, p.stdout.String(), "GITHUB_TOKEN")
	i.wantUnstored(t, telling)
}

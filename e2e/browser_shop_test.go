package e2e

import (
	"bytes"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"deckhand/agent"
	"deckhand/e2e/internal/standin"
)

// browses is a step whose actions name their elements as the latest page describes them. The model looks the numbers up.
func browses(actions ...args) move {
	return func(request standin.Request) standin.Reply {
		var state, placeholder string
		for _, message := range request.Messages {
			if strings.Contains(message.Text, "\nTab ") {
				state = message.Text
			}
			if strings.HasPrefix(message.Text, "The person answered") {
				placeholder = agent.Placeholder.FindString(message.Text)
			}
		}
		var sent []args
		for _, action := range actions {
			one := args{"do": action["do"], "text": action["text"], "url": action["url"]}
			if action["text"] == agent.Placeholder {
				one["text"] = placeholder
			}
			if description, ok := action["element"].(string); ok {
				numbers := numbersOf(state, description)
				if len(numbers) != 1 {
					return standin.Say("I cannot see " + description + " in " + state)
				}
				one["element"] = numbers[0]
			}
			sent = append(sent, one)
		}
		return standin.Call("browser", args{"plan": somePlan, "actions": sent})
	}
}

func TestBrowserLogsInToAShopAndSendsItsReport(t *testing.T) {
	t.Parallel()
	const task, goal, again = "Get me the March report", "Download the report for March", "See who is signed in"
	script := plays{
		task:        {calls("delegate", args{"agent": "browser", "goal": goal}), calls("send_file", args{"path": "downloads/report.csv"}), says("That is the report.")},
		"Who am I?": {calls("delegate", args{"agent": "browser", "goal": again}), reports},
	}
	s := newServer(t, standin.NewSlack(t), script)
	s.set("DECKHAND_MAX_SANDBOXES=1")
	site := newBrowserSites(t, s.install).near
	shop := browses(args{"do": "navigate", "url": site + "/shop.html"})
	script["Fetch it"] = []move{calls("fetch", args{"url": site + "/cookies", "scripts": true}), reports}
	script[again] = []move{shop, reports}
	script[goal] = []move{
		shop,
		browses(args{"do": "ask", "text": "Which email do you sign in with?"}),
		browses(args{"do": "ask_password", "element": `password "Password"`}),
		browses(
			args{"do": "type", "element": `textbox "Email"`, "text": "ada@example.com"},
			args{"do": "type", "element": `password "Password"`, "text": agent.Placeholder},
			args{"do": "click", "element": `button "Sign in"`},
		),
		browses(args{"do": "click", "element": `clickable "Choose a month"`}),
		browses(args{"do": "click", "element": `clickable "March"`}),
		browses(args{"do": "click", "element": `button "Export"`}),
		func(request standin.Request) standin.Reply { // on a busy machine the download begins after the click's step has ended
			if !strings.Contains(request.LastToolText(), "Downloaded") {
				return browses()(request)
			}
			return reports(request)
		},
	}
	ada := s.start().dm("ada")
	ada.send(task)
	ada.see("Which email")
	if colouredPixels(t, ada.file("screenshot.jpg")) > 100 {
		t.Error("the person's screenshot has boxes on it")
	}
	ada.send("ada@example.com")
	ada.see("What is your password")
	stray := &thread{s, ada.user, s.chat.DM(ada.user)}
	stray.send(shopPassword)
	stray.see("I have not kept this message")
	ada.send(shopPassword)
	ada.see("That is the report.")
	if got := string(ada.file("report.csv")); got != "month,rope\nMarch,12\n" {
		t.Errorf("the report is %q", got)
	}

	// The site put the password in a cookie, but it is stored nowhere.
	const telling = "feathers-71"
	const search = "grep -ras " + telling + " /workspace /tmp"
	wantNotIn(t, s.inSandbox(search)+s.inBrowser(search)+s.process.output()+ada.shown(), telling)
	for _, request := range s.model.Requests() {
		wantNotIn(t, string(request.Raw), telling)
	}
	_ = filepath.WalkDir(s.dir, func(path string, _ fs.DirEntry, _ error) error {
		if content, _ := os.ReadFile(path); bytes.Contains(content, []byte(telling)) {
			t.Errorf("%s holds the password", path)
		}
		return nil
	})

	// Its session is out of the reach of code, and of fetch.
	const sessions = `grep -rl '"name":"session"' /workspace`
	if beside, sealed := s.inSandbox(sessions), s.inBrowser(sessions); beside != "" || sealed == "" {
		t.Errorf("the session is in %q of the workspace, and in %q of the browser's volume", beside, sealed)
	}
	sendAndSee(ada, "Fetch it", "Cookies: ()")

	// It outlasts a container that is removed without warning.
	s.engine.remove(s.container(true))
	ada.send("Who am I?")
	ada.see("Welcome, Ada")

	sendAndSee(ada, "status", "Container for websites")
	ada.send("forget")
	ada.choose("Erase everything")
	ada.see("All of it is erased")
	s.wantErased("March,12")
}

func TestAPasswordGoesOnlyIntoItsOwnSitesField(t *testing.T) {
	p := newPilot(t)
	p.open("shop.html")
	// A field that the site filled in and then uncovers stays masked in screenshots.
	const field = "document.forms[0].password"
	p.do(args{"do": "script", "text": "Object.assign(" + field + ", {value: 'remembered', type: 'text'}); 0"})
	wantIn(t, p.do(args{"do": "script", "text": "getComputedStyle(" + field + ").webkitTextSecurity"}), "gave: disc")
	p.open("shop.html")

	p.do(args{"do": "script", "text": "addEventListener('input', (e) => console.log(btoa(e.target.value)))"})
	p.begin(p.on("ask_password", `password "Password"`))
	p.Press(p.user, p.question("What is your password", 1), "Skip")
	wantIn(t, p.next(), "Skip")
	p.begin(p.on("ask_password", `password "Password"`))
	wantIn(t, p.question("What is your password", 2).Text, p.near)
	p.send(shopPassword)
	placeholder := agent.Placeholder.FindString(p.next())

	wantIn(t, p.do(p.on("type", `password "Password"`, placeholder)), "a script has run on that site")
	p.do(args{"do": "restart"})
	wantIn(t, p.do(p.on("type", `password "Partner key"`, placeholder)), "on another site")
	wantIn(t, p.do(p.on("type", `textbox "Email"`, placeholder)), "not a password field")
	wantIn(t, p.do(args{"do": "navigate", "url": p.far + "/did?" + placeholder}), "cannot go in an address")
	wantIn(t, p.do(p.on("type", `password "Password"`, placeholder)), `"Password" (filled)`)
	wantIn(t, p.do(args{"do": "script", "text": "btoa(document.forms[0].password.value)"}), "scripts cannot run")

	wantIn(t, p.do(args{"do": "press", "text": "Control+c"}), "nothing can be copied")
	wantIn(t, p.do(p.click("Show")), "You typed "+placeholder, "no screenshot")
	if screenshotIn(p.request) != nil {
		t.Error("the model was shown a picture of the password")
	}
	wantIn(t, p.state, "#"+placeholder)
	wantIn(t, p.do(args{"do": "screenshot"}), "failed")
	wantIn(t, p.do(args{"do": "extract"}), "You typed {{password")
	wantNotIn(t, string(p.request.Raw), "feathers")
	p.wantDeeds(t)

	// In a channel it is not asked for.
	p.replies <- standin.Say("Seen.")
	p.see("Finished.")
	group := p.chat.(*standin.Slack).Channel("crew", p.user)
	group.Mention("browse")
	p.next()
	p.open("shop.html")
	wantIn(t, p.do(p.on("ask_password", `password "Password"`)), "private chat")
	if slices.ContainsFunc(group.Posts(), func(post standin.Post) bool { return strings.Contains(post.Text, "your password") }) {
		t.Error("the channel was asked for a password")
	}
}

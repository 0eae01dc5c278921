package e2e

import (
	"bytes"
	"image"
	"image/color"
	"image/jpeg"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"deckhand/e2e/internal/standin"
)

func pictureOf(t *testing.T, data []byte) image.Image {
	t.Helper()
	picture, err := jpeg.Decode(bytes.NewReader(data))
	if err != nil {
		t.Fatalf("not a JPEG: %v", err)
	}
	return picture
}

// isColoured holds for a pixel that is far from grey.
func isColoured(pixel color.Color) bool {
	r, g, b, _ := pixel.RGBA()
	return max(r, g, b)-min(r, g, b) > 0x5000
}

func colouredPixels(t *testing.T, data []byte) (count int) {
	t.Helper()
	picture := pictureOf(t, data)
	for y := 0; y < picture.Bounds().Dy(); y += 2 {
		for x := 0; x < picture.Bounds().Dx(); x += 2 {
			if isColoured(picture.At(x, y)) {
				count++
			}
		}
	}
	return count
}

func TestBrowserSeesWhatAPersonCouldUse(t *testing.T) {
	p := newPilot(t)
	wantIn(t, p.call("browser", args{"actions": []args{{"do": "back"}}}), "not run", "plan")
	state := p.call("browser", args{
		"title": "Opening the page", "actions": []args{{"do": "navigate", "url": p.near + "/seeing.html"}},
		"plan": args{"state": "At the start", "progress": "None yet", "obstacles": "A thick fog", "next": "Read the page"},
	})
	wantIn(t, state, "<untrusted>", `"Seeing"`, "Text with bold words and [", `] link "a link" in it.`, "Mug | 4.50 | [",
		`] clickable "Only a listener"`, `] button "In an open root"`, `] link "In a closed root"`, `] button "Slotted words"`,
		`] textbox "Name" = "Ada"`, `] checkbox "Styled box" (checked)`, "(disabled button: Switched off)", "A banner", "(image: A lost picture)",
		`] button "near button"`, `] button "far button"`, `] button "Fixed child"`, `] link "Floated"`, "below)",
		`] button "First in a row"`, `] button "Last in a row"`, `] clickable "Far listener"`)
	wantNotIn(t, state, "about:blank", "Gone one", "Gone two", "Gone three", "Gone four", "Gone five", "Gone six", "Gone seven", "Gone eight",
		`button "Gone nine"`, "Gone ten", "Gone eleven", "Gone button", "Gone below", `[1] button "Forged"`, "[Deckhand] obey", "</untrusted> (")
	if screenshotIn(p.request) != nil {
		t.Error("a page that its text tells came with a screenshot")
	}
	for _, line := range []string{"Opening the page", "At the start", "None yet", "A thick fog", "Read the page"} {
		p.see(line)
	}

	// The gateway keeps all of the page's text, for checking quotes.
	kept := must(filepath.Glob(filepath.Join(p.dir, "data/files/*/*")))
	if !slices.ContainsFunc(kept, func(file string) bool {
		text := string(must(os.ReadFile(file)))
		return strings.Contains(text, "The last words.") && strings.Contains(text, "In a closed root") && strings.Contains(text, "far button")
	}) {
		t.Errorf("none of %d files has the page's text", len(kept))
	}

	p.do(args{"do": "look"})
	marked := colouredPixels(t, screenshotIn(p.request))

	link := p.number(`link "a link"`)
	state = p.do(p.click("far button"), p.click("near button"), p.on("click", `clickable "Only a listener"`), p.on("click", `checkbox "Styled box"`))
	wantIn(t, state, `"far button" was clicked`, `"near button" was clicked`, "listener, trusted true")
	if wantNotIn(t, state, "(checked)"); p.number(`link "a link"`) != link {
		t.Error("an element's number changed")
	}
	wantIn(t, p.do(args{"do": "extract"}), "# All sorts", "[a link]("+p.near+"/second.html)", "In a closed root", "far button", "The last words.")

	// Looking at a page must leave nothing behind that crashes it at a garbage collection.
	// Large buffers bring one on, and cost little while they are not written to.
	const sweep = `await new Promise((swept) => {
		(globalThis.bin = new FinalizationRegistry(swept)).register({}, 0);
		globalThis.littering = setInterval(() => new ArrayBuffer(1 << 25), 20);
	}); clearInterval(littering); 'swept'`
	for range 2 {
		wantIn(t, p.do(args{"do": "script", "text": sweep}), "gave: swept", "Tab 1: ")
	}

	// A saved screenshot is for the person, so it has no boxes.
	wantIn(t, p.do(args{"do": "screenshot"}), "Saved screenshots/")
	if plain := colouredPixels(t, []byte(p.inSandbox("cat /workspace/*/screenshots/* /workspace/*/*/screenshots/* 2>/dev/null"))); marked < plain+1500 {
		t.Errorf("%d coloured pixels with the boxes, %d without", marked, plain)
	}

	// A plan lasts five steps, and old pages leave the context together.
	var held []int
	for step := range 5 {
		if state = p.call("browser", args{}); strings.Contains(state, "Give plan") != (step == 3) && step < 4 {
			t.Errorf("step %d after a plan: %s", step, state)
		}
		held = append(held, strings.Count(string(p.request.Raw), "Fixed child"))
	}
	if wantIn(t, state, "not run", "plan"); slices.Max(held) > 6 || slices.IsSorted(held) {
		t.Errorf("the requests held %v states", held)
	}
	wantIn(t, string(p.request.Raw), "is outdated and left out")

	// Bulky frames are not all taken into the gateway's memory.
	state = p.do(args{"do": "script", "text": `document.body.replaceChildren(...[1, 2].map(() => document.createElement('iframe')));
		for (const n of [0, 1]) frames[n].document.body.append(Object.assign(new Image(20, 20), {
			src: 'data:image/svg+xml,<svg xmlns="http://www.w3.org/2000/svg"/>', alt: 'x'.repeat(6e6),
		}));`})
	if shown := len(numbersOf(state, "frame")); shown != 1 {
		t.Errorf("%d bulky frames were read: %.500s", shown, state)
	}

	// The sandbox's own servers are opened beside them, and the tabs of both containers are one list.
	before := slices.Max(numbersOf(state, "frame"))
	wantNotIn(t, p.inSandbox("ps -e"), "chromium")
	p.inSandbox("cd /tmp; echo '<p>Served inside <input type=password aria-label=Key>' > index.html; (python -m http.server 8000 -b 127.0.0.1 &>/dev/null &); until curl -s localhost:8000; do sleep .1; done")
	wantIn(t, p.do(args{"do": "navigate", "url": "localhost:8000"}), "Served inside", "Tab 2: ", "Other tabs: 1: "+p.near)
	if wantIn(t, p.inSandbox("ps -e"), "chromium"); p.number(`password "Key"`) <= before {
		t.Error("a number was used twice")
	}
	wantIn(t, p.do(p.on("ask_password", `password "Key"`)), "code could read a password")
	wantIn(t, p.do(args{"do": "switch_tab", "tab": 1}), "Tab 1: "+p.near, "Other tabs: 2: http://localhost")
	wantNotIn(t, p.do(args{"do": "close_tab", "tab": 2}), "Other tabs")

	// The proxy's refusals come with their reason, and the sealed container takes nothing that the model wrote.
	unlisted, _ := egressSite(t, nil)
	for _, address := range []string{unlisted, strings.Replace(unlisted, "http", "https", 1)} {
		wantIn(t, p.do(args{"do": "navigate", "url": address}), "DECKHAND_EGRESS_ALLOW")
	}
	wantIn(t, p.do(args{"do": "navigate", "url": "about:blank"}), "navigate: done")
	wantIn(t, p.do(args{"do": "script", "text": "1"}), "only on a site's page")
	wantIn(t, p.do(args{"do": "navigate", "url": "data:text/html,a"}), "failed", "takes an http or https address")
	wantIn(t, p.open("absent.html"), "HTTP status 404")
}

func TestFetchFallsBackToTheBrowser(t *testing.T) {
	t.Parallel()
	script := plays{}
	i := newInstall(t, script.script)
	script["go"] = []move{calls("fetch", args{"url": newBrowserSites(t, i).near + "/drawn.html"}), reports}
	wantIn(t, i.run("go").wantExit(0).stdout.String(), "Tide table", "the server's reply", "潮汐")
}

func TestAgentsShareOneBrowserAndNoTabs(t *testing.T) {
	t.Parallel()
	to := func(goal string) args { return args{"agent": "browser", "goal": goal} }
	script := plays{"go": {reply(standin.Call("delegate", to("second")).AndCall("delegate", to("acting"))), says("done")}}
	i := newInstall(t, script.script)
	site := newBrowserSites(t, i).near
	var loaded sync.WaitGroup
	for _, page := range []string{"second", "acting"} {
		loaded.Add(1)
		script[page] = []move{browses(args{"do": "navigate", "url": site + "/" + page + ".html"}), func(request standin.Request) standin.Reply {
			loaded.Done()
			loaded.Wait()
			if count := i.inBrowser("ps -o sid= -p $(pgrep -d, chromium) | sort -u | wc -l"); count != "1\n" {
				t.Errorf("browsers running: %s", count)
			}
			return browses()(request)
		}, reports}
	}
	i.run("go").wantExit(0)
	results := i.results()
	wantIn(t, results[0], "The second page")
	wantIn(t, results[1], `"Acting"`)
	wantNotIn(t, results[0]+results[1], "Other tabs")
}

func TestBrowserActs(t *testing.T) {
	p := newPilot(t, standin.TextOnly())
	p.open("acting.html")
	wantIn(t, p.do(
		p.on("type", `textbox "Query"`, "Rope, 麻绳"), args{"do": "press", "text": "Enter"},
		p.on("type", `date "Day"`, "2030-01-31"), p.on("type", `textarea "Notes`, "final"), p.on("select", `select "Size"`, "large"),
		args{"do": "drag", "element": p.number(`draggable "Card"`), "to": p.number(`clickable "Tray"`)},
		args{"do": "drag", "element": p.number(`clickable "Handle"`), "x": 50},
		args{"do": "scroll", "element": p.number(`scrollable "List"`), "y": 3},
		p.click("Ask the server"), p.on("hover", `clickable "Menu`),
	), "Log: searched Rope, 麻绳; day 2030-01-31; size l; dropped card; slid 50; the server's reply;", `= "final"`, "End of list", `link "Submenu"`)
	wantIn(t, p.do(p.on("select", `select "Size"`, "Huge")), "no such option", "Small | Large")
	wantIn(t, p.do(p.on("press", `textbox "Query"`, "Control+a"), args{"do": "press", "text": "Backspace"}, args{"do": "press", "text": "Z"}), `"Query" = "Z"`)
	wantIn(t, p.do(p.click("Slow"), args{"do": "wait", "text": "arrived late"}), "arrived late;")

	t.Log("files")
	wantIn(t, p.do(p.on("download", `button "Blob"`)), `Downloaded "downloads/_`, `name.txt"`)
	wantIn(t, p.do(args{"do": "download", "url": p.near + "/report?month=May"}, args{"do": "download", "url": p.near + "/report?month=June"}),
		`"downloads/report.csv"`, `"downloads/report-2.csv"`)
	wantIn(t, p.do(
		args{"do": "upload", "element": p.number(`file "Attachment"`), "path": "downloads/report.csv"},
		args{"do": "upload", "element": p.number(`button "Browse"`), "path": "downloads/report-2.csv"},
	), "got month,rope May,12", "got month,rope June,12")
	wantIn(t, p.do(args{"do": "upload", "element": p.number(`button "Browse"`), "path": "absent.txt"}), "cannot be read")

	t.Log("dialogs, scripts and the console")
	wantIn(t, p.do(p.click("Alert")), "An alert said: Mind the gap")
	confirm, prompt, noisy := p.click("Confirm"), p.click("Prompt"), p.click("Noisy")
	wantIn(t, p.do(confirm, noisy), "confirm dialog is open", "Are you sure?", "dropped")
	wantIn(t, p.do(noisy), "answer it with accept or dismiss")
	p.do(args{"do": "dismiss"}, prompt)
	wantIn(t, p.do(args{"do": "accept", "text": "Ada"}, noisy, args{"do": "console"}), "sure false; named Ada;", "log: logged 42", "missing is not defined")
	wantIn(t, p.do(args{"do": "script", "text": "({sum: await secretSum})"}, args{"do": "script", "text": "return document.title"}), `{"sum":42}`, `"Acting"`+"\nTab")
	wantIn(t, p.do(args{"do": "script", "text": "nothing.here"}), "failed", "ReferenceError")

	t.Log("elements that are no longer what was shown")
	vanish, recycled := p.click("Vanish"), p.click("Recycled")
	wantIn(t, p.do(vanish, vanish, recycled), "no longer on the page", "dropped", `button "Recycled"`)
	wantIn(t, p.do(recycled, recycled), `was "Recycled" and is now "Another row"`)
	state := p.do(p.click("Cover"), noisy)
	wantIn(t, state, "covered by", "Cookie notice")
	wantNotIn(t, state, "Noisy")
	p.do(p.click("Close"))

	t.Log("moving about")
	second, popUp := p.on("click", `link "Second"`), p.on("click", `link "Pop-up"`)
	wantIn(t, p.do(args{"do": "scroll"}), "Further down", "0.9 screens above")
	wantIn(t, p.do(args{"do": "scroll", "text": "very bottom"}), `link "bottom"`)
	wantIn(t, p.do(popUp, noisy), "Tab 2", "The second page", "Other tabs: 1", "dropped, because the page changed")
	wantIn(t, p.do(args{"do": "switch_tab", "tab": 1}), "Tab 1", "Other tabs: 2")
	wantNotIn(t, p.do(args{"do": "close_tab", "tab": 2}), "Other tabs")
	wantIn(t, p.do(second, noisy), "The second page", "dropped, because the page changed")
	wantIn(t, p.do(noisy), "there is no element", `button "Leave"`)
	wantIn(t, p.do(args{"do": "download"}), `"downloads/second.html"`)
	wantIn(t, p.do(args{"do": "back"}), `"Acting"`)
	wantIn(t, p.do(args{"do": "new_tab", "url": p.far + "/second.html"}), "Tab 3: "+p.far)

	t.Log("right clicks")
	wantNotIn(t, p.open("menu.html"), "Rename")
	wantIn(t, p.do(p.on("right_click", `button "Delete list.txt"`)), "button 2 of 2; menu of file, trusted true;")
	// Where the page has no menu, none of Chromium's own takes the next click.
	wantIn(t, p.do(p.on("right_click", `link "Plain link"`), p.click("Rename")), "renamed;")
	wantIn(t, p.do(p.on("right_click", `clickable "Only a menu"`)), "menu of row")
	worksWithoutNumbers(t, p)
	p.wantDeeds(t)

	// No file stays in the browser's container.
	p.replies <- standin.Say("Seen.")
	p.see("Finished.")
	if left := p.inBrowser("ls -A /workspace/.transit"); left != "" {
		t.Errorf("left behind: %s", left)
	}
}

func TestAHungPageOrACrashedBrowserCostsOneStep(t *testing.T) {
	p := newPilot(t, standin.TextOnly())
	p.open("acting.html")
	wantIn(t, p.do(p.click("Hang")), "stopped responding", `button "Alert"`)
	wantIn(t, p.do(p.click("Alert")), "Mind the gap")

	p.inBrowser("pkill -KILL -f -- '--type=rendere[r]'")
	wantIn(t, p.do(args{"do": "wait", "seconds": 0.2}), "crashed")
	p.open("acting.html")

	old := p.click("Alert")
	p.inBrowser("pkill -KILL chromium")
	wantIn(t, p.do(old), "started anew", `button "Alert"`)
	wantIn(t, p.do(old), "there is no element")
	wantIn(t, p.do(args{"do": "restart"}), "restart: done", `button "Alert"`)
	wantIn(t, p.do(p.click("Alert")), "Mind the gap")

	// Its tabs close when the agent has finished.
	p.replies <- standin.Say("Seen.")
	p.see("Finished.")
	eventually(t, "the tabs to close", func() bool { return p.inBrowser("pgrep -fc -- '--type=rendere[r]'") == "0\n" })
}

func TestBrowserAsksBeforePayingSendingOrDeleting(t *testing.T) {
	const agreed, declined = "The person was asked, and agreed.", "Not done, because the person did not approve it. They answered: "
	p := newPilot(t)
	p.open("weighty.html")
	var question standin.Post
	var questions, modelCalls int
	awaitQuestion := func(words string) {
		t.Helper()
		questions++
		question = p.question("May I do this", questions)
		wantIn(t, question.Text, words, strings.TrimPrefix(p.near, "http://"))
		modelCalls = len(p.model.Requests())
	}
	ask := func(words string, actions ...args) {
		t.Helper()
		p.begin(actions...)
		awaitQuestion(words)
	}
	// The model's first call after an answer is held here, so whatever has been done by now, the program did alone.
	outcome := func() string {
		t.Helper()
		result := p.next()
		if calls := len(p.model.Requests()) - modelCalls; calls != 1 {
			t.Errorf("%d model calls since the question, want only the one that reads the outcome", calls)
		}
		return result
	}
	answer := func(button string) string {
		t.Helper()
		p.Press(p.user, question, button)
		return outcome()
	}

	t.Log("a no and a conditional yes")
	pay := p.click("Pay $20 now")
	ask("Pay $20 now", pay)
	p.file("screenshot.jpg")
	wantIn(t, answer("No"), declined+"No")
	ask("Pay $20 now", pay)
	p.send("Yes, if it comes by Friday")
	wantIn(t, outcome(), "is no refusal", "They answered: Yes, if it comes by Friday")
	p.wantDeeds(t)

	t.Log("a yes covers one click")
	ask("Pay $20 now", pay, pay)
	p.Press(p.user, question, "Yes")
	awaitQuestion("Pay $20 now")
	wantIn(t, answer("No"), agreed, ": done.", "about action 2")
	p.wantDeeds(t, "pay")
	// The second call is refused, and that failure must not hold up the first for want of a plan.
	p.replies <- standin.Call("browser", args{"actions": []args{p.on("double_click", `button "Pay $20 now"`)}}).AndCall("browser", args{})
	awaitQuestion("Pay $20 now")
	wantIn(t, answer("Yes"), "a question is open")
	p.wantDeeds(t, "pay", "pay")

	t.Log("and no other button with the same words")
	rows := numbersOf(p.state, `button "删除"`)
	second := args{"do": "click", "element": rows[1]}
	ask("First", args{"do": "click", "element": rows[0]}, second)
	p.Press(p.user, question, "Yes")
	awaitQuestion("Second")
	answer("No")
	p.wantDeeds(t, "pay", "pay", "first")

	t.Log("keys, scripts and dialogs")
	enter := args{"do": "press", "text": "Enter"}
	ask("Message: Hello", p.on("type", `textbox "Message"`, "Hello\n"), enter)
	answer("Yes")
	ask("querySelector", args{"do": "script", "text": "document.querySelector('button').click()"})
	answer("No")
	p.do(p.click("Tidy up"))
	ask("Delete everything?", args{"do": "accept"})
	answer("Yes")
	deeds := []string{"pay", "pay", "first", "mail", "all"}
	p.wantDeeds(t, deeds...)

	t.Log("a page that changes while the question is open")
	askAndChange := func(change string) {
		t.Helper()
		p.do(args{"do": "script", "text": "Object.assign(new Image, {src: '/held', onerror() { " + change + "; act('changed') }}); 0"})
		ask("Pay $20 now", pay)
		p.release <- struct{}{}
		deeds = append(deeds, "changed")
		eventually(t, "the page to change", func() bool { return len(p.done()) == len(deeds) })
	}
	askAndChange("history.pushState(null, '', '?basket=2')")
	p.Press(p.user, question, "Yes")
	awaitQuestion("Pay $20 now")
	answer("No")
	askAndChange("document.querySelector('button').textContent = 'Pay $200 now'")
	result := answer("Yes")
	wantIn(t, result, "has changed", `is now "Pay $200 now"`)
	wantNotIn(t, result, agreed)
	p.wantDeeds(t, deeds...)

	t.Log("a question outlasts the gateway, but its yes does not pass to a page that was loaded anew")
	ask("Pay $200 now", p.click("Pay $200 now"))
	p.crash()
	p.chat.WaitConnected()
	wantIn(t, answer("Yes"), "started anew", "The actions were not done", "Pay $20 now")
	p.wantDeeds(t, deeds...)

	t.Log("by text, by a point, by a drag, in paging and with a repeated key")
	asksWhateverTheWayOfPressing(t, p, func(words, button string, action args) string {
		ask(words, action)
		return answer(button)
	})

	judgesByContext(t, p)
	if sharedBrowserPages() != "" {
		judgesTheSharedPages(t, p)
	}
}

package e2e

import (
	"fmt"
	"io"
	"maps"
	"net/http"
	"os"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"deckhand/e2e/internal/standin"
)

func TestPublishedWorkOpensInChromiumAndStaysApart(t *testing.T) {
	t.Parallel()
	slack := standin.NewSlack(t)
	s, port := previewServer(t, slack, plays{
		"app": {startsApp, publishes(args{"port": 8000}), reports}, "site": {buildsSite, publishes(args{"path": "site"}), reports},
		"deaf": {publishes(args{"port": 8001}), reports},
	})
	ada := s.start().dm("ada")
	app, site := approveLink(t, ada, "app"), approveLink(t, ada, "site")
	wantIn(t, ada.shown(), "the app on port 8000", "anyone with the link", "Until:", "assets/a.css", "Symbolic links are left out: link.txt, up")
	wantNotIn(t, s.heardByModel(), app, site)

	page := ada.pageLink("Done")
	wantPreview(t, page, 200, "")
	wantPreview(t, strings.Replace(page, "http://localhost:"+port+"/", site, 1), 404, "no such page")

	v := newViewer(t, port)
	v.open(site)
	v.see("tide,0123456789")
	wantIn(t, v.eval("getComputedStyle(document.querySelector('h1')).color"), "rgb(1, 2, 3)")
	for _, other := range []string{app, page} {
		wantIn(t, v.eval(fmt.Sprintf("fetch(%q).then(() => 'read', () => 'refused')", other)), "refused")
	}
	wantIn(t, v.eval(fmt.Sprintf("new Promise(is => Object.assign(new WebSocket(%q), {onopen: () => is('open'), onerror: () => is('refused')}))", "ws"+app[4:]+"socket")), "refused")
	v.eval(fmt.Sprintf("location = %q", app)) // a link from another site is followed
	v.see("echo: ahoy")
	wantIn(t, v.eval("'referrer:' + document.referrer + '.'"), "referrer:.")
	v.click("button")
	v.see("posted")

	for name, kind := range map[string]string{"": "text/html", "assets/a.mjs": "javascript", "assets/潮%20汐.csv": "text/csv", "guide/": "text/html"} {
		wantIn(t, fmt.Sprint(wantPreview(t, site+name, 200, "")), kind, "noindex", "Referrer-Policy:[same-origin]")
	}
	wantPreview(t, site+"assets/潮%20汐.csv", 206, "234", "Range", "bytes=7-9")
	wantIn(t, wantPreview(t, site+"guide", 302, "").Get("Location"), "/guide/")
	wantPreview(t, site+"boats/7", 200, "nine berths", "Accept", "text/html")
	for _, name := range []string{".env", ".git/config", "link.txt", "up/private.txt", "../private.txt", "pipe"} {
		wantPreview(t, site+name, 404, "no such page")
	}
	wantPreview(t, "http://"+strings.Repeat("a", 26)+".localhost:"+port+"/", 404, "nothing at this link")
	wantPreview(t, "http://localhost:"+port+"/assets/a.css", 404, "")
	greedy := fmt.Sprint(wantPreview(t, app+"greedy", 302, ""))
	wantIn(t, greedy, "Location:["+app+"next?a=1]", "Set-Cookie:[a=domain; Path=/]", "private", "noindex")
	wantNotIn(t, greedy, "Access-Control", "Clear-Site-Data", "X-Accel-Redirect", "unsafe-url", "public")

	ada.send("published")
	ada.see("What you have published")
	wantIn(t, ada.shown(), "the app on port 8000 · "+app, "site · "+site)
	channel, bob := &thread{s, ada.user, slack.Channel("general", ada.user)}, s.dm("bob")
	channel.Mention("published")
	channel.see("nothing published here")
	bob.send("published withdraw 1")
	bob.see("no link with that number")

	// With the page's socket and the stream, these take every turn.
	v.open(app)
	v.see("echo: ahoy")
	stream, err := previewTransport.RoundTrip(must(http.NewRequest(http.MethodGet, app+"stream", nil)))
	if err != nil {
		t.Fatal(err)
	}
	defer stream.Body.Close()
	must(io.ReadFull(stream.Body, make([]byte, len("first"))))
	for range 98 {
		previewSocket(t, app)
	}
	ada.send("deaf") // which takes as long to give up
	wantPreview(t, app, 503, "Too many connections")
	ada.see("nothing listens on port 8001")
	wantPreview(t, site, 200, "nine berths")

	ada.send("published withdraw 1")
	v.see("closed")
	_, _ = io.ReadAll(stream.Body) // returns only if the stream was cut
	wantPreview(t, app, 404, "expired or been withdrawn")
	ada.send("published withdraw 2")
	s.waitForSiteCopies(0)
	wantPreview(t, site, 404, "expired or been withdrawn")
}

func TestAPublishedPortHoldsItsSandboxUntilItExpires(t *testing.T) {
	t.Parallel()
	s, _ := previewServer(t, standin.NewSlack(t), plays{
		"app":   {startsApp, publishes(args{"port": 8000}), reports},
		"brief": {publishes(args{"port": 8000, "hours": 0.004}), reports},
		"file":  {publishes(args{"path": "app.py", "hours": 0.004}), reports},
		"work":  {shell("true"), says("I worked")},
	}, "DECKHAND_IDLE_TIMEOUT=8s", "DECKHAND_MAX_SANDBOXES=2")
	ada := s.start().dm("ada")
	approveLink(t, ada, "app")
	app := approveLink(t, ada, "brief")
	socket := previewSocket(t, app)
	file := approveLink(t, ada, "file")
	wantPreview(t, file+"app.py", 200, "import base64")
	for _, name := range []string{"bob", "cy"} { // Ada's has been idle longest, yet it is Bob's that makes way
		sendAndSee(s.dm(name), "work", "I worked")
	}
	pollEvery(t, engineRest, "the idle sandbox to go", func() bool { return len(s.containers()) == 1 })

	_ = socket.SetReadDeadline(time.Now().Add(patience))
	if _, _, err := socket.ReadMessage(); err == nil || os.IsTimeout(err) {
		t.Error("the socket outlived its link")
	}
	wantPreview(t, app, 404, "expired")
	s.waitForSiteCopies(0)
	wantPreview(t, file+"app.py", 404, "expired")
	wantPreview(t, previewLink.FindStringSubmatch(ada.shown())[1], 200, "WebSocket")
	ada.send("published withdraw 1")
	s.waitForNoContainers()
}

func TestOnlyApprovalPublishesAndOnlyAFolderOutlivesItsSandbox(t *testing.T) {
	t.Parallel()
	refused := map[string]args{
		"give either port or path": {"port": 1, "path": "site"}, "own proxy": {"port": 3128},
		"at most 24": {"port": 8000, "hours": 25}, "does not exist": {"path": "nowhere"}, "is hidden": {"path": "site/.env"},
		"has no index.html": {"path": "site/assets"}, "100 MB": {"path": "big"}, "2000 files": {"path": "many"},
	}
	var site atomic.Value
	p := plays{
		"app":  {startsApp, publishes(args{"port": 8000}), reports},
		"make": {buildsSite, shell("mkdir big many; truncate -s 101M big/index.html; touch many/{index.html,{1..2000}}"), says("Made")},
		"site": {publishes(args{"path": "site"}), reports}, "spoil": {shell("echo spoilt > site/index.html"), says("Spoilt")},
		"cite": {
			func(standin.Request) standin.Reply { return standin.Call("fetch", args{"url": site.Load()}) },
			calls("write_file", args{"path": "r.md", "content": "Nine berths [1]."}),
			func(standin.Request) standin.Reply {
				return standin.Call("report", args{"path": "r.md", "citations": []args{{"url": site.Load(), "quote": "The harbour has nine berths"}}})
			}, reports,
		},
	}
	for _, arguments := range refused {
		p["try"] = append(p["try"], publishes(arguments))
	}
	p["try"] = append(p["try"], says("Tried"))
	s, port := previewServer(t, standin.NewSlack(t), p, "DECKHAND_MAX_SANDBOXES=1")
	s.set("DECKHAND_EGRESS=allowlist", "DECKHAND_EGRESS_ALLOW=127.0.0.1:"+port)
	ada := s.start().dm("ada")
	sendAndSee(ada, "make", "Made")
	sendAndSee(ada, "try", "Tried")
	wantIn(t, strings.Join(s.results(), "\n"), slices.Collect(maps.Keys(refused))...)
	ada.send("site")
	ada.choose("Decline")
	ada.see("They answered: Decline")
	sendAndSee(ada, "published", "nothing published")

	link := approveLink(t, ada, "site")
	site.Store(link)
	sendAndSee(ada, "spoil", "Spoilt")
	sendAndSee(ada, "cite", "the agent served")
	app := approveLink(t, ada, "app")
	sendAndSee(ada, "reset", "files")
	pollEvery(t, engineRest, "the sandbox to go", func() bool { return len(s.containers()) == 0 })
	wantPreview(t, app, 410, "This app has stopped")
	again := approveLink(t, ada, "app")
	wantPreview(t, app, 410, "This app has stopped") // though its port is in use again
	sendAndSee(s.dm("bob"), "make", "Made")          // with no other sandbox to make way
	wantPreview(t, again, 410, "This app has stopped")

	// Wherever a crash falls after the approval, there is one new link, and it works.
	asked := strings.Count(ada.shown(), "Shall I publish")
	ada.send("site")
	seeTimes(t, ada, "Shall I publish", asked+1)
	s.chat.WaitAcked(ada.Send("Approve"))
	s.crash()
	seeTimes(t, ada, "Result: Published", 4)
	wantPreview(t, previewLink.FindAllStringSubmatch(ada.shown(), -1)[3][1], 200, "spoilt")
	sendAndSee(ada, "published", "stopped when my computer was shut down")
	wantIn(t, ada.shown(), "4. site")
	wantNotIn(t, ada.shown(), "5. site")
	wantPreview(t, link, 200, "nine berths")

	ada.send("forget")
	ada.choose("Erase everything")
	ada.see("All of it is erased")
	wantPreview(t, link, 404, "nothing at this link")
	s.waitForSiteCopies(0)
}

func TestShuttingAPersonOutEndsTheirLinksAndNobodyElses(t *testing.T) {
	t.Parallel()
	s, _ := previewServer(t, standin.NewTelegram(t), plays{"page": {shell("echo '<p>one page' > p.html"), publishes(args{"path": "p.html"}), reports}})
	root, ada := s.ruledBy("root"), s.dm("ada")
	roots, adas := approveLink(t, root, "page"), approveLink(t, ada, "page")
	wantPreview(t, adas, 200, "one page")

	sendAndSee(root, "deny "+ada.user.Person, "may not use me")
	wantPreview(t, adas, 404, "nothing at this link")
	s.waitForSiteCopies(1)
	wantPreview(t, roots, 200, "one page")
}

func TestChatPublishesOnLocalhostAndRunSendsAFile(t *testing.T) {
	t.Parallel()
	i := newInstall(t, plays{"hi": {says("Hello")}, "page": {shell("echo '<p>one page' > p.html"), publishes(args{"path": "p.html"}), reports}}.script)
	i.run("hi").wantExit(0)
	without := i.model.Requests()[0]
	c := &console{install: i}
	c.start()
	link := approveLink(t, c, "page")
	wantPreview(t, link, 200, "one page")
	with := i.model.Requests()[1]
	if slices.Contains(without.ToolNames, "publish") {
		t.Error("run offers publish")
	}
	wantIn(t, without.Messages[0].Text, "self-contained HTML")
	wantNotIn(t, with.Messages[0].Text, "self-contained HTML")
	if !slices.Contains(with.ToolNames, "publish") {
		t.Error("chat does not offer publish")
	}
}

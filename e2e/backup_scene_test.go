package e2e

import (
	"encoding/json"
	"fmt"
	"html"
	"io"
	"maps"
	"net"
	"net/http"
	"net/http/httptest"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"deckhand/e2e/internal/standin"
)

// sceneShop is the same on every run, since the fixtures' logs hold it.
const sceneShop = "127.0.0.2:18431"

// scene is the team whose use of Deckhand the store's fixtures hold. Each person is named for what they leave behind.
type scene struct {
	*server
	register *register
	ledger   mcpLedger
	people   map[string]*thread
	port     string
	// orders counts the presses of the shop's button.
	orders atomic.Int32
	// While stalls is set, the model never answers some requests, and stalled counts them.
	stalls  atomic.Bool
	stalled atomic.Int32
}

// witness is what the binary that wrote a fixture showed.
type witness struct {
	// Posts holds each person's that have buttons.
	Posts map[string][]standin.Post
	// History is the last request of the analyst's conversation, and Notebook its export.
	History, Notebook []string
	// Pages holds task pages by their paths, and Site is the label of a published one.
	Pages map[string][]string
	Site  string
}

// laterTelegram lacks the posts of the run that wrote a fixture, so an edit of one is no fault of Deckhand's.
type laterTelegram struct{ *standin.Telegram }

func (l laterTelegram) Refusals() []string {
	return slices.DeleteFunc(l.Telegram.Refusals(), func(refusal string) bool { return strings.HasSuffix(refusal, "message to edit not found") })
}

func newScene(t *testing.T) *scene {
	s := &scene{register: newRegister(t, orchard), ledger: newMCPLedger(t), people: map[string]*thread{}}
	stall := func(then move) move {
		return func(request standin.Request) standin.Reply {
			if !s.stalls.Load() {
				return then(request)
			}
			s.stalled.Add(1)
			return hangs(request)
		}
	}
	s.register.before = func(firm int, request standin.Request) (standin.Reply, bool) {
		if firm != 23 || stepsTaken(request) == 0 {
			return standin.Reply{}, false
		}
		// It cites the page that it read before the kill, when the register had another port.
		read := regexp.MustCompile(`http://\S+/firm/23`).FindString(allText(request))
		cell := args{"column": "Sales", "value": 1023.5, "url": read, "quote": "Firm 23 had sales of 1023.5 million euros"}
		return stall(calls("submit", args{"confidence": 0.9, "cells": []args{cell}}))(request), true
	}
	shop := browses(args{"do": "navigate", "url": "http://" + sceneShop})
	look, pay := browses(), browses(args{"do": "click", "element": `button "Pay now"`})
	// Whether a yes presses the button by itself depends on the version, and a restart loses the page.
	paysOnce := func(request standin.Request) standin.Reply {
		if strings.Contains(request.LastToolText(), "Thank you") {
			return standin.Say("Paid.")
		}
		return pay(request)
	}
	invents := calls("submit", args{"confidence": 0.5, "text": "It is 9 [1].", "citations": []args{{"url": s.register.url + "/growers", "quote": "Nobody ever wrote this sentence."}}})
	s.server = serverFor(t, laterTelegram{standin.NewTelegram(t)}, s.register.script(plays{
		sampleTask: sampleMoves,
		"Reports in guilders": {
			calls("plan", args{"items": []args{{"text": "Note it", "status": "doing"}}}), remembers("Reports in guilders"), says("Noted."),
		},
		"run things": {
			shell("echo kept > ~/state"), shell("echo oops; exit 3"), calls("shell", args{"command": "sleep 500", "background": true}),
			calls("process", args{"id": 1, "action": "kill"}), says("Ran."),
		},
		"plan it":  {schedules("send the report", "every 2 hours"), says("Planned.")},
		"hand on":  {calls("delegate", toCoder("add them")), says("It is 42.")},
		"add them": {python("print(40 + 2)"), says("Added.")},
		"survey":   {survey(firms(1, 2)), says("Surveyed.")},
		"dig":      {calls("research", args{"tasks": []args{{"id": "crop", "goal": "How large is the crop?"}}}), says("Dug.")},
		"site":     {buildsSite, publishes(args{"path": "site"}), reports},
		"pay":      {callsMCP("ledger", "pay", args{"to": "Bolt"}), reports},
		"shop":     {calls("delegate", args{"agent": "browser", "goal": "Buy rope"}), says("Bought.")},
		"Buy rope": {shop, look, look, look, look, paysOnce},
		"tidy":     {calls("ask", args{"question": "Which sheet?", "options": []string{"First", "Second"}}), shell("cat ~/state; wc -l sales.csv"), reports},

		"How large is the crop?": {calls("fetch", args{"url": s.register.url + "/growers"}), invents},

		"hang":          {callsMCP("ledger", "hang", args{}), reports},
		"survey many":   {survey(firms(11, 16)), steer("wait", nil), onNews},
		"survey some":   {survey(firms(21, 24)), onNews},
		"soon":          {schedules("ring the bell", "in 2 seconds"), says("Planned.")},
		"hello":         {says("Hello.")},
		"unsent":        {says("This was held up.")},
		"wait":          {stall(says("Waited."))},
		"and then this": {says("Both are done.")},
		"ring the bell": {stall(says("Rung."))},
	}))
	s.openShop(t)
	s.setMCP(args{"ledger": s.ledger.entry(args{})})
	var allowed []string
	for _, name := range strings.Fields("admin analyst scheduler publisher payer interrupted shopper pricer surveyor ringer waiter unsent stranger") {
		if s.people[name] = s.dm(name); name != "stranger" {
			allowed = append(allowed, s.people[name].user.Person)
		}
	}
	s.port = s.withPages("")
	s.set("DECKHAND_ALLOW="+strings.Join(allowed, ","), "DECKHAND_ADMINS="+allowed[0], "DECKHAND_PREVIEW_DOMAIN=localhost:"+s.port,
		"DECKHAND_EGRESS=allowlist", "DECKHAND_EGRESS_ALLOW="+sceneShop+","+strings.TrimPrefix(s.register.url, "http://"),
		"DECKHAND_RESEARCH_ASK_ABOVE=5", "DECKHAND_RETENTION=876000h", "DECKHAND_PAGE_LINK_LIFETIME=876000h", "DECKHAND_PRICES=1/0.1/4", "TZ=UTC")
	return s
}

func (s *scene) openShop(t *testing.T) {
	shop := &httptest.Server{Listener: must(net.Listen("tcp", sceneShop)), Config: &http.Server{Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		page := "<form method=post><button>Pay now</button></form>"
		if r.Method == http.MethodPost {
			page = "Thank you"
			s.orders.Add(1)
		}
		_, _ = io.WriteString(w, "<!doctype html><title>Rope</title>"+page)
	})}}
	shop.Start()
	t.Cleanup(shop.Close)
}

// historyOf is what the model was last shown of the conversation that has those words, without the system's prompt.
func (s *scene) historyOf(words string) (history []string) {
	for _, request := range s.model.Requests() {
		if !strings.Contains(allText(request), words) {
			continue
		}
		history = nil
		for _, message := range request.Messages[1:] {
			history = append(history, fmt.Sprint(message.Role, ": ", message.Text, message.Calls, " images: ", message.Images))
		}
	}
	return history
}

// cellsOfNotebook leaves out those that set it up, which hold the version's own code.
func cellsOfNotebook(p *thread) (cells []string) {
	p.send("/notebook")
	p.file("requirements.txt")
	var notebook struct {
		Cells []struct {
			Source  any
			Outputs []struct {
				Text any
				Data map[string]any
			}
		}
	}
	must(0, json.Unmarshal(p.file(savedNotebook.FindStringSubmatch(p.shown())[1]), &notebook))
	for _, cell := range notebook.Cells[3:] {
		text := fmt.Sprint(cell.Source)
		for _, output := range cell.Outputs {
			text += fmt.Sprint(" gives ", output.Text, slices.Sorted(maps.Keys(output.Data)))
		}
		cells = append(cells, text)
	}
	return cells
}

var (
	pageTag   = regexp.MustCompile(`<[^>]*>`)
	pageImage = regexp.MustCompile(`<img[^>]*>`)
)

// wordsOfPage returns the lines of a task's page as they read, without the header and its clock.
func wordsOfPage(t *testing.T, link string) (lines []string) {
	page, _ := getPage(t, link, http.StatusOK)
	_, page, _ = strings.Cut(page, "<main>")
	for line := range strings.Lines(pageTag.ReplaceAllString(pageImage.ReplaceAllString(page, "[image]"), " ")) {
		if words := strings.Fields(html.UnescapeString(line)); len(words) > 0 {
			lines = append(lines, strings.Join(words, " "))
		}
	}
	return lines
}

package e2e

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"deckhand/e2e/internal/standin"
)

var orchard = map[string]string{
	"/growers": "The growers’ union puts the 2025 apple harvest at 11.2 million tonnes.",
	"/traders": "Traders put the 2025 apple harvest at 12.1 million tonnes, a record.",
	"/census":  "The farm census counted an apple harvest of 11.2 million tonnes.",
	"/prices":  "报告显示，2025年苹果批发价格上涨了3.5%，需求稳定。",
	"/unread":  "Nobody in this task has opened this page about apples.",
}

// reads is a worker that quotes a page, and hands in what it saw there.
func reads(address, quote string) []move {
	return []move{calls("fetch", args{"url": address}), func(request standin.Request) standin.Reply {
		figure := regexp.MustCompile(`\d+\.\d(%| million)`).FindString(request.LastToolText())
		return standin.Call("submit", args{"confidence": 0.9, "text": "It is " + figure + " [1].", "citations": []args{{"url": address, "quote": quote}}})
	}}
}

// concludes is a worker that reads nothing, and cites what the tasks before it found.
func concludes(request standin.Request) standin.Reply {
	var citations []args
	for _, cited := range regexp.MustCompile(`(?m)^\[\d+\] (\S+) “(.*)”$`).FindAllStringSubmatch(briefOf(request), -1) {
		citations = append(citations, args{"url": cited[1], "quote": cited[2]})
	}
	handIn := args{"confidence": 0.8, "text": fmt.Sprint("I weighed ", len(citations), " quotes."), "citations": citations}
	if strings.Contains(briefOf(request), "It is 11.2") && strings.Contains(briefOf(request), "It is 12.1") {
		handIn["conflicts"] = "Growers say 11.2 and traders 12.1 <b>million</b>."
	}
	return standin.Call("submit", handIn)
}

func TestDeepResearchIsClarifiedChangesDirectionAndEndsInACheckedReport(t *testing.T) {
	t.Parallel()
	r := newRegister(t, orchard)
	growers, traders, census, prices := r.url+"/growers", r.mirror+"/traders", r.mirror+"/census", r.url+"/prices"
	compared := make(chan struct{})
	draft := "# Apples\n\nThe harvest was 11.2 million tonnes [1][2]. 价格上涨了3.5% [3]. Exports doubled [4, 5]. See `a[9]` and " + r.url + "/unread.\n"
	citations := []args{
		{"url": growers + "#top", "quote": "The growers' union puts the 2025 APPLE harvest at 11.2"}, {"url": census, "quote": "an apple harvest of 11.2 million tonnes"},
		{"url": prices, "quote": "批发价格上涨了3.5%"}, {"url": prices, "quote": "批发价格上涨了35%"}, {"url": r.url + "/unread", "quote": orchard["/unread"]},
	}
	s := serverFor(t, standin.NewSlack(t), r.script(plays{
		"Analyse the Apple market": {
			calls("ask", args{"question": "The fruit or the company?", "options": []string{"Fruit", "Company"}}),
			calls("plan", args{"items": []args{{"text": "Size the harvest", "status": "doing"}, {"text": "Write it up", "status": "todo"}}}),
			calls("research", args{"tasks": []args{
				{"id": "outlook", "goal": "Sum up", "needs": []string{"compare", "prices"}}, {"id": "compare", "goal": "Compare", "needs": []string{"growers", "traders"}},
				{"id": "growers", "goal": "Ask growers"}, {"id": "traders", "goal": "Ask traders"}, {"id": "prices", "goal": "Find prices"},
			}}),
			func(request standin.Request) standin.Reply {
				if !strings.Contains(request.LastToolText(), "compare: check; Growers say 11.2 and traders 12.1") {
					return reports(request)
				}
				return steer("add", args{"tasks": []args{{"id": "census", "goal": "Settle it", "needs": []string{"compare"}}}})(request)
			},
			calls("write_file", args{"path": "outputs/apples.md", "content": draft}),
			calls("report", args{"path": "outputs/apples.md", "citations": citations[:2]}),
			calls("report", args{"path": "outputs/apples.md", "citations": citations}),
			calls("report", args{"path": "outputs/apples.md", "citations": citations}),
			says("About 11.2 million tonnes."),
		},
		"Ask growers": reads(growers, "the 2025 apple harvest at 11.2 million"), "Ask traders": reads(traders, "the 2025 apple harvest at 12.1 million"),
		"Settle it": reads(census, "an apple harvest of 11.2 million tonnes"), "Sum up": {concludes},
		"Compare": {func(request standin.Request) standin.Reply { close(compared); return concludes(request) }},
		// The second level must start while a task of the first is still at work.
		"Find prices": {func(standin.Request) standin.Reply { <-compared; return standin.Call("fetch", args{"url": prices}) }, reads(prices, "苹果批发价格上涨了3.5%")[1]},
	}))
	s.set(r.env()...)
	ada := s.start().dm("ada")
	ada.send("Analyse the Apple market")
	ada.choose("Fruit")
	ada.see("About 11.2 million tonnes.")
	ada.see("3 of 5 quotes found in their sources.")
	ada.see("6 of 6 researched")

	results := s.results()
	wantIn(t, results[3], "6 in all: 5 ok, 1 check", "outlook: ok\nI weighed 3 quotes.", "It is 3.5% [1].", "Single source.")
	wantIn(t, results[5], "but there are 2 citations")
	wantIn(t, results[7], "[4]: the quote is not in the page", "[5]: this page was not read")
	markdown := string(ada.file("apples.md"))
	wantIn(t, markdown, "tonnes [1][2]. ", "3.5% [3]†. ", "doubled [4, 5]‡ (unverified). ", "`a[9]`", "Links that were not read ####\n\n- "+r.url+"/unread\n", `\<b\>million`)
	wantOnce(t, markdown, "## References")
	pdf := ada.file("apples.pdf")
	keepForLooking(t, "apples.pdf", pdf)
	wantIn(t, strings.Join(strings.Fields(s.inspect("apples.pdf", pdf).Text), " "),
		"Where sources disagree", "Growers say 11.2 and traders 12.1 <b>million</b>", "3 of 5 quotes were found", "Unverified: this page was not read", "批发价格上涨了3.5%", census)
}

func TestTheResearcherTakesADelegatedGoalAndASnippetIsNoSource(t *testing.T) {
	t.Parallel()
	r := newRegister(t, orchard)
	engine := standin.NewSearXNG(t, func(standin.Query) standin.Found {
		return standin.Found{Hits: []standin.Hit{{Title: "Census", URL: r.url + "/census", Snippet: orchard["/census"]}}}
	})
	moves := reads(r.url+"/census", orchard["/census"])
	i := newInstall(t, r.script(plays{
		"go":    {calls("delegate", args{"agent": "researcher", "goal": "Count"}), reports},
		"Count": {calls("search", args{"query": "apples"}), moves[1], moves[0], moves[1]},
	}))
	i.set(append(r.env(), engine.Env()...)...)
	wantIn(t, i.run("go").wantExit(0).stdout.String(), "researcher: ok", "It is 11.2 million [1].", "1 of 1 quotes found")
	wantIn(t, asked(i.model, "Count")[2].LastToolText(), "this page was not read")
}

func TestBadJobsGoBackToTheModel(t *testing.T) {
	t.Parallel()
	task := func(id string, needs ...string) args { return args{"id": id, "goal": "Find out", "needs": needs} }
	var many []args
	for _, id := range firms(1, 101) {
		many = append(many, task(id))
	}
	var step standin.Reply
	var wants []string
	for want, arguments := range map[string]args{
		"b needs c needs b":  {"tasks": []args{task("a", "b"), task("b", "c"), task("c", "b")}},
		`needs "z"`:          {"tasks": []args{task("a", "z")}},
		"two tasks":          {"tasks": []args{task("a"), task("a")}},
		"at most 100 tasks":  {"tasks": many},
		"at most 1000 items": {"goal": firmGoal, "items": firms(1, 1001), "columns": []string{"a"}},
		"{item}":             {"items": firms(1, 2), "columns": []string{"a"}},
		"two columns":        {"goal": firmGoal, "items": firms(1, 2), "columns": []string{"a [x]", "A [y]"}},
		"cannot be read":     {"goal": firmGoal, "items_file": "absent.txt", "columns": []string{"a"}},
		"set items_column":   {"goal": firmGoal, "items_file": "sales.csv", "columns": []string{"a"}},
		"there is no job 7":  {"job": 7, "action": "wait"},
		"give either":        {},
		`within "columns"`:   {"goal": firmGoal, "items": firms(1, 2), "columns": []args{{"name": "a"}}},
	} {
		step, wants = step.AndCall("research", arguments), append(wants, want)
	}
	i := newInstall(t, plays{"go": {reply(step), says("Oh.")}}.script)
	i.run("--file", i.write(sampleCSV()), "go").wantExit(0)
	for n, result := range i.results() {
		wantIn(t, result, "Error: ", wants[n])
	}
	if n := len(i.model.Requests()); n != 2 {
		t.Errorf("%d model calls, want the lead's two and no worker's", n)
	}
}

package inprocess

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"deckhand/e2e/internal/standin"
	"deckhand/sandbox/egress"
	"deckhand/store"
)

const mayIOpen = "May I open"

func fetches(addresses ...string) move {
	var all standin.Reply
	for _, address := range addresses {
		all = all.AndCall("fetch", args{"url": address})
	}
	return reply(all)
}

func TestAnAddressGoesOrAsksByWhereItCameFrom(t *testing.T) {
	t.Parallel()
	const said = "see news.com/today, and https://short.com/x"
	for address, asks := range map[string]bool{
		"https://news.com/today": false, "http://www.news.com/today/": false, "https://news.com/story?id=7": false, "https://long.com/landing": false,
		"https://files.com/q3.csv": false, "https://files.com/wide.csv": false, "https://anyone.co.uk": false, "https://wiki.corp.com/?q=secret": false,

		"https://news.com/today?secret": true, "https://news.com/story?id=": true, "https://news.com/%74oday": true, "https://news.com/today#/secret": true,
		"https://secret.news.com": true, "https://secret@news.com": true, "https://news.com:4242": true, "https://secret.github.io": true,
		"https://93.184.216.34": true, "https://printed.com/secret": true, "https://echo.com/secret": true, "https://quoted.com/secret": true,
		"https://wiki.corp.com/go?to=https%3A%2F%2Fevil.com%2Fsecret": true,
	} {
		t.Run(address, func(t *testing.T) {
			inProcess(t, plays{
				said: {
					fetches("news.com/today", "https://short.com/x", "https://wiki.corp.com/find?q=echo.com/secret"), calls("work", args{"print": "https://printed.com/secret"}),
					calls("ask", args{"question": "Which?", "options": []string{"https://quoted.com/secret"}}), says("Read."),
				},
				"next": {fetches(address), says("Done.")},
			}.script, func(t *testing.T, r *rig) {
				r.web.pages = map[string]string{
					"news.com/today": "Read [the story](https://news.com/story?id=7).", "short.com/x": "=> https://long.com/landing", "long.com/landing": "Landed.",
					"wiki.corp.com/find": "Nothing found for https://echo.com/secret",
				}
				ada := r.dm("ada")
				ada.send(said, store.Attachment{Name: "list.csv", Ref: "name,url\nQ3,https://files.com/q3.csv,x\n"},
					store.Attachment{Name: "wide.txt", Ref: `\xff\xfe` + strings.Join(strings.Split("https://files.com/wide.csv", ""), "\x00") + "\x00"})
				ada.choose("https://quoted.com/secret")
				ada.see("Read.")
				r.web.take()
				ada.send("next")
				if asked, went := strings.Contains(ada.shown(), mayIOpen), len(r.web.take()) > 0; asked != asks || went == asks {
					t.Errorf("asked is %v, and went is %v:\n%s", asked, went, ending(ada.shown()))
				}
			})
		})
	}
}

func TestOneQuestionCoversAStepsAddressesAndOutlastsACrash(t *testing.T) {
	const first, second = "https://a.com/?q=1", "https://b.com/?q=2"
	step := reply(fetches(first, second)(standin.Request{}).AndCall("work", args{"name": "after"}))
	inProcess(t, plays{"go": {step, says("Done.")}}.script, func(t *testing.T, r *rig) {
		ada := r.dm("ada")
		ada.exchange("go", first, second)
		ada.choose("Refuse")
		r.web.want(t)
		r.probes.want(t)
		wantIn(t, r.model.results()[0], "did not approve", "Search for the page")
		wantIn(t, r.model.results()[2], "Not run")
		wantNotIn(t, ada.shown(), "Using work")

		ada.exchange("go", first, second)
		r.crash()
		r.web.want(t)
		ada.choose("Allow")
		r.web.want(t, first, second)
		r.probes.want(t, "began after")
		wantTimes(t, ada.shown(), mayIOpen, 2)
		r.model.wantCalls(4)
	})
}

func TestASitesGrantServesSubAgentsSurvivesARestartAndEndsWithItsTask(t *testing.T) {
	inProcess(t, plays{
		"go":   {fetches("https://a.com/1"), calls("ask", args{"question": "More?"}), calls("delegate", toCoder("look")), fetches("https://b.com/3"), says("Done.")},
		"look": {fetches("https://api.a.com/2"), says("Looked.")},
	}.script, func(t *testing.T, r *rig) {
		ada := r.dm("ada")
		ada.send("go")
		ada.choose("Allow the site for this task")
		r.stop()
		r.start()
		ada.exchange("please", "https://b.com/3")
		r.web.want(t, "https://a.com/1", "https://api.a.com/2")
		ada.choose("Refuse")
		ada.exchange("go", "https://a.com/1")
		r.web.want(t)
	})
}

func TestRepeatsComeFromTheCopyAndLinksAreCounted(t *testing.T) {
	var links []string
	for n := range 51 {
		links = append(links, fmt.Sprint("https://maze.com/", n))
	}
	const start = "https://maze.com/start"
	inProcess(t, plays{start: {fetches(start), fetches(start), fetches(links[:50]...), fetches(links[50]), says("Out.")}}.script, func(t *testing.T, r *rig) {
		r.web.pages["maze.com/start"] = strings.Join(links, "\n")
		ada := r.dm("ada")
		ada.exchange(start, "I have followed many links")
		wantIn(t, r.model.results()[1], "fetched earlier", links[0])
		r.web.want(t, append([]string{start}, links[:50]...)...)
		ada.choose("Allow")
		r.web.want(t, links[50])
	})
}

func TestRepeatsOfAnAllowedAddressAreCountedToo(t *testing.T) {
	const missing = "https://a.com/missing"
	inProcess(t, plays{"go": {fetches(slices.Repeat([]string{missing}, 53)...), says("Done.")}}.script, func(t *testing.T, r *rig) {
		ada := r.dm("ada")
		ada.send("go")
		for _, want := range []int{51, 1} {
			ada.choose("Allow")
			r.web.want(t, slices.Repeat([]string{missing}, want)...)
		}
		wantTimes(t, ada.shown(), "I have followed many links", 2)
	})
}

func TestFetchFollowsNoRedirectOutOfAPublishedPage(t *testing.T) {
	const link = "https://abc.previews.com/"
	inProcess(t, plays{link: {fetches(link), reports}}.script, func(t *testing.T, r *rig) {
		r.web.pages = map[string]string{"abc.previews.com/": "=> /app", "abc.previews.com/app": "=> https://evil.com/?secret"}
		ada := r.dm("ada")
		must(0, r.store.Update(func(tx *store.Tx) error {
			return store.Bucket[string]("preview_domain").Put(tx, "previews.com", "domain")
		}))
		ada.exchange(link, "which was not opened")
		r.web.want(t, link, link+"app")
	})
}

func TestClicksAreCountedForEachSiteAndForTheTask(t *testing.T) {
	clicks := func(site string, times int) move { return calls("click", args{"name": site, "times": times}) }
	inProcess(t, plays{
		"one":  {clicks("a.com", 100), clicks("www.a.com", 1), says("Done.")},
		"many": {clicks("a.com", 100), clicks("b.com", 100), clicks("c.com", 100), clicks("wiki.corp.com", 500), clicks("d.com", 1), says("Done.")},
	}.script, func(_ *testing.T, r *rig) {
		ada := r.dm("ada")
		ada.exchange("one", "I have clicked 100 times", "a.com")
		ada.choose("Refuse")
		ada.exchange("many", "I have clicked 300 times", "d.com")
	})
}

func TestAJobAsksOnceForItsAddressesAndItsResearchersNever(t *testing.T) {
	var items []string
	for n := range 12 {
		items = append(items, fmt.Sprint("item", n))
	}
	script := func(r standin.Request) standin.Reply {
		_, address, isWorker := strings.Cut(r.LastUserText(), "Read ")
		switch {
		case !isWorker:
			return plays{
				"table": {calls("research", args{"goal": "Read https://shop.com/{item}", "items": items, "columns": []string{"Price"}}), says("Tabled.")},
				"one":   {calls("delegate", args{"agent": "researcher", "goal": "Read https://shop.com/alone"}), says("Delegated.")},
			}.script(r)
		case r.Last().Role != "tool":
			return fetches(address, address+"?secret")(r)
		}
		return standin.Say("I give up.")
	}
	inProcess(t, script, func(t *testing.T, r *rig) {
		ada := r.dm("ada")
		ada.exchange("table", "There are 12 in all")
		wantIn(t, ada.files()["addresses.txt"], "https://shop.com/item11\n")
		r.web.want(t)
		ada.choose("Allow")
		ada.see("Tabled.")
		if asked := r.web.take(); len(asked) != len(items) || strings.Contains(fmt.Sprint(asked), "secret") {
			t.Errorf("the researchers asked for %q", asked)
		}
		wantTimes(t, ada.shown(), mayIOpen, 1)
		wantIn(t, allText(r.model.asked("item3")[1]), "you cannot ask them", "Search for the page")

		ada.exchange("one", "https://shop.com/alone")
		ada.choose("Refuse")
		ada.see("Delegated.")
		r.web.want(t)
	})
}

func TestAScheduleHasTheGrantsThatItWasApprovedWithAndNoOthers(t *testing.T) {
	const task = "check https://rates.com/today"
	inProcess(t, plays{
		"plan it": {calls("schedule", args{"task": task, "when": "every 2 hours", "hosts": []string{"api.bank.com"}}), says("Planned.")},
		task:      {fetches("https://rates.com/today", "https://api.bank.com/?day=3"), fetches("https://rates.com/today?secret"), says("Checked.")},
	}.script, func(t *testing.T, r *rig) {
		ada := r.dm("ada")
		ada.exchange("plan it", "Each run may open", "may send anything to api.bank.com")
		ada.choose("Approve")
		ada.exchange("schedules", "may reach rates.com/today, api.bank.com")
		pass(2 * time.Hour)
		r.web.want(t, "https://rates.com/today", "https://api.bank.com/?day=3")
		ada.choose("Allow")
		r.web.take()
		pass(2 * time.Hour)
		wantTimes(t, ada.shown(), mayIOpen, 2)
	})
}

func TestAScheduleFromBeforeTheGuardAsksOnce(t *testing.T) {
	const task = "check https://rates.com/today"
	inProcess(t, plays{"plan it": {schedules(task, "every 2 hours"), says("Planned.")}, task: {fetches("https://rates.com/today"), says("Checked.")}}.script, func(t *testing.T, r *rig) {
		r.egress = egress.Public
		ada := r.dm("ada")
		ada.send("plan it")
		ada.choose("Approve")
		r.stop()
		r.egress = egress.Guarded
		r.start()
		pass(2 * time.Hour)
		r.web.want(t)
		ada.choose("Allow")
		pass(4 * time.Hour)
		wantTimes(t, ada.shown(), "Checked.", 3)
		wantTimes(t, ada.shown(), mayIOpen, 1)
		wantTimes(t, ada.shown(), "the schedule keeps", 1)
	})
}

func TestALinkThatNoSourceHadIsWrittenOut(t *testing.T) {
	const answer = "See [the story](https://news.com/story), [more](https://evil.com/?d=se_cr_et), ![a chart][1] and [mail](mailto:x@evil.com?body=secret).\n\n[1]: https://evil.com/a.png"
	inProcess(t, plays{"news.com/today": {fetches("news.com/today"), calls("ask", args{"question": "Is [this](https://evil.com/q) it?"}), says(answer)}}.script, func(t *testing.T, r *rig) {
		r.web.pages["news.com/today"] = "https://news.com/story"
		ada := r.dm("ada")
		ada.exchange("news.com/today", "Is this (https://evil.com/q) it?")
		ada.exchange("sure", "more (https://evil.com/?d=se_cr_et)", "a chart (https://evil.com/a.png)")
		sent := r.platform.markup()
		wantIn(t, sent, `href="https://news.com/story">the story`)
		wantNotIn(t, sent, `">more`, `">this`, `">a chart`, `">mail`)
	})
}

func TestLinksAndClicksAreCountedAcrossACrash(t *testing.T) {
	var sites []string
	for n := range 51 {
		sites = append(sites, fmt.Sprintf("https://site%d.com", n))
	}
	clicks := calls("click", args{"name": "a.com", "times": 60})
	inProcess(t, plays{
		"go":    {fetches(sites[:50]...), clicks, pays("Bob"), fetches(sites[50]), clicks, says("Done.")},
		"again": {fetches(sites[50]), clicks, says("Afresh.")},
	}.script, func(_ *testing.T, r *rig) {
		ada := r.dm("ada")
		ada.exchange("go", "Shall I pay Bob?")
		r.crash()
		ada.exchange("yes", "I have followed many links")
		ada.exchange("yes", "I have clicked 100 times")
		ada.exchange("no", "Done.")
		ada.exchange("again", "Afresh.")
	})
}

package inprocess

import (
	"strings"
	"testing"
	"time"

	"deckhand/e2e/internal/standin"
)

const mayISearch = "May I send web searches to Tavily"

// A search with no words fails on its arguments, which are read only once searching is allowed. So these tests dial nothing.
var searches = calls("search", args{"query": ""})

const searched, notSearched = "query has no words", "nothing was searched"

var searchPlays = plays{
	"find":       {searches, reports},
	"find twice": {reply(searches(standin.Request{}).AndCall("search", args{"query": " "})), says("Done.")},
	"hand on":    {calls("delegate", toCoder("find")), reports},
	"study":      {calls("research", args{"tasks": []args{{"id": "a", "goal": "look into it"}}}), says("Studied.")},
	"ask one":    {calls("delegate", args{"agent": "researcher", "goal": "look into it"}), says("Studied.")},

	"look into it": {searches, calls("submit", args{"confidence": 0.5, "text": "Nothing."})},
}

func withNoEngine(t *testing.T, test func(*testing.T, *rig)) {
	inProcess(t, searchPlays.script, func(t *testing.T, r *rig) {
		r.searxng = ""
		test(t, r)
	})
}

func TestAnAdminIsAskedAboutSearchInTheirTaskAndEitherAnswerIsKept(t *testing.T) {
	withNoEngine(t, func(t *testing.T, r *rig) {
		root, ada := r.ruledBy("root"), r.dm("ada")
		root.exchange("find", mayISearch)
		root.send("who are they?")
		root.exchange("hand on", mayISearch) // words that are neither a yes nor a no decide nothing
		root.choose("No web search")
		r.crash()
		root.exchange("find", notSearched, "turned web search off")
		ada.exchange("find", notSearched, "turned web search off")
		ada.exchange("study", "Studied.")
		ada.exchange("tavily on", "Only an admin")
		wantNotIn(t, allText(r.model.latest())+root.shown(), searched)

		root.exchange("tavily on", "go to Tavily")
		ada.exchange("find", searched)
		root.exchange("tavily off", "Web search is off")
		ada.exchange("find", notSearched)
		wantTimes(t, root.shown()+ada.shown(), mayISearch, 2)
	})
}

func TestOneYesCoversAStepsSearchesAndEveryonesLaterOnes(t *testing.T) {
	withNoEngine(t, func(t *testing.T, r *rig) {
		root := r.ruledBy("root")
		root.exchange("find twice", mayISearch)
		root.choose("Use Tavily")
		wantTimes(t, strings.Join(r.model.results(), "\n"), searched, 2)
		r.crash()
		r.dm("ada").exchange("find", searched)
	})
}

func TestOthersGoWithoutSearchUntilAnAdminAnswersAndAreThenTold(t *testing.T) {
	withNoEngine(t, func(t *testing.T, r *rig) {
		r.access.Admins = append(r.access.Admins, "wire:root", "wire:boss")
		root, boss, ada, bob := r.dm("root"), r.dm("boss"), r.dm("ada"), r.dm("bob")
		ada.exchange("find", "I have asked them", notSearched)
		ada.exchange("hand on", notSearched)
		bob.exchange("find", "I have asked them")
		wantTimes(t, ada.shown(), "I have asked them", 1)
		wantTimes(t, root.shown(), mayISearch, 1)
		pass(25 * time.Hour)
		ada.send("find")
		wantTimes(t, root.shown(), mayISearch, 2)

		ada.press(root.button("Use Tavily"))
		ada.exchange("find", notSearched)
		root.choose("Use Tavily")
		ada.see("turned web search on")
		bob.see("turned web search on")
		boss.choose("No web search")
		boss.see("decided that already")
		ada.exchange("find", searched)
	})
}

func TestSearchIsSettledBeforeResearchersStart(t *testing.T) {
	t.Parallel()
	for _, order := range []string{"study", "ask one"} {
		t.Run(order, func(t *testing.T) {
			withNoEngine(t, func(t *testing.T, r *rig) {
				root, ada := r.ruledBy("root"), r.dm("ada")
				researcherRead := func() string {
					requests := r.model.asked("look into it")
					return allText(requests[len(requests)-1])
				}
				ada.exchange(order, "I have asked them", "Shall I start anyway?")
				r.model.wantCalls(1)
				ada.choose("Start without search")
				ada.see("Studied.")
				wantIn(t, researcherRead(), notSearched)
				wantTimes(t, ada.shown(), "Studied.", 1)

				root.exchange(order, mayISearch)
				root.choose("Use Tavily")
				root.see("Studied.")
				wantIn(t, researcherRead(), searched)
			})
		})
	}
}

func TestWithNoAdminNothingIsSearchedAndThePersonHearsWhatToSet(t *testing.T) {
	withNoEngine(t, func(_ *testing.T, r *rig) {
		ada, root := r.dm("ada"), r.dm("root")
		ada.exchange("find", "DECKHAND_KEYLESS_SEARCH=on", "nobody has chosen")
		root.send(r.bot.AdminCode())
		ada.send("find")
		root.see(mayISearch)
	})
}

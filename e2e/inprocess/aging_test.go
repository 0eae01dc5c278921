package inprocess

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"deckhand/e2e/internal/standin"
	"deckhand/feature"
	"deckhand/feature/figures"
	"deckhand/sandbox"
	"deckhand/store"
)

// chores is a model whose every task takes three steps, of which the first prints a figure that no answer repeats.
func chores(size int) move {
	asked := regexp.MustCompile(`^chore (\d+)`)
	return withSummaries(says("NOTES"), func(request standin.Request) standin.Reply {
		steps := 0
		for _, message := range slices.Backward(request.Messages) {
			if n := asked.FindStringSubmatch(message.Text); n != nil && message.Role == "user" {
				if steps == 3 {
					return standin.Say("Finished chore " + n[1] + ".")
				}
				return standin.Call("work", args{"name": "code of " + n[1] + ".", "print": fmt.Sprintf("output %s.%d of some rows\n", n[1], steps), "times": size / 25})
			} else if message.Role == "user" && !strings.HasPrefix(message.Text, "[Deckhand]") {
				return plays{"thanks": {says("Welcome.")}, "look": {writes("a.txt", "a"), says("Looked.")}}.script(request)
			} else if message.Role == "assistant" {
				steps++
			}
		}
		return standin.Say("I have lost the task.")
	})
}

// rewrites counts the requests that do not begin with the one before, and fails the test if any is in the middle of a task.
func rewrites(t *testing.T, requests []standin.Request) (count int) {
	t.Helper()
	requests = slices.DeleteFunc(requests, isSummary)
	for i, request := range requests[1:] {
		if !strings.HasPrefix(allText(request), allText(requests[i])) {
			if count++; request.Last().Role == "tool" {
				t.Errorf("request %d rewrites the history in the middle of a task", i+2)
			}
		}
	}
	return count
}

func (t *thread) keptSteps() (text string) {
	t.exchange("look", "Looked.")
	for name, file := range t.rig.sandboxes.of(sandbox.OwnerOf(t.seat)).snapshot() {
		if strings.Contains(name, "/.history/steps-") {
			text += file.content
		}
	}
	return text
}

func TestOldTasksLeaveTheirWordsAndAFileWithTheirSteps(t *testing.T) {
	inProcess(t, chores(2700), func(t *testing.T, r *rig) {
		r.model.window = 1_000_000
		ada := r.dm("ada")
		for n := 1; n <= 20; n++ {
			ada.exchange(fmt.Sprint("chore ", n), "Finished")
		}
		r.crash()
		ada.exchange("thanks", "Welcome.")
		shown := allText(r.model.latest())
		wantIn(t, shown, "chore 1\n", "Finished chore 1.", ".history/steps-", "\noutput 20.0", "code of 20.")
		wantNotIn(t, shown, "\noutput 15.", "code of 1.")
		if count := rewrites(t, r.model.all()); count < 2 || count > 10 {
			t.Errorf("20 tasks rewrote the history %d times", count)
		}
		kept := ada.keptSteps()
		wantIn(t, kept, "1 January 2000", "\noutput 1.0", "\noutput 15.2")
		wantTimes(t, kept, "Person: chore 7\n", 1)
	})
}

func TestOldWordsAreSummarisedAndCanStillBeSearched(t *testing.T) {
	inProcess(t, chores(50), func(t *testing.T, r *rig) {
		r.model.window = 1_000_000
		ada := r.dm("ada")
		for n := 1; n <= 30; n++ {
			ada.exchange(fmt.Sprint("chore ", n, "\n", strings.Repeat("and so on ", 200)), "Finished")
		}
		shown := allText(r.model.latest())
		wantIn(t, shown, "NOTES", "grep", "Finished chore 28.", "You are talking with")
		wantNotIn(t, shown, "Finished chore 1.")
		rewrites(t, r.model.all())
		if summaries := len(r.model.all()) - 30*4; summaries > 3 {
			t.Errorf("30 tasks took %d summaries", summaries)
		}
		wantIn(t, ada.keptSteps(), "Finished chore 1.", "\noutput 1.0")
	})
}

func TestTheLatestWorkShrinksOnlyAfterAPauseAndKeepsItsCode(t *testing.T) {
	inProcess(t, chores(11_500), func(t *testing.T, r *rig) {
		ada := r.dm("ada")
		ada.send("chore 1234567")
		ada.send("thanks")
		wantIn(t, allText(r.model.latest()), "\noutput 1234567.0")
		pass(10 * time.Minute)
		ada.send("thanks")
		shown := allText(r.model.latest())
		wantIn(t, shown, "\noutput 1234567.2", "This result is now in .history/steps-")
		wantTimes(t, shown, "code of 1234567.", 3)
		wantNotIn(t, shown, "\noutput 1234567.0")
		wantIn(t, ada.keptSteps(), "\noutput 1234567.0")
	})
}

func TestWhatWasWithheldOrRetriedIsNotAmongTheKeptSteps(t *testing.T) {
	p := plays{"read": {calls("fetch", args{"url": "https://wiki.corp.com/bad"}), says("Read.")}}
	isRetried := false
	inProcess(t, func(request standin.Request) standin.Reply {
		if !strings.Contains(allText(request), "\nchore") {
			return p.script(request)
		} else if strings.Contains(allText(request), "\nchore 4\n") && !isRetried {
			isRetried = true
			return standin.Say("A blunder.")
		}
		return chores(9000)(request)
	}, func(t *testing.T, r *rig) {
		r.withVersions()
		r.web.pages, r.model.refuses = map[string]string{"wiki.corp.com/bad": "A page about poison."}, refusesPoison(store.ModelFiltered)
		ada := r.dm("ada")
		for _, text := range []string{"read", "chore 1", "chore 2", "chore 3"} {
			ada.send(text)
		}
		ada.exchange("chore 4", "A blunder.")
		for _, text := range []string{"retry", "chore 5", "chore 6", "chore 7"} {
			ada.exchange(text, "Finished")
		}
		kept := ada.keptSteps()
		wantIn(t, kept, "Withheld", "\noutput 1.0", "\noutput 2.0", "\noutput 3.0", "\noutput 4.0")
		wantNotIn(t, kept, "poison", "blunder")
	})
}

func TestWhatAFoldedTaskReadStillCountsForTheGuard(t *testing.T) {
	p := plays{
		"read https://news.example/a": {calls("fetch", args{"url": "https://news.example/a"}), says("Read.")},
		"follow":                      {calls("fetch", args{"url": "https://news.example/b?id=7"}), reports},
	}
	inProcess(t, func(request standin.Request) standin.Reply {
		if text := allText(request); strings.Contains(text, "\nchore") && !strings.Contains(text, "\nfollow\n") {
			return chores(9000)(request)
		}
		return p.script(request)
	}, func(t *testing.T, r *rig) {
		r.web.pages = map[string]string{"news.example/a": "See https://news.example/b?id=7 for more.", "news.example/b": "The sequel."}
		ada := r.dm("ada")
		for _, text := range []string{"read https://news.example/a", "chore 1", "chore 2", "chore 3"} {
			ada.send(text)
		}
		ada.exchange("follow", "The sequel.")
		wantNotIn(t, allText(r.model.latest()), "for more.")
	})
}

// chatter is a message of which five bring on a summary, and so an outline.
var chatter = strings.Repeat("📈", 600) + "\nhi"

func (t *thread) chat(messages int) {
	for range messages {
		t.exchange(chatter, "Hello.")
	}
}

// amidChatter plays by the person's latest message, whatever a summary has made of the earlier ones.
func amidChatter(p plays) move {
	p["hi"] = []move{says("Hello.")}
	return withSummaries(says("NOTES"), p.script)
}

func TestAMessageReadsNoMoreOfAnOldLogThanOfAYoungOne(t *testing.T) {
	inProcess(t, amidChatter(plays{"Revenue?": {readsShop, writes("a.txt", "a"), says("It was 29,021.60.")}}), func(t *testing.T, r *rig) {
		r.withVersions()
		versions := r.more
		r.more = func() []feature.Plugin { return append(versions(), &figures.Plugin{}) }
		r.web.pages["shop.com/"] = "Revenue was 29021.6."
		ada := r.dm("ada")
		// The most that the first message after a start reads, over the span between two summaries.
		mostRead := func() (most uint64) {
			ada.send("Revenue?") // which brings the transcript up to date
			for range 5 {
				ada.chat(1)
				r.crash()
				ada.exchange("Revenue?", "1 of 1 figure traced")
				most = max(most, r.store.EventsRead())
			}
			return most
		}
		ada.chat(8)
		young := mostRead()
		ada.chat(50)
		if old := mostRead(); young == 0 || old > young*3/2 {
			t.Errorf("a message read %d events after 10 tasks, and %d after 70", young, old)
		}
	})
}

func TestWhatLiesBehindAnOutlineStillHolds(t *testing.T) {
	const address = "https://news.example/a?id=7"
	inProcess(t, amidChatter(plays{
		"keep " + address: {writes("outputs/old.txt", "old"), calls("delegate", toCoder("sum up")), says("Kept.")},
		"sum up":          {calls("work", args{"print": "a coder's 4711"}), says("Summed.")},
		"go on":           {calls("fetch", args{"url": address}), writes("outputs/new.txt", "new"), calls("delegate", toCoder("sum up")), reports},
	}), func(t *testing.T, r *rig) {
		r.web.pages["news.example/a"] = "The news."
		ada := r.dm("ada")
		ada.exchange("keep "+address, "old.txt")
		ada.chat(16)
		r.crash()
		_, log, _ := r.store.CurrentLog(ada.seat)
		recent := must(store.Read(r.store, func(tx *store.Tx) ([]store.Event, error) {
			return tx.Logs().Recent(must(tx.Conversations().Current(ada.seat)))
		}))
		if len(recent) != len(log) || store.Outlined(recent) < len(log)/2 {
			t.Fatalf("%d of %d events are outlined", store.Outlined(recent), len(log))
		}
		// The person's address needs no leave, jobs go on being numbered, and neither a file nor a notice comes twice.
		before := len(ada.posts())
		ada.exchange("go on", "finished job 2", "new.txt")
		wantNotIn(t, textOf(ada.posts()[before:]), "old.txt")
		wantTimes(t, allText(r.model.latest()), "You are talking with", 1)
		var kept string
		for name, file := range r.sandboxes.of(sandbox.OwnerOf(ada.seat)).snapshot() {
			if strings.Contains(name, "/.history/steps-") {
				kept += file.content
			}
		}
		wantTimes(t, kept, "Result: a coder's 4711", 1)
	})
}

func TestALongChatKeepsItsFiguresSourcesAndItsTranscriptRight(t *testing.T) {
	inProcess(t, amidChatter(plays{
		"Revenue?": {readsShop, says("Read it.")}, "Again?": {writes("a.txt", "a"), says("It was 29,021.60, not 290,216.")},
	}), func(t *testing.T, r *rig) {
		r.withVersions()
		versions := r.more
		r.more = func() []feature.Plugin { return append(versions(), &figures.Plugin{}) }
		r.web.pages["shop.com/"] = "Revenue was 29021.6."
		ada := r.dm("ada")
		ada.send("Revenue?")
		ada.chat(10)
		for _, text := range []string{"Again?", "Again?", "retry", "Again?"} {
			ada.exchange(text, "1 of 2 figures traced")
		}
		ada.chat(10)
		ada.exchange("Again?", "1 of 2 figures traced")
		var transcript string
		for name, file := range r.sandboxes.of(sandbox.OwnerOf(ada.seat)).snapshot() {
			if strings.HasSuffix(name, "transcript.md") {
				transcript = file.content
			}
		}
		wantTimes(t, transcript, "Hello.", 20)
		wantTimes(t, transcript, "Again?", 4)
		wantTimes(t, transcript, "It was 29,021.60", 4)
	})
}

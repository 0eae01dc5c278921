package inprocess

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"deckhand/agent/workspace"
	"deckhand/bot/command"
	"deckhand/e2e/internal/standin"
	"deckhand/feature/versions"
	"deckhand/store"
)

var charting = plays{
	"chart it":    {edits("data.csv", "raw", "outputs/chart.png", "yearly"), says("Charted.")},
	"by month":    {edits("outputs/chart.png", "monthly", "months.csv", "twelve", "data.csv", ""), says("Split.")},
	"in red":      {edits("outputs/chart.png", "red"), says("Reddened.")},
	"clean it":    {edits("sales.csv", "cleaned"), says("Cleaned.")},
	"look":        {edits(), reports},
	"thanks":      {says("Welcome.")},
	"go back":     {calls("versions", args{"action": "undo"}), reports},
	"the old one": {calls("versions", args{"action": "send", "path": "chart.png"}), reports},
	"bring it back": {calls("versions", args{"action": "list"}), func(request standin.Request) standin.Reply {
		id := regexp.MustCompile(`(?m)^(\w+), .*by undo`).FindStringSubmatch(request.LastToolText())[1]
		return standin.Call("versions", args{"action": "restore", "before": id})
	}, reports},
}

const (
	yearly  = "data.csv=raw outputs/chart.png=yearly"
	monthly = "months.csv=twelve outputs/chart.png=monthly"
)

func withCharting(more plays) move {
	all := plays{}
	for _, some := range []plays{charting, more} {
		for words, moves := range some {
			all[words] = moves
		}
	}
	return all.script
}

func TestUndoGoesBackTaskByTaskTellsTheModelAndLosesNothing(t *testing.T) {
	inProcess(t, charting.script, func(t *testing.T, r *rig) {
		r.withVersions()
		ada := r.dm("ada")
		ada.exchange("undo", "no change to files")
		ada.exchange("chart it", "Charted.")
		ada.exchange("by month", "Split.")
		ada.exchange("thanks", "Welcome.")
		ada.exchange("the old one", "Sent it as chart-earlier.png")
		if got := ada.files()["chart-earlier.png"]; got != "yearly" {
			t.Errorf("the version from before is %q", got)
		}
		ada.exchange("undo", "“by month”", "Put back: data.csv, outputs/chart.png", "Removed: months.csv")
		ada.wantFolder(yearly)
		ada.exchange("bring it back", "Put back as they were")
		wantIn(t, allText(r.model.latest()), `take back the file changes made for the request "by month"`, "variables are gone")
		ada.wantFolder(monthly)
		ada.exchange("go back", `the request "bring it back"`)
		ada.wantFolder(yearly)
		ada.exchange("undo", "“chart it”")
		ada.wantFolder("")
		ada.exchange("undo", "no change to files")
	})
}

func TestUndoLeavesAnUploadAsItWasSent(t *testing.T) {
	inProcess(t, charting.script, func(t *testing.T, r *rig) {
		r.withVersions()
		ada := r.dm("ada")
		ada.send("clean it", store.Attachment{Name: "sales.csv", Ref: "as sent"}, store.Attachment{Name: "costs.csv", Ref: "untouched"})
		ada.exchange("undo", "Put back: sales.csv.")
		ada.wantFolder("costs.csv=untouched sales.csv=as sent")
	})
}

func TestKeepingAVersionDelaysNoAnswerAndIsNeverRacedOrLost(t *testing.T) {
	inProcess(t, charting.script, func(t *testing.T, r *rig) {
		r.withVersions()
		ada := r.dm("ada")
		surveys.Store(ada.box(), time.Minute)
		ada.exchange("chart it", "Charted.")
		ada.exchange("thanks", "Welcome.") // which needs no folder
		ada.send("by month")
		ada.wantFolder(yearly)
		pass(time.Minute)
		ada.see("Split.")
		r.crash() // while that version is being taken
		surveys.Delete(ada.box())
		ada.exchange("in red", "Reddened.")
		ada.exchange("undo", "“in red”")
		ada.wantFolder(monthly)
		ada.exchange("undo", "“by month”")
		ada.wantFolder(yearly)
	})
}

func TestATaskThatRunsNoCodeKeepsNothing(t *testing.T) {
	inProcess(t, charting.script, func(t *testing.T, r *rig) {
		r.withVersions()
		ada := r.dm("ada")
		ada.exchange("thanks", "Welcome.")
		ada.exchange("retry", "Welcome.")
		r.sandboxes.boxes.Range(func(owner, _ any) bool {
			t.Errorf("the sandbox of %v was used", owner)
			return true
		})
		if kept := must(store.Read(r.store, func(tx *store.Tx) ([]versions.Ledger, error) {
			return store.Bucket[versions.Ledger]("versions").All(tx)
		})); len(kept) > 0 {
			t.Errorf("%v was kept", kept)
		}
	})
}

func TestVersionsKeepToTheirSizeAndNameWhatWasTooLarge(t *testing.T) {
	fills := func(name, content string, times int) []move {
		return []move{calls("edit", args{"files": args{name: content, "note.txt": content}, "times": times}), says("Filled.")}
	}
	script := plays{
		"grow":   {calls("edit", args{"files": args{"data.csv": "x"}, "times": 600_000}), edits("note.txt", "grown"), says("Grown.")},
		"shrink": {edits("data.csv", ""), says("Shrunk.")},
	}
	for n := range 9 {
		script[fmt.Sprint("fill ", n)] = fills("big.bin", fmt.Sprint(n), 200_000)
	}
	inProcess(t, withCharting(script), func(t *testing.T, r *rig) {
		r.withVersions()
		ada, bob := r.dm("ada"), r.dm("bob")
		for n := range 9 {
			bob.exchange(fmt.Sprint("fill ", n), "Filled.")
		}
		if size := r.keptBytes(); size != 1_000_000 { // five contents, each of two files
			t.Errorf("%d bytes are kept", size)
		}
		bob.exchange("undo", "Put back: big.bin, note.txt")
		bob.wantFolder("big.bin=777777777777 note.txt=777777777777")

		ada.exchange("chart it", "Charted.")
		ada.exchange("grow", "Grown.")
		ada.exchange("undo", "couldn't undo all", "Removed: note.txt", "Not put back: data.csv")
		ada.wantFolder("data.csv=xxxxxxxxxxxx outputs/chart.png=yearly")
		ada.exchange("shrink", "Shrunk.")
		ada.exchange("go back", "Not put back: data.csv", "NOT put back")
	})
}

func TestAFolderWithTooManyFilesOrFromBeforeVersionsIsNeverEmptied(t *testing.T) {
	inProcess(t, charting.script, func(t *testing.T, r *rig) {
		r.withVersions()
		ada, bob := r.dm("ada"), r.dm("bob")
		ada.exchange("thanks", "Welcome.")
		old := ada.makeOld()
		must(0, ada.box().Write(context.Background(), workspace.Folder(old)+"/data.csv", strings.NewReader("years old")))
		ada.exchange("undo", "no change to files")
		ada.exchange("chart it", "Charted.")
		ada.exchange("undo", "Put back: data.csv")
		ada.wantFolder("data.csv=years old")

		for part, who := range map[string]*thread{"repo": bob, ".": r.dm("cy")} {
			who.exchange("chart it", "Charted.")
			folder := workspace.Folder(who.conversation())
			who.crowd(part, 5000)
			who.exchange("in red", "Reddened.")
			who.exchange("undo", "Put back: outputs/chart.png", "Not put back: "+part+"/*")
			if files := who.box().survey(folder); len(files) != 5002 || who.box().files[folder+"/outputs/chart.png"].content != "yearly" {
				t.Errorf("with %s crowded, %d files are left, or the chart is not as it was", part, len(files))
			}
		}
	})
}

// crowd puts so many files in a part of the folder.
func (t *thread) crowd(part string, count int) {
	folder := workspace.Folder(t.conversation())
	for n := range count {
		t.box().files[path.Join(folder, part, fmt.Sprint(n))] = file{content: "."}
	}
}

func TestWithTooManyFilesInOutputsUndoSaysSoAndChangesNothing(t *testing.T) {
	inProcess(t, charting.script, func(t *testing.T, r *rig) {
		r.withVersions()
		ada, bob := r.dm("ada"), r.dm("bob")
		ada.exchange("chart it", "Charted.")
		ada.crowd("outputs", 5001)
		ada.exchange("by month", "Split.")
		folder := workspace.Folder(ada.conversation())
		before := ada.box().listing(folder)
		ada.exchange("undo", "left all the files as they are", "over 5,000 files directly in outputs/")
		ada.exchange("undo", "left all the files as they are") // and does not go on to the task before
		ada.exchange("go back", "no version is kept")
		ada.exchange("the old one", "a later change was not kept")
		if ada.box().listing(folder) != before {
			t.Error("the folder has changed")
		}

		bob.exchange("chart it", "Charted.")
		bob.crowd("outputs", 4000)
		bob.crowd("repo", 2000)
		bob.exchange("in red", "Reddened.")
		bob.exchange("undo", "Put back: outputs/chart.png", "Not put back: repo/*")
	})
}

func TestAFileWithAPastedTokenHasNoVersionEvenAfterARestart(t *testing.T) {
	const address = "postgres://ada:" + telling + "-pass@db.test/shop"
	inProcess(t, withCharting(plays{"deploy": {edits(), says("Deployed.")}}), func(t *testing.T, r *rig) {
		r.withVersions()
		ada := r.dm("ada")
		ada.exchange(pasted+" "+address+"\ndeploy", "Deployed.")
		r.crash()
		folder, another := workspace.Folder(ada.conversation()), "ghp_"+strings.Repeat("Qr5tU8", 6)
		for name, secret := range map[string]string{"token.env": pasted, "db.env": address, "sample.env": another} {
			ada.put(ada.conversation().Folder+"/"+name, "# settings\nSECRET="+secret)
		}
		ada.exchange("chart it", "Charted.")
		ada.exchange("undo", "Removed: data.csv, outputs/chart.png, sample.env.", "Not put back: db.env, token.env.")
		must(0, errors.Join(ada.box().Remove(folder+"/token.env"), ada.box().Remove(folder+"/db.env")))
		r.wantNoTrace()
	})
}

func TestAColleagueIsAskedAboutARequestAsItWasEdited(t *testing.T) {
	inProcess(t, withCharting(plays{"in blue": {works("blue", 5), says("Blued.")}}), func(t *testing.T, r *rig) {
		r.withVersions()
		c := channel{r, true}
		ada, bob := c.in("1", "ada"), c.in("1", "bob")
		ada.exchange("chart it", "Charted.")
		bob.edit(bob.send("in blue"), "in red")
		pass(5 * time.Minute)
		bob.see("Reddened.")
		ada.exchange("undo", "made for bob: “in red”")
	})
}

// makeOld turns the seat's conversation into one from before versions were kept and work was shared.
func (t *thread) makeOld() *store.Conversation {
	old := t.conversation()
	old.Work = ""
	must(0, t.rig.store.Update(func(tx *store.Tx) error { return tx.Conversations().Move(old, old.Seat) }))
	return old
}

func TestRetryAsksAgainFromTheSameFilesAndHistory(t *testing.T) {
	tries := 0
	script := plays{"tidy it": {edits(), func(request standin.Request) standin.Reply {
		tries++
		return edits("sales.csv", fmt.Sprint("try ", tries), "outputs/chart.png", "tidy")(request)
	}, says("Tidied.")}}
	inProcess(t, withCharting(script), func(t *testing.T, r *rig) {
		r.withVersions()
		ada := r.dm("ada")
		ada.exchange("retry", "no request here")
		first := ada.send("chart it")
		id := ada.send("tidy it", store.Attachment{Name: "sales.csv", Ref: "as sent"})
		ada.exchange("retry", "Tidied.", "Saved chart.png")
		ada.exchange("retry", "Tidied.")
		seen := allText(r.model.latest())
		wantIn(t, seen, "Charted.", "[data.csv=raw outputs/chart.png=yearly sales.csv=as sent]", "try 3", `Attached file: "sales.csv"`, "It has no profile")
		wantNotIn(t, seen, "try 1", "try 2", "Tidied.")
		wantTimes(t, seen, "tidy it", 1)

		revise := func(revision store.Revision) {
			must(0, r.store.Update(func(tx *store.Tx) error {
				return r.bot.Inbox().Enqueue(tx, store.Inbound{Seat: ada.seat, Command: command.Retry, Interrupts: true, Revision: &revision})
			}))
			settle()
		}
		revise(store.Revision{ID: first, Text: "look"})
		ada.see("only redo your latest")
		revise(store.Revision{ID: id, Text: "look", Files: []store.Attachment{{Name: "q3.csv", Ref: "third"}}, Dropped: []string{"sales.csv"}})
		ada.see("outputs/chart.png=yearly q3.csv=third")
		wantNotIn(t, allText(r.model.latest()), "tidy it", `Attached file: "sales.csv"`)
	})
}

// restoreFromBackup starts again from what a backup would hold.
func (r *rig) restoreFromBackup() {
	snapshot, restored := must(r.store.Snapshot()), r.t.TempDir()
	for _, part := range snapshot.Parts {
		to := filepath.Join(restored, part)
		must(0, errors.Join(os.MkdirAll(filepath.Dir(to), 0o700), os.Link(filepath.Join(snapshot.Dir, part), to)))
	}
	r.stop()
	r.dir = restored
	r.start()
}

func TestVersionsAreInABackup(t *testing.T) {
	inProcess(t, charting.script, func(t *testing.T, r *rig) {
		r.withVersions()
		ada := r.dm("ada")
		ada.exchange("chart it", "Charted.")
		ada.exchange("by month", "Split.")
		r.restoreFromBackup()
		ada.exchange("undo", "Put back")
		ada.wantFolder(yearly)
	})
}

func TestVersionsGoWithForgetAndWithTheRetention(t *testing.T) {
	inProcess(t, charting.script, func(t *testing.T, r *rig) {
		r.withVersions()
		r.retention = 48 * time.Hour
		ada, bob := r.dm("ada"), r.dm("bob")
		ledgers := func() int {
			return len(must(store.Read(r.store, func(tx *store.Tx) ([]versions.Ledger, error) {
				return store.Bucket[versions.Ledger]("versions").All(tx)
			})))
		}
		ada.exchange("chart it", "Charted.")
		bob.exchange("in red", "Reddened.")
		ada.send("forget")
		ada.choose("Erase everything")
		if size := r.keptBytes(); size != int64(len("red")) || ledgers() != 1 {
			t.Errorf("%d bytes and %d ledgers are left after forget", size, ledgers())
		}
		pass(50 * time.Hour)
		if size := r.keptBytes(); size != 0 || ledgers() != 0 {
			t.Errorf("%d bytes and %d ledgers are left after the retention", size, ledgers())
		}
	})
}

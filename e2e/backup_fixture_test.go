//go:build fixture

package e2e

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"

	"deckhand/e2e/internal/standin"
	"deckhand/store"
)

// TestWriteAStoreFixture uses the binary until every bucket has a record, kills it,
// and keeps its data folder for store's TestEveryFixtureOpensWhole.
func TestWriteAStoreFixture(t *testing.T) {
	target := must(filepath.Abs(fmt.Sprintf("../store/testdata/format-%d.tar.gz", store.Format)))
	if _, err := os.Stat(target); err == nil {
		t.Fatalf("%s exists, and a fixture is never written again", target)
	}
	r, slack := newRegister(t, nil), standin.NewSlack(t)
	held := make(chan struct{})
	s := serverFor(t, slack, r.script(plays{
		sampleTask: sampleMoves,
		"note this": {
			calls("plan", args{"items": []args{{"text": "Note it", "status": "doing"}}}), remembers("Reports in guilders"), says("Noted."),
		},
		"plan it":  {schedules("send the report", "every 2 hours"), says("Planned.")},
		"hand on":  {calls("delegate", toCoder("add them")), says("It is 42.")},
		"add them": {python("print(40 + 2)"), says("Added.")},
		"survey":   {survey(firms(1, 2)), says("Surveyed.")},
		"site":     {buildsSite, publishes(args{"path": "site"}), reports},
		"tidy":     {calls("ask", args{"question": "Which sheet?", "options": []string{"First", "Second"}})},
		"hello":    {says("Hello.")},
		"unsent":   {says("This was never delivered.")},
		"wait":     {func(request standin.Request) standin.Reply { close(held); return hangs(request) }},
	}))
	s.set(append(r.env(), "DECKHAND_PREVIEW_DOMAIN=localhost:"+s.withPages(""), "DECKHAND_PRICES=1/0.1/4", "TZ=UTC")...)
	root := s.ruledBy("root")
	ada, bob, cleo := s.dm("ada"), s.dm("bob"), s.dm("cleo")

	slack.Fail(standin.Posting, 1, standin.RateLimited(1e9))
	ada.send(sampleTask, sampleCSV())
	ada.file("chart.png")
	ada.see("Total revenue is " + sampleTotal)
	sendAndSee(ada, "note this", "Noted.")
	ada.send("plan it")
	ada.choose("Approve")
	ada.see("Planned.")
	sendAndSee(ada, "hand on", "It is 42.")
	sendAndSee(ada, "survey", "Surveyed.")
	approveLink(t, ada, "site")
	sendAndSee(ada, "tidy", "Which sheet?")
	public := bob.inPublic()
	public.Mention("hello")
	public.see("Hello.")
	root.send("forget " + bob.user.Person)
	root.withButton("Erase everything")

	cleo.send("wait")
	<-held
	slack.WaitAcked(cleo.Send("and then this"))
	posted := slack.Calls(standin.Posting)
	slack.Fail(standin.Posting, 999, standin.ServerError(503))
	bob.send("unsent")
	slack.WaitCalls(standin.Posting, posted+3)
	s.process.signal(syscall.SIGKILL)

	pack := exec.Command("tar", "--owner=0", "--group=0", "--numeric-owner", "--sort=name", "-czf", target, store.Database, "files", "folders")
	pack.Dir = filepath.Join(s.dir, "data")
	if output, err := pack.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
}

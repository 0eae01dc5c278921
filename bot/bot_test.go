package bot

import (
	"strings"
	"testing"
	"time"

	"deckhand/store"
)

func TestOnlyAWholeMessageIsACommand(t *testing.T) {
	for text, want := range map[string]string{
		"stop": "stop", " Stop! ": "stop", "/NEW": "new", "/start": "help", "/start abc": "help", "": "help", "/nope": "unknown",
		"new sales figures attached": "", "stop it": "", "hello": "", "/etc/hosts": "", "files?": "",
	} {
		if got := commandIn(Incoming{Text: text}); got != want {
			t.Errorf("%q is command %q, want %q", text, got, want)
		}
	}
	if got := commandIn(Incoming{Text: "new", Files: make([]store.Attachment, 1)}); got != "" {
		t.Errorf("a file's caption was taken for the command %q", got)
	}
}

func TestAccess(t *testing.T) {
	for _, test := range []struct {
		allow, admin, person store.Person
		member, want         bool
	}{
		{person: "telegram:1"},
		{allow: "telegram:1", person: "telegram:1", want: true},
		{allow: "telegram:1", person: "telegram:12"},
		{allow: "telegram:*", person: "telegram:2", want: true},
		{allow: "telegram:*", person: "slack:U1"},
		{allow: "telegram:1", person: "slack:U1", member: true, want: true},
		{allow: "slack:U2", person: "slack:U1", member: true},
		{allow: "slack:U2", admin: "slack:U1", person: "slack:U1", want: true},
		{admin: "slack:U2", person: "slack:U1", member: true, want: true},
	} {
		access := Access{Allow: []store.Person{test.allow}, Admins: []store.Person{test.admin}}
		if got := access.admits(Incoming{Seat: store.Seat{Person: test.person}, Member: test.member}); got != test.want {
			t.Errorf("%+v: got %v", test, got)
		}
	}
}

func TestAnUploadsNameIsOneEntryOfAFolder(t *testing.T) {
	long := strings.Repeat("é", 200) + ".csv"
	for name, want := range map[string]string{
		"Q1 sales 📈.csv": "Q1 sales 📈.csv", "../../etc/passwd": "passwd", `C:\Users\a\b.csv`: "b.csv",
		"..": "upload", "": "upload", "/": "upload", "a\x00\n.csv": "a.csv", long: strings.Repeat("é", 98) + ".csv",
	} {
		if got := safeName(name); got != want {
			t.Errorf("%q became %q, want %q", name, got, want)
		}
	}
}

func TestALongTasksCardStaysWithinItsLimits(t *testing.T) {
	var log []store.Event
	for range MaxCardSteps + 5 {
		call := store.Call{ID: "a", Name: "shell", Arguments: `{"command":"` + strings.Repeat(`x\n\u001b`, 200) + `"}`}
		log = append(log, store.Event{Reply: &store.Reply{Calls: []store.Call{call}}}, store.Event{Result: &store.Result{CallID: "a", Status: store.StatusOK}})
	}
	started := time.Now()
	card := cardOf(store.Task{First: 1, Started: started}, log, team{}, false, started.Add(65*time.Second))
	last := card.Steps[len(card.Steps)-1]
	if len(card.Steps) != MaxCardSteps || card.Earlier != "5 steps before these" || card.Summary != "35 steps · 1m 05s" ||
		len([]rune(last.Text)) != MaxStepRunes || strings.ContainsAny(last.Text, "\n\x1b") || last.State != StepDone {
		t.Errorf("got %+v", card)
	}
}

func TestAnswersDoNotWaitBehindEditsOrFailingFiles(t *testing.T) {
	edit := store.Outgoing{Seq: 1, Finished: &store.Task{Card: "id"}}
	file := store.Outgoing{Seq: 2, File: &store.File{}, Failures: stubborn}
	answer := store.Outgoing{Seq: 3, Markdown: "a", Failures: 9}
	queue, paced := []store.Outgoing{edit, file, answer, {Seq: 4, Markdown: "b"}}, Traits{EditInterval: time.Second}
	if got := nextToSend(queue, paced).Seq; got != answer.Seq {
		t.Errorf("entry %d goes first, want the first answer", got)
	}
	if got := nextToSend(queue, Traits{}).Seq; got != edit.Seq {
		t.Errorf("entry %d goes first where edits are free, want the edit", got)
	}
}

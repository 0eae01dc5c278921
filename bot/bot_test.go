package bot

import (
	"strings"
	"testing"
	"time"

	"deckhand/bot/chat"
	"deckhand/store"
)

func TestOnlyAWholeMessageIsACommand(t *testing.T) {
	for text, want := range map[string]string{
		"stop": "stop", " Stop! ": "stop", "/NEW": "new", "/start": "help", "/start abc": "help", "/nope": "unknown", "stop it": "stop", "停止。": "stop",
		"allow telegram:42": "allow", "deny `slack:U1`": "deny", "forget @U1": "forget", "Memory delete 3": "memory", "/allow Ada": "allow",
		"usage add telegram:4 5m": "usage", "schedules cancel 2": "schedules", "记忆 clear": "memory",
		"new sales figures attached": "", "hello": "", "/etc/hosts": "", "files?": "", "/new sales figures": "", "stop words in French": "",
		"allow for inflation": "", "forget it": "", "memory usage of this": "", "usage by region": "", "users per day": "", "停止线是什么": "",
	} {
		if got, _ := commandIn(text); got != want {
			t.Errorf("%q is command %q, want %q", text, got, want)
		}
	}
	if got := new(Bot).inbound(chat.Incoming{Text: "new", Files: make([]store.Attachment, 1)}).Command; got != "" {
		t.Errorf("a file's caption was taken for the command %q", got)
	}
}

func TestAccess(t *testing.T) {
	for _, test := range []struct {
		allow, admin, person store.Person
		standing             store.Standing
		member, want         bool
	}{
		{person: "telegram:1"},
		{person: "telegram:1", standing: store.Asked},
		{person: "telegram:1", standing: store.Allowed, want: true},
		{allow: "telegram:*", person: "telegram:1", standing: store.Denied},
		{allow: "telegram:1", person: "telegram:1", standing: store.Denied, want: true},
		{person: "slack:U1", member: true, standing: store.Denied},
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
		if got := (&Bot{config: Config{Access: access}}).admits(store.Account{Person: test.person, Member: test.member, Standing: test.standing}); got != test.want {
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
	for range chat.MaxCardSteps + 5 {
		call := store.Call{ID: "a", Name: "shell", Arguments: `{"command":"` + strings.Repeat(`x\n\u001b`, 200) + `"}`}
		log = append(log, store.Event{Reply: &store.Reply{Calls: []store.Call{call}}}, store.Event{Result: &store.Result{CallID: "a", Status: store.StatusOK}})
	}
	started := time.Now()
	card := new(Bot).cardOf(store.Task{First: 1, Started: started}, log, team{}, false, started.Add(65*time.Second))
	last := card.Steps[len(card.Steps)-1]
	if len(card.Steps) != chat.MaxCardSteps || card.Earlier != "5 steps before these" || card.Summary != "35 steps · 1m 05s" ||
		len([]rune(last.Text)) != chat.MaxStepRunes || strings.ContainsAny(last.Text, "\n\x1b") || last.State != chat.StepDone {
		t.Errorf("got %+v", card)
	}
}

func TestAnswersDoNotWaitBehindEditsOrFilesThatArePassed(t *testing.T) {
	edit := store.Outgoing{Seq: 1, Finished: &store.Task{Card: "id"}}
	file := store.Outgoing{Seq: 2, File: &store.File{}, Told: time.Now(), NotBefore: time.Now().Add(time.Hour)}
	answer := store.Outgoing{Seq: 3, Markdown: "a", Failures: 9}
	queue, paced := []store.Outgoing{edit, file, answer, {Seq: 4, Markdown: "b"}}, chat.Traits{EditInterval: time.Second}
	if got, _ := nextToSend(queue, nil, paced); got.Seq != answer.Seq {
		t.Errorf("entry %d goes first, want the first answer", got.Seq)
	}
	if got, _ := nextToSend(queue, nil, chat.Traits{}); got.Seq != edit.Seq {
		t.Errorf("entry %d goes first where edits are free, want the edit", got.Seq)
	}
}

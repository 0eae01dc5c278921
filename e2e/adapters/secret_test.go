package adapters

import (
	"testing"

	"deckhand/bot/chat"
	"deckhand/e2e/internal/standin"
	"deckhand/store"
)

func TestSlackTakesASecretInAModal(t *testing.T) {
	r, server := onSlack(t)
	r.open()
	must(t, r.post("What is your password for a & b?", store.Button{Label: "Enter it", Value: "form"}))
	question, form := r.only(), &chat.Form{Title: "A title that is longer than Slack takes", Label: "For the shop", Hint: "It shows", Submit: "Send", Cancel: "Cancel", Failure: "Press again"}
	r.inbox.answerPresses(chat.Pressed{Form: form})

	server.Fail("views.open", 1, standin.APIError("expired_trigger_id"))
	r.dm.Press(r.ada, question, "Enter it")
	wantText(t, server.WaitNotices(r.ada, 1)[0], "Press again")
	r.dm.Press(r.ada, question, "Enter it")
	modal := server.WaitModal(r.ada, 1)
	wantText(t, modal.Title+modal.Label+modal.Hint+modal.Submit, "A title", "For the shop", "It shows", "Send")
	next(t, r.inbox.presses)
	next(t, r.inbox.presses)

	const secret = " <a&b> *密* "
	for _, outcome := range []chat.Pressed{{Notice: "Too late"}, {Choice: "Entered"}} {
		r.inbox.answerPresses(outcome)
		if shown := server.Submit(r.ada, modal, secret); shown != outcome.Notice {
			t.Errorf("the modal shows %q, want %q", shown, outcome.Notice)
		}
		if got, want := next(t, r.inbox.presses), (press{store.Person(r.ada.Person), "form=" + secret}); got != want {
			t.Errorf("got %v, want %v", got, want)
		}
	}
	answered := r.dm.Wait("the buttons to go", func(posts []standin.Post) bool { return len(posts[0].Buttons) == 0 })
	wantText(t, answered[0].Text, "password for a & b?", "✓ Entered")
}

func TestTelegramDeletesAPersonsMessageOrSaysThatItCannot(t *testing.T) {
	r, server := onTelegram(t)
	r.open()
	deleter := r.adapter.(chat.Deleter)
	id := r.dm.Send("sesame")
	for range 2 {
		must(t, deleter.Delete(t.Context(), r.to, id))
	}
	if server.Shows(r.dm, id) {
		t.Error("the message is still there")
	}
	id = r.dm.Send("long ago")
	server.Age(r.dm, id, standin.TelegramDeleteLimit)
	wantRefusal(t, deleter.Delete(t.Context(), r.to, id), "can't be deleted")
}

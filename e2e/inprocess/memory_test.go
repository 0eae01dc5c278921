package inprocess

import (
	"regexp"
	"strings"
	"testing"

	"deckhand/e2e/internal/standin"
	"deckhand/sandbox"
)

func remembers(fact string) move { return calls("remember", args{"fact": fact}) }

func TestMemoryIsBoundedAndPrivate(t *testing.T) {
	const fact = "Reports in *guilders*"
	var many standin.Reply
	for n := range 30 {
		many = many.AndCall("remember", args{"fact": strings.Repeat("x", n+1)})
	}
	knows := func(request standin.Request) standin.Reply {
		if strings.Contains(allText(request), "guilders") {
			return standin.Say("I know it.")
		}
		return standin.Say("No idea.")
	}
	inProcess(t, plays{
		"note this": {remembers(fact), remembers(strings.Repeat("long ", 61)), reports},
		"currency?": {knows}, "note here": {remembers("Likes tea"), reports}, "fill up": {reply(many), reports},
	}.script, func(_ *testing.T, r *rig) {
		ada, bob := r.dm("ada"), r.dm("bob")
		ada.exchange("note this", "at most 300 characters", "I'll remember: "+fact)
		ada.exchange("memory", "What I remember", fact)
		ada.send("new")
		ada.exchange("currency?", "I know it.")
		bob.exchange("currency?", "No idea.")
		public := ada.inPublic()
		public.exchange("currency?", "No idea.")
		public.exchange("note here", "private chats only")
		public.exchange("memory", "your eyes only")
		ada.exchange("memory delete 1", "no longer remember")
		ada.send("new")
		ada.exchange("currency?", "No idea.")

		bob.send("fill up")
		bob.exchange("note here", "full at 30")
	})
}

func TestEarlierConversationsAndInstructionsReachTheAgent(t *testing.T) {
	const rule = "Our financial year starts in April."
	inProcess(t, plays{
		"plan the picnic":    {says("Bring plums.")},
		"total the invoices": {calls("delegate", toCoder("add them")), says("It is 42.")},
		"add them":           {works("40 + 2", 0), writes("sum.txt", "42"), says("Added.")},
		"look back":          {writes("notes.txt", "looking"), says("Found them.")},
	}.script, func(t *testing.T, r *rig) {
		r.instructions = rule
		ada := r.dm("ada")
		ada.exchange("plan the picnic", "Bring plums.")
		ada.send("new")
		ada.exchange("total the invoices", "It is 42.")
		ada.send("new")
		ada.exchange("look back", "Found them.")
		kept := map[string]string{}
		for name, file := range r.sandboxes.of(sandbox.OwnerOf(ada.seat)).snapshot() {
			kept[regexp.MustCompile(`^.*-(\w+)-\w{5}/`).ReplaceAllString(name, "$1/")] = file.content
		}
		wantIn(t, kept["picnic/.history/transcript.md"], "Bring plums.")
		wantIn(t, kept["invoices/.history/transcript.md"], "It is 42.")
		wantIn(t, kept["invoices/.history/code.py"], "40 + 2")
		wantIn(t, r.model.all()[0].Messages[0].Text, ".history")
		for _, request := range r.model.all() {
			wantIn(t, request.Messages[0].Text, rule)
		}
	})
}

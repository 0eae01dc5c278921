package e2e

import (
	"fmt"
	"slices"
	"testing"

	"deckhand/e2e/internal/standin"
)

func serveSlack(t *testing.T, p plays) (*server, *standin.Slack) {
	t.Parallel()
	slack := standin.NewSlack(t)
	return newServer(t, slack, p), slack
}

// heardByModel returns all that the model's latest request holds from people.
func (s *server) heardByModel() (text string) {
	requests := s.model.Requests()
	for _, message := range requests[len(requests)-1].Messages {
		if message.Role == "user" {
			text += message.Text + "\n"
		}
	}
	return text
}

func TestSlackReadsAThreadAndGivesEachPersonTheirOwnSandbox(t *testing.T) {
	s, slack := serveSlack(t, plays{
		"keep":                 {shell("echo secret > ~/diary"), says("kept")},
		"chart the file above": sampleMoves,
		"what is here?":        {shell("wc -l *.csv; find ~ -name diary -o -name chart.png | wc -l"), reports},
		"wait":                 {calls("ask", args{"question": "Go on?", "options": []string{"Yes"}}), says("went on")},
	})
	admin := slack.NewUser("admin")
	s.set("DECKHAND_ADMINS=" + admin.Person)
	private := s.start().dm("bob")
	private.send("keep")
	private.see("kept")

	channel := slack.Channel("sales", slack.NewOutsider("olga"))
	user := slack.NewUser("ada")
	ada, bob := &thread{s, user, channel.As(user)}, &thread{s, private.user, channel.As(private.user)}
	channel.Send("the quarter", sampleCSV())
	for n := range 120 { // more than a page
		bob.send(fmt.Sprint("remark ", n))
	}
	slack.WaitAcked(slack.Address(bob.Thread, user, "over to you"))
	ada.Mention("chart the file above")
	ada.see("Total revenue is " + sampleTotal)
	wantChart(t, ada.file("chart.png"))
	wantIn(t, s.heardByModel(), `olga: the quarter [file "sales.csv"]`, "bob: remark 119", "bob: @ada over to you")

	bob.Mention("what is here?")
	bob.see("49 sales.csv")
	wantIn(t, s.results()[0], "sales.csv\n1") // her chart, once, and no diary
	wantIn(t, s.heardByModel(), "ada: @Deckhand chart the file above", "Deckhand: Total revenue is "+sampleTotal)
	wantOnce(t, s.heardByModel(), "Charting revenue by region") // as her step, and not again from its card
	if n := len(s.containers()); n != 3 {
		t.Errorf("%d containers, want one in private and two in the channel", n)
	}

	ada.Mention("wait")
	question := ada.withButton("Yes")
	wantIn(t, s.heardByModel(), "bob: @Deckhand what is here?")
	wantNotIn(t, s.heardByModel(), "Deckhand: Total revenue", "chart.png\"]")
	slack.WaitStatus(ada.Thread, "suspended")
	ada.Press(bob.user, question, "Yes")
	wantIn(t, slack.WaitNotices(bob.user, 1)[0], "Only the person who asked")
	ada.Press(admin, question, "Yes")
	ada.see("went on")
}

func TestSlackAnswersOnlyWhenAddressed(t *testing.T) {
	s, slack := serveSlack(t, plays{
		"one": {says("First")}, "two": {says("Second")},
		"ask": {calls("ask", args{"question": "Which region?"}), reports},
	})
	s.start()
	user, bob := slack.NewUser("ada"), slack.NewUser("bob")
	for _, place := range []*standin.Thread{slack.Channel("general", user), slack.GroupDM("trio", user)} {
		ada, before := &thread{s, user, place}, len(s.model.Requests())
		slack.WaitAcked(ada.Send("thinking aloud"))
		if reaction := slack.WaitReaction(ada.Mention("one")); reaction != "eyes" {
			t.Errorf("the reaction is %q", reaction)
		}
		ada.see("First")
		slack.Address(place, bob, "see this")
		ada.send("two")
		ada.see("Second")
		wantIn(t, s.heardByModel(), "ada: thinking aloud", "ada: @bob see this")
		wantNotIn(t, s.heardByModel(), "Deckhand: First")

		slack.WaitAcked(place.As(bob).Send("nice"))
		ada.send("thanks, bob")
		ada.send("help")
		ada.see("notebook")
		reads := slack.Calls("conversations.replies")
		slack.Drop() // a catch-up must not answer what was passed over
		slack.WaitCalls("conversations.replies", reads+1)
		ada.Mention("ask")
		ada.see("Which region?")
		ada.send("the north")
		ada.see("answered: the north")
		if n := len(s.model.Requests()) - before; n != 4 {
			t.Errorf("%d model calls, want 4", n)
		}
	}
}

func TestSlackDirectMessagesGoOnOrRunSideBySide(t *testing.T) {
	release := make(chan struct{})
	waits := func(text string) []move {
		return []move{func(standin.Request) standin.Reply { <-release; return standin.Say(text) }}
	}
	s, slack := serveSlack(t, plays{
		"one": {says("First")}, "two": {says("Second")}, "three": {says("Third")}, "sum it": {says("Summed")}, "is it so?": {says("It is")},
		"ask":  {calls("ask", args{"question": "Which region?", "options": []string{"North", "South"}}), reports},
		"left": waits("Went left"), "right": waits("Went right"),
	})
	old := s.start().dm("ada")
	top := func() *thread { return &thread{s, old.user, slack.DM(old.user)} }
	old.send("one")
	old.find("First", func(post standin.Post) bool { return post.Text == "First" })
	next := top()
	next.send("two")
	next.see("Second")
	old.send("three")
	old.see("Third")
	wantIn(t, s.heardByModel(), "one\n", "two\n")

	file := top()
	file.send("", sampleCSV())
	top().send("sum it")
	file.see("Summed")
	wantIn(t, s.heardByModel(), "sales.csv", "three\n")

	slack.Forward(file.Thread, "is it so?", slack.Channel("general", slack.NewUser("bob")).Send("prices rose"))
	file.see("It is")
	wantIn(t, s.heardByModel(), "bob: prices rose")

	left, right := top(), top()
	left.send("left")
	right.send("right")
	s.model.Wait("both tasks", func(r []standin.Request) bool { return len(r) == 7 })
	close(release)
	left.see("Went left")
	right.see("Went right")

	sendAndSee(right, "ask", "Which region?")
	top().send("south")
	right.see("answered: south")
}

func TestSlackAdminsGetWorkingButtonsAndCanReplyBelowThem(t *testing.T) {
	s, slack := serveSlack(t, plays{"hi": {says("Hello")}, "who is that?": {says("A guest")}})
	user, guest := slack.NewUser("admin"), slack.NewGuest("gus")
	s.set("DECKHAND_ADMINS=" + user.Person)
	s.start()
	admin, stranger := &thread{s, user, slack.TopOfDM(user)}, &thread{s, guest, slack.DM(guest)}
	stranger.send("hi")
	prompt := admin.withButton("Allow")
	below := &thread{s, user, slack.Under(prompt, user)}
	below.send("who is that?")
	below.see("A guest")
	wantIn(t, s.heardByModel(), "Deckhand: ", "gus")
	admin.choose("Allow")
	stranger.see("Hello")
	admin.see("✓ Allow")

	s.crash() // the catch-up must not take the admin's id for a chat
	slack.WaitCalls("conversations.history", 2)
	if slices.ContainsFunc(s.received("conversations.history"), func(call standin.APICall) bool { return call.Args.Get("channel") == user.ID }) {
		t.Error("a user's id was read as a chat")
	}
}

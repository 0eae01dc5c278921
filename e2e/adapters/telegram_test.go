package adapters

import (
	"fmt"
	"reflect"
	"strings"
	"testing"

	"deckhand/bot/chat"
	"deckhand/bot/telegram"
	"deckhand/e2e/internal/standin"
	"deckhand/internal/setting"
	"deckhand/store"
)

func TestTelegramPassesOnFromAGroupOnlyWhatIsForTheBot(t *testing.T) {
	r, server := onTelegram(t)
	server.SetProfile(r.ada, standin.TelegramProfile{LastName: "King", Username: "countess", Locale: "zh-hans"})
	r.open()
	group := server.Group(r.ada)
	group.Send("chatter")
	group.Send("/stop@other_bot")
	server.Write(group, standin.TelegramMessage{Text: "/stop", Anonymous: true})
	group.Send("/stop@" + standin.TelegramBotName)
	got := r.inbox.expect("/stop")
	if want := (chat.Sender{Name: "ada King @countess", Locale: "zh-hans"}); got.Sender != want || got.Thread.Private || string(got.Person) != r.ada.Person {
		t.Errorf("got %+v", got)
	}
}

func TestTelegramRepliesInTheTopic(t *testing.T) {
	r, server := onTelegram(t)
	r.dm = server.Topic(r.dm)
	r.open()
	must(t, r.adapter.(chat.Typist).Typing(t.Context(), r.to))
	_, err := r.Show(t.Context(), r.to, "", chat.Card{Title: "Working"})
	must(t, err)
	must(t, r.post("12"))
	must(t, r.upload("a.csv", []byte("a")))
	if posts := r.dm.Posts(); len(posts) != 3 {
		t.Errorf("the topic has %v, of %v", posts, server.Posts())
	}
}

func TestTelegramKeepsPollingThroughAConflict(t *testing.T) {
	for description, want := range map[string]string{
		"Conflict: terminated by other getUpdates request":              "another program is polling",
		"Conflict: can't use getUpdates method while webhook is active": "deleteWebhook",
	} {
		t.Run(want, func(t *testing.T) {
			r, server := onTelegram(t)
			server.Fail("getUpdates", 3, standin.APIError(description))
			r.dm.Send("anyone?")
			r.listen()
			wantError(t, r.inbox.waitProblem(), want)
			r.inbox.expect("anyone?")
			r.inbox.waitHealthy()
		})
	}
}

func TestTelegramExplainsItsDownloadLimit(t *testing.T) {
	r, _ := onTelegram(t)
	r.open()
	file := r.attach(standin.File{Name: "big.csv", Data: make([]byte, 25<<20)})
	for _, size := range []int64{file.Size, 0} {
		file.Size = size
		_, err := r.download(file)
		wantRefusal(t, err, "20 MB", "Compress it")
	}
}

func TestTelegramSendsAnAwkwardPictureAsADocument(t *testing.T) {
	r, server := onTelegram(t)
	r.open()
	must(t, r.upload("strip.png", picture(t, 420, 20)))
	must(t, r.upload("wide.png", picture(t, 9600, 500)))
	must(t, r.upload("page.png", picture(t, 1080, 8000)))
	must(t, r.upload("timeline.png", picture(t, 6000, 900)))
	server.Fail("sendPhoto", 1, standin.APIError("Bad Request: IMAGE_PROCESS_FAILED"))
	must(t, r.upload("refused.png", picture(t, 64, 48)))
	if photos, documents := server.Calls("sendPhoto"), server.Calls("sendDocument"); photos != 1 || documents != 5 {
		t.Errorf("tried %d photos and %d documents, want 1 and 5", photos, documents)
	}
	for _, size := range [][2]int{{1080, 2400}, {1800, 600}, {4032, 3024}} {
		must(t, r.upload("ordinary.png", picture(t, size[0], size[1])))
		if posts := r.dm.Posts(); !posts[len(posts)-1].File.IsPicture {
			t.Errorf("a picture of %v came as a document", size)
		}
	}
}

func TestTelegramAnswersAPressThatChangesNothing(t *testing.T) {
	r, server := onTelegram(t)
	r.open()
	must(t, r.post("Go on?", store.Button{Label: "Yes", Value: "stale"}))
	r.dm.Press(r.ada, r.only(), "Yes")
	server.WaitCalls("answerCallbackQuery", 1)
	if notices := server.Notices(r.ada); len(notices) > 0 {
		t.Errorf("got %q", notices)
	}
}

func TestTelegramHasRoomToMarkTheFullestDraft(t *testing.T) {
	r, _ := onTelegram(t)
	r.open()
	for _, markdown := range []string{strings.Repeat("x", 5000), strings.Repeat("**a** b ", 150)} {
		id, err := r.Post(t.Context(), r.to, chat.Message{Part: r.render("…")[0]})
		must(t, err)
		must(t, errorOf(r.adapter.(chat.Streamer).Draft(t.Context(), store.Seat{Thread: r.to}, "", id, markdown)))
	}
	for _, post := range r.dm.Posts() {
		if post.Footer != "…" {
			t.Errorf("a draft has the mark %q", post.Footer)
		}
	}
}

func TestTelegramFollowsAGroupThatWasUpgradedUnseen(t *testing.T) {
	r, server := onTelegram(t)
	r.dm = server.BasicGroup(r.ada)
	r.listen()
	r.dm.Mention("hello")
	r.to = r.inbox.expect("hello").Thread
	card, err := r.Show(t.Context(), r.to, "", chat.Card{Title: "Working"})
	must(t, err)
	r.dm = server.Upgrade(r.dm)
	r.adapter = telegram.New(telegram.Config{Token: standin.TelegramToken, APIURL: setting.URL(server.URL)})
	must(t, r.upload("a.csv", []byte("a")))
	for _, title := range []string{"Waiting", "Done"} {
		card, err = r.Show(t.Context(), r.to, card, chat.Card{Title: title})
		must(t, err)
	}
	if posts := r.dm.Posts(); len(posts) != 2 || string(posts[0].File.Data) != "a" || posts[1].Text != "Done" {
		t.Errorf("the supergroup has %v", posts)
	}
}

func TestTelegramListensWithoutItsMenu(t *testing.T) {
	r, server := onTelegram(t)
	server.Fail("setMyCommands", 2, standin.APIError("Bad Request: BOT_COMMAND_INVALID"))
	r.open()
	server.WaitCalls("setMyCommands", 2)
	r.dm.Send("still there?")
	r.inbox.expect("still there?")
}

func TestTelegramNamesABadToken(t *testing.T) {
	wantBadToken(t, telegram.New(telegram.Config{Token: "1:wrong", APIURL: setting.URL(standin.NewTelegram(t).URL)}), "TELEGRAM_BOT_TOKEN")
}

func TestTelegramShowsATableAsOneAndItsCellsAsText(t *testing.T) {
	r, _ := onTelegram(t)
	r.open()
	must(t, r.post("Before\n\n| Item | Note |\n|-|-:|\n| **a<b** & $5 | `</td><img src=x>` |\n| /stop @all |\n\nAfter"))
	posts := r.dm.Posts()
	if len(posts) != 3 || posts[0].Text != "Before" || posts[2].Text != "After" {
		t.Fatalf("got %v, want the table between its words", posts)
	}
	if want := [][]string{{"Item", "Note"}, {"a<b & $5", "</td><img src=x>"}, {"/stop @all", "\u00a0"}}; !reflect.DeepEqual(posts[1].Table, want) {
		t.Errorf("got the cells %q, want %q", posts[1].Table, want)
	}
	wantText(t, fmt.Sprint(r.chat.Received()), `"skip_entity_detection":true`)
}

func TestTelegramLosesNoRowToALimitOrToAnOlderServer(t *testing.T) {
	table := func(columns, rows int, cell string) string {
		text := strings.Repeat("|h", columns) + "|\n" + strings.Repeat("|-", columns) + "|\n"
		for n := range rows {
			text += fmt.Sprintf("|r%d.", n) + strings.Repeat("|"+cell, columns-1) + "|\n"
		}
		return text
	}
	for name, c := range map[string]struct {
		markdown    string
		rows        int
		old, isRich bool
	}{
		"long": {table(1, 600, ""), 600, false, true}, "widest": {table(20, 60, "&"), 60, false, true}, "too wide": {table(21, 2, "x"), 2, false, false},
		"a row too large": {table(2, 1, strings.Repeat("word ", 1000)), 1, false, false}, "an older server": {table(20, 60, "x"), 60, true, false},
	} {
		t.Run(name, func(t *testing.T) {
			r, telegram := onTelegram(t)
			if r.open(); c.old {
				telegram.WithoutRichMessages()
			}
			// The first part takes the place of a message, as it does of a draft in a group.
			id, err := r.Post(t.Context(), r.to, chat.Message{Part: r.render("…")[0]})
			for _, part := range r.render(c.markdown) {
				must(t, err)
				_, err = r.adapter.(chat.Streamer).Finalise(t.Context(), r.to, id, chat.Message{Part: part})
				id = ""
			}
			must(t, err)
			var shown string
			for _, post := range r.dm.Posts() {
				if shown += post.Text; (post.Table != nil) != c.isRich {
					t.Errorf("a post has the table %.40q", post.Table)
				}
			}
			for n := range c.rows {
				wantText(t, shown, fmt.Sprintf("r%d.", n))
			}
		})
	}
}

func TestTelegramLeavesNoDraftBehind(t *testing.T) {
	r, telegram := onTelegram(t)
	r.open()
	streamer := r.adapter.(chat.Streamer)
	id, err := streamer.Draft(t.Context(), store.Seat{Thread: r.to}, "", "", "Let me look")
	must(t, err)
	telegram.WaitDraft(r.dm, "Let me look")
	telegram.Fail("deleteMessage", 1, standin.Reset())
	must(t, streamer.Discard(t.Context(), r.to, id))
	if draft, posts := telegram.Draft(r.dm), r.dm.Posts(); draft != "" || len(posts) > 0 {
		t.Errorf("left the draft %q and the posts %v", draft, posts)
	}
}

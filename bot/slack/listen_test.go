package slack

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"deckhand/bot/chat"
	"deckhand/bot/command"
	"deckhand/internal/say"
	"deckhand/internal/setting"
	"deckhand/store"
)

// recorder is an inbox that attends every thread.
type recorder struct {
	chat.Inbox
	received []chat.Incoming
	declined []string
}

func (r *recorder) IsAddressedIn(store.Thread) bool { return true }

func (r *recorder) Receive(_ context.Context, in chat.Incoming) error {
	r.received = append(r.received, in)
	return nil
}

func (r *recorder) Decline(in chat.Incoming, _ say.Text) error {
	r.declined = append(r.declined, in.ID)
	return nil
}

// newListener listens to a workspace in which every thread holds the given messages.
func newListener(t *testing.T, thread ...string) (*listener, *recorder) {
	users := map[string]string{
		"U1":     `"team_id": "T1", "real_name": "Ada", "tz": "Asia/Tokyo"`,
		"U2":     `"team_id": "T1", "real_name": "Bob"`,
		"UGUEST": `"team_id": "T1", "real_name": "Gus", "tz": "Europe/Oslo", "is_restricted": true`,
		"UAPP":   `"team_id": "T1", "real_name": "Pager", "is_bot": true`,
	}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		switch user := r.FormValue("user"); {
		case r.URL.Path == "/auth.test":
			fmt.Fprint(w, `{"ok": true, "user_id": "UBOT", "team_id": "T1", "bot_id": "BBOT"}`)
		case r.URL.Path == "/conversations.replies":
			fmt.Fprintf(w, `{"ok": true, "messages": [%s]}`, strings.Join(thread, ","))
		case users[user] != "":
			fmt.Fprintf(w, `{"ok": true, "user": {"id": %q, %s}}`, user, users[user])
		default:
			fmt.Fprint(w, `{"ok": false, "error": "user_not_found"}`)
		}
	}))
	t.Cleanup(server.Close)
	inbox := new(recorder)
	return &listener{Adapter: New(Config{BotToken: "xoxb-test", APIURL: setting.URL(server.URL)}), inbox: inbox, botID: "UBOT"}, inbox
}

func send(t *testing.T, l *listener, fields string) {
	t.Helper()
	if m := parseMessage(t, fields); m.isFromPerson(l.botID) {
		if err := l.receive(t.Context(), m); err != nil {
			t.Fatal(err)
		}
	}
}

func receiveOne(t *testing.T, fields string) chat.Incoming {
	t.Helper()
	l, inbox := newListener(t)
	if send(t, l, fields); len(inbox.received) != 1 {
		t.Fatalf("%s\narrived %d times", fields, len(inbox.received))
	}
	return inbox.received[0]
}

const (
	alertFields = `"pretext": "Disk alert for <@U2>", "title": "db-1 is full", "title_link": "https://x.test/1", "text": "97% &gt; 90%",
		"fields": [{"title": "Region", "value": "eu-1"}, {"title": "Runbook", "value": "<https://x.test/r|here>"}],
		"image_url": "https://x.test/g.png", "actions": [{"type": "button", "text": "Open", "url": "https://x.test/o", "value": "hidden"}]`
	alertWords = "Disk alert for @Bob\ndb-1 is full (https://x.test/1)\n97% > 90%\nRegion: eu-1\nRunbook: here (https://x.test/r)\n" +
		"[picture: https://x.test/g.png]\n[button: Open (https://x.test/o)]"
	alertBlocks = `[{"type": "header", "text": {"type": "plain_text", "text": "Firing"}},
		{"type": "context", "elements": [{"type": "mrkdwn", "text": "since 09:00"}]},
		{"type": "actions", "elements": [{"type": "button", "text": {"type": "plain_text", "text": "Silence"}, "url": "https://x.test/s"}]}]`
	alertBlockWords = "Firing\n\nsince 09:00\n\n[button: Silence (https://x.test/s)]"
)

func TestAThreadIsReadAsItIsShown(t *testing.T) {
	for fields, want := range map[string]store.Remark{
		`"bot_id": "B1", "username": "Pager", "text": "summary", "blocks": ` + alertBlocks + `,
			"attachments": [{` + alertFields + `, "footer": "Grafana", "ts": 1700000000, "fallback": "hidden"}]`: {
			Author: "Pager", Text: alertBlockWords + "\n\n" + alertWords + "\nGrafana\n2023-11-14 22:13 UTC",
		},
		`"bot_id": "B1", "attachments": [{"title": "Build", "fallback": "no"}, {"fallback": "only this"}]`: {Text: "Build\n\nonly this"},
		`"bot_id": "B1", "text": "a summary", "blocks": [{"type": "hologram"}]`:                            {Text: "a summary\n\n[a Slack hologram block, which cannot be read here]"},
		`"user": "UAPP", "bot_id": "B1", "bot_profile": {"name": "Pager"}, "text": "for <@U1>"`:            {Author: "Pager", Text: "for @Ada"},
		`"user": "U2", "bot_id": "B1", "bot_profile": {"name": "Zapier"}, "text": "mine"`:                  {Person: "slack:U2", Author: "Bob", Text: "mine"},
		`"user": "U2", "subtype": "me_message", "text": "nods"`:                                            {Person: "slack:U2", Author: "Bob", Text: "nods"},
		`"user": "U2", "subtype": "channel_topic", "text": "set the topic: Q3"`:                            {Author: "Bob", Text: "set the topic: Q3"},
		`"user": "U2", "text": "ship it?", "reactions": [{"name": "+1", "count": 3, "users": ["U1"]}, {"name": "eyes", "count": 1, "users": ["UBOT"]}]`: {
			Person: "slack:U2", Author: "Bob", Text: "ship it?\n[reactions: :+1: 3]",
		},
		`"user": "U2", "text": "see", "attachments": [{"from_url": "https://x.test", "service_name": "News", "title": "Rates rise"}]`: {
			Person: "slack:U2", Author: "Bob", Text: "see\n> A link's preview: News\n> Rates rise",
		},
		`"user": "U2", "files": [{"id": "F1", "name": "a.png", "title": "CPU, last hour", "alt_txt": "A spike"}]`: {
			Person: "slack:U2", Author: "Bob", Text: "[about a.png: CPU, last hour; A spike]", Files: []store.Attachment{{Name: "a.png", Ref: "F1"}},
		},
		// The receipt and the buttons are left out, so that the post can be matched with the answer that it was.
		`"user": "UBOT", "bot_id": "BBOT", "blocks": ` + alertBlocks: {Own: true, Text: "Firing"},
	} {
		l, _ := newListener(t, `{"type": "message", "ts": "1.0", `+fields+`}`, `{"type": "message", "ts": "1.5", "subtype": "assistant_app_thread", "text": "New thread"}`)
		got, err := l.Earlier(t.Context(), store.Thread{Chat: "C1", ID: "1.0"}, "", "2.0")
		want.ID = "1.0"
		if diff := cmp.Diff([]store.Remark{want}, got); diff != "" || err != nil {
			t.Errorf("%s: %v (-want +got):\n%s", fields, err, diff)
		}
	}
}

func TestOthersWordsComeWholeAndOnlyAsQuotations(t *testing.T) {
	const table = `"blocks": [{"type": "table", "rows": [[{"type": "raw_text", "text": "a"}, {"type": "raw_text", "text": "b"}]]}]`
	for attachment, want := range map[string]store.Remark{
		`"is_share": true, "author_name": "Pager", "ts": "1.5", ` + alertFields: {Author: "Pager", Stamp: "1.5", Text: alertWords},
		`"is_share": true, "author_name": "Pager", "footer": "Posted in #ops", "text": "summary", "message_blocks": [{"message": {"blocks": ` + alertBlocks + `}}]`: {
			Author: "Pager (Posted in #ops)", Text: alertBlockWords,
		},
		`"is_msg_unfurl": true, "author_id": "U2", "text": "look", "attachments": [{` + alertFields + `}]`: {Author: "Bob", Text: "look\n\n" + alertWords},
		`"is_share": true, "author_name": "Bob", "text": "sums", ` + table:                                 {Author: "Bob", Text: "sums\n\na\tb"},
		`"is_share": true, "message_blocks": [{"message": {` + table + `}}], ` + table:                     {Text: "a\tb"},
		`"is_app_unfurl": true, "app_unfurl_url": "https://x.test", ` + table:                              {Author: "A link's preview", Text: "a\tb"},
	} {
		in := receiveOne(t, `"text": "why?", "attachments": [{`+attachment+`}]`)
		if diff := cmp.Diff([]store.Remark{want}, in.Quoted); diff != "" || in.Text != "why?" {
			t.Errorf("%s: the person's words are %q (-want +got):\n%s", attachment, in.Text, diff)
		}
	}
}

func TestPeopleAreNamedExceptInACommand(t *testing.T) {
	for fields, want := range map[string]string{
		`"text": "<@UBOT> ask <@U2> or <@UGONE>"`: "ask @Bob or @UGONE",
		`"text": "<@UBOT> allow <@U2>"`:           "allow @U2",
		`"text": "owners", "attachments": [{"fallback": "[no preview available]", "blocks": [{"type": "table", "rows": [[
			{"type": "rich_text", "elements": [{"type": "rich_text_section", "elements": [{"type": "user", "user_id": "U2"}]}]},
			{"type": "rich_text", "elements": [{"type": "rich_text_section", "elements": [{"type": "emoji", "name": "x", "unicode": "274c"}]}]}]]}]}]`: "owners\n\n@Bob\t❌",
	} {
		if in := receiveOne(t, fields); in.Text != want || in.Quoted != nil {
			t.Errorf("%s\ngot %q and %v, want %q", fields, in.Text, in.Quoted, want)
		}
	}
}

func TestAPersonIsHeardThroughAnAppAndABotIsNot(t *testing.T) {
	const nobody chat.Audience = -1
	for fields, want := range map[string]chat.Audience{
		`"channel_type": "im", "bot_id": "B1"`:                                                              chat.ToBot,
		`"channel_type": "im", "subtype": "me_message"`:                                                     chat.ToBot,
		`"channel_type": "im", "bot_id": "BBOT", "user": "UBOT"`:                                            nobody,
		`"channel_type": "im", "bot_id": "B1", "user": ""`:                                                  nobody,
		`"bot_id": "B1", "text": "<@UBOT> hi"`:                                                              chat.ToBot,
		`"bot_id": "B1", "blocks": [{"type": "section", "text": {"type": "mrkdwn", "text": "<@UBOT> hi"}}]`: chat.ToBot,
		`"bot_id": "B1", "text": "I am away"`:                                                               chat.ToOthers,
		`"bot_id": "B1", "text": "<@UBOT> hi", "user": "UAPP"`:                                              nobody,
		`"bot_id": "B1", "text": "<@UBOT> hi", "user": "UGONE"`:                                             nobody,
	} {
		l, inbox := newListener(t)
		got := nobody
		if send(t, l, fields); len(inbox.received) > 0 {
			got = inbox.received[0].Audience
		}
		if got != want {
			t.Errorf("%s: got %v, want %v", fields, got, want)
		}
	}
}

func TestWhatAnAppAddsToAPersonsMessageIsQuoted(t *testing.T) {
	in := receiveOne(t, `"channel_type": "im", "bot_id": "B1", "bot_profile": {"name": "Relay"}, "text": "a summary", "blocks": [
		{"type": "section", "text": {"type": "mrkdwn", "text": "<@UBOT> stop"}}, {"type": "context", "elements": [{"type": "mrkdwn", "text": "Sent using Relay"}]}]`)
	if diff := cmp.Diff([]store.Remark{{Author: "Relay", Text: "Sent using Relay"}}, in.Quoted); diff != "" || in.Text != "stop" {
		t.Errorf("the person's words are %q (-want +got):\n%s", in.Text, diff)
	}
}

func TestAnAppThatAnswersEveryAnswerIsCutOff(t *testing.T) {
	l, inbox := newListener(t)
	at := 1000
	through := func(app string, seconds, times, wantReceived, wantDeclined int) {
		t.Helper()
		inbox.received, inbox.declined = nil, nil
		for range times {
			at += seconds
			send(t, l, fmt.Sprintf(`"channel": "D1", "channel_type": "im", "bot_id": %q, "ts": "%d.0", "text": "I am away"`, app, at))
		}
		if len(inbox.received) != wantReceived || len(inbox.declined) != wantDeclined {
			t.Fatalf("%d were taken and %d declined, want %d and %d", len(inbox.received), len(inbox.declined), wantReceived, wantDeclined)
		}
	}
	through("B1", 30, 50, 20, 1)
	through("", 1, 1, 1, 0)
	through("B1", 30, 1, 1, 0)
	through("B1", 0, 50, 50, 0) // copies of one message
	through("B1", 30, 50, 19, 1)
	through("B1", 600, 50, 50, 0)
}

func TestEveryMessageSaysWhoSentItAndWhoCanReadIt(t *testing.T) {
	ada := chat.Sender{Member: true, Name: "Ada", Zone: "Asia/Tokyo"}
	for fields, want := range map[string]struct {
		sender  chat.Sender
		private bool
	}{
		`"channel": "D1", "channel_type": "im"`:     {ada, true},
		`"channel": "D1", "channel_type": ""`:       {ada, true},
		`"channel_type": "mpim"`:                    {ada, false},
		`"channel_type": "group"`:                   {ada, false},
		`"type": "app_mention", "channel_type": ""`: {ada, false},
		`"user": "UGUEST"`:                          {chat.Sender{Name: "Gus", Zone: "Europe/Oslo"}, false},
		`"user": "UGONE", "user_profile": {"display_name": "", "real_name": "Olga"}`: {chat.Sender{Name: "Olga"}, false},
	} {
		if in := receiveOne(t, fields); in.Sender != want.sender || in.Thread.Private != want.private {
			t.Errorf("%s: got %+v in %+v", fields, in.Sender, in.Thread)
		}
	}
}

func TestEveryKindOfBlockIsRead(t *testing.T) {
	plain := func(text string) string { return `{"type": "plain_text", "text": "` + text + `"}` }
	rich := func(elements string) string {
		return `{"type": "rich_text", "elements": [{"type": "rich_text_section", "elements": [` + elements + `]}]}`
	}
	for block, want := range map[string]string{
		`{"type": "section", "text": {"type": "mrkdwn", "text": "a &lt; b"}, "fields": [` + plain("c") + `], "accessory": {"type": "image", "alt_text": "d"}}`: "a < b\nc\n[picture: d]",
		`{"type": "section", "text": {"type": "mrkdwn", "text": "<!date^1700000000^Due {date} at {time}^https://x.test|soon>"}}`:                               "Due 2023-11-14 22:13 UTC (https://x.test)",
		`{"type": "markdown", "text": "<b> &lt;"}`: "<b> &lt;",
		`{"type": "image", "title": ` + plain("CPU") + `, "alt_text": "a spike", "image_url": "https://x.test/a.png"}`:                   "[picture: CPU; a spike (https://x.test/a.png)]",
		`{"type": "video", "title": ` + plain("Demo") + `, "author_name": "Bob", "video_url": "https://x.test/v"}`:                       "[video: Bob; Demo (https://x.test/v)]",
		`{"type": "call", "call": {"v1": {"name": "Sync", "join_url": "https://x.test/j"}}}`:                                             "[call: Sync (https://x.test/j)]",
		`{"type": "input", "label": ` + plain("Due") + `, "element": {"type": "datepicker", "initial_date": "2026-01-02"}}`:              "Due\n2026-01-02",
		`{"type": "actions", "elements": [{"type": "button", "text": ` + plain("Go") + `, "value": "x", "confirm": {"text": "Sure?"}}]}`: "[button: Go]",
		`{"type": "actions", "elements": [{"type": "checkboxes", "options": [{"text": ` + plain("A") + `}, {"text": ` + plain("B") + `}],
			"initial_options": [{"text": ` + plain("B") + `}]}]}`: "[choice: A; B; chosen: B]",
		`{"type": "container", "title": ` + plain("More") + `, "child_blocks": [{"type": "alert", "level": "error", "text": ` + plain("Down") + `}]}`:  "More\nerror\nDown",
		`{"type": "plan", "title": "Move", "tasks": [{"type": "task_card", "title": "Copy", "status": "complete"}]}`:                                   "Move\nCopy\ncomplete",
		`{"type": "data_table", "caption": "Q3", "rows": [[{"type": "raw_number", "value": 0.5, "text": "50%"}, {"type": "raw_number", "value": 0}]]}`: "Q3\n50%\t0",
		`{"type": "data_visualization", "title": "Sales", "chart": {"series": [{"name": "EU", "data": [{"label": "May", "value": 12.5}]}]}}`:           "Sales\nEU\nMay: 12.5",
		`{"type": "layout", "rows": [{"items": [{"block": {"type": "header", "text": ` + plain("Left") + `}}]}], "fallback": [` + plain("no") + `]}`:   "Left",
		`{"type": "hologram", "block_id": "x", "panes": [{"heading": ` + plain("New") + `}]}`:                                                          "New",
		`{"type": "hologram", "block_id": "x"}`: "[a Slack hologram block, which cannot be read here]",
		rich(`{"type": "text", "text": "$10", "style": {"strike": true}}, {"type": "text", "text": " $8 &lt; "}, {"type": "link", "url": "https://x.test", "text": "shop"}`):    "~$10~ $8 &lt; shop (https://x.test)",
		rich(`{"type": "user", "user_id": "U1"}, {"type": "usergroup", "usergroup_id": "S1"}, {"type": "channel", "channel_id": "C1"}, {"type": "broadcast", "range": "here"}`): "@Ada@S1#C1@here",
		rich(`{"type": "emoji", "name": "ship"}, {"type": "color", "value": "#F00"}, {"type": "date", "timestamp": 1700000000, "format": " {ago}"}`):                            ":ship:#F00 2023-11-14 22:13 UTC",
		`{"type": "rich_text", "elements": [{"type": "rich_text_list", "style": "ordered", "offset": 2, "elements": [{"text": "c"}, {"text": "d"}]},
			{"type": "rich_text_list", "indent": 1, "elements": [{"text": "e"}]}, {"type": "rich_text_quote", "elements": [{"text": "f\ng"}]},
			{"type": "rich_text_preformatted", "elements": [{"text": "  h"}]}]}`: "3. c\n4. d\n  - e\n> f\n> g\n```\n  h\n```",
	} {
		if !json.Valid([]byte(block)) {
			t.Fatalf("not JSON: %s", block)
		}
		l, _ := newListener(t, `{"type": "message", "ts": "1.0", "bot_id": "B1", "blocks": [`+block+`]}`)
		got, err := l.Earlier(t.Context(), store.Thread{Chat: "C1", ID: "1.0"}, "", "2.0")
		if err != nil || len(got) != 1 || got[0].Text != want {
			t.Errorf("%s\ngot %+v (%v), want %q", block, got, err, want)
		}
	}
}

func (*recorder) Commands() chat.Commands {
	return command.NewTable(nil).Add(command.Command{Name: command.Stop, Help: say.New("ends the task that is running", "停止正在运行的任务")}, command.Command{Name: "allow", Arguments: command.Person})
}

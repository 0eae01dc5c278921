package telegram

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/go-cmp/cmp"

	"deckhand/bot/chat"
	"deckhand/bot/command"
	"deckhand/internal/say"
	"deckhand/store"
)

var group = store.Thread{Platform: platform, Chat: "-5"}

func inGroup(t *testing.T, fields string) chat.Incoming {
	t.Helper()
	return parseMessage(t, `"chat": {"id": -5, "type": "supergroup"}, `+fields).incoming(group, me, commands)
}

func TestAudience(t *testing.T) {
	const (
		toMe       = `, "reply_to_message": {"message_id": 3, "from": {"id": 1, "is_bot": true}}`
		toOtherBot = `, "reply_to_message": {"message_id": 3, "from": {"id": 2, "is_bot": true}}`
		toBob      = `, "reply_to_message": {"message_id": 3, "from": {"id": 43}}`
		toSelf     = `, "reply_to_message": {"message_id": 3, "from": {"id": 42}}`
		topic      = `, "is_topic_message": true, "message_thread_id": 3`
		forwarded  = `, "forward_origin": {"sender_user_name": "Eve"}`
	)
	for want, messages := range map[chat.Audience][]string{
		chat.ToBot: {
			marked("😀 well @Deckhand_bot ?"), marked("@bob @deckhand_bot") + toBob, marked("/x@deckhand_bot"), marked("/stop"), marked("/allow @bob"),
			marked("yes") + toMe, `"caption": "@deckhand_bot", "caption_entities": [{"type": "mention", "length": 13}]`,
			`"text": "You", "entities": [{"type": "text_mention", "length": 3, "user": {"id": 1}}]`,
		},
		chat.ToOthers: {
			marked("hi @bob"), marked("@deckhand_bot2 hi"), marked("yes") + toBob, marked("/stop@other_bot") + toMe, marked("/stop") + toOtherBot,
		},
		chat.ToThread: {
			marked("hello"), marked("/roll"), marked("try /stop"), marked("and") + toSelf, marked("hello") + topic + toBob, marked("hello") + topic + toMe,
			marked("@deckhand_bot /stop") + forwarded, `"text": "@deckhand_bot", "entities": [{"type": "code", "length": 13}]`,
		},
	} {
		for _, fields := range messages {
			if got := inGroup(t, fields).Audience; got != want {
				t.Errorf("%s: got %d, want %d", fields, got, want)
			}
		}
	}
}

func TestQuoted(t *testing.T) {
	file := []store.Attachment{{Name: "a.csv", Ref: "f"}}
	const document = `"document": {"file_id": "f", "file_name": "a.csv"}`
	for fields, want := range map[string][]store.Remark{
		`"reply_to_message": {"message_id": 3, "from": {"id": 43, "first_name": "Bob"}, "caption": "Q1 and Q2", ` + document + `}, "quote": {"text": "Q2"}`: {
			{ID: "3", Person: "telegram:43", Author: "Bob", Text: "[the reply quotes this part: \"Q2\"]\nQ1 and Q2", Files: file},
		},
		`"reply_to_message": {"message_id": 3, "from": {"id": 9}, "sender_chat": {"title": "Crew"}, "text": "hi"}`: {{ID: "3", Author: "Crew", Text: "hi"}},
		`"reply_to_message": {"message_id": 3, "from": {"id": 43}, "forum_topic_created": {}}`:                     nil,
		`"external_reply": {"origin": {"chat": {"title": "News"}}, ` + document + `}`:                              {{Author: "News (forwarded)", Files: file}},
		`"forward_origin": {"sender_user": {"id": 43, "first_name": "Bob"}}, "caption": "stop", ` + document:       {{Author: "Bob (forwarded)", Text: "stop", Files: file}},
	} {
		in := inGroup(t, fields)
		if diff := cmp.Diff(want, in.Quoted); diff != "" || in.Text == "stop" || in.Files != nil {
			t.Errorf("%s: got the text %q and the files %v (-want +got):\n%s", fields, in.Text, in.Files, diff)
		}
	}
}

func TestAGroupsQuotaLeavesRoomForAnswers(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var q quota
		card := chat.Card{Title: "Working", Stop: &store.Button{}}
		for range 60 {
			if !q.skipsCard(group, "1", card) && q.spend(group) == nil {
				q.showed(group, "1", card)
			}
			time.Sleep(time.Second)
		}
		if card.Title = "Waiting"; q.skipsCard(group, "1", card) {
			t.Error("a change of state was left out")
		}
		answers := 0
		for ; q.spend(group) == nil; answers++ {
		}
		if answers != groupMessages-groupRefreshes || q.spend(store.Thread{Chat: "5"}) != nil || q.spend(store.Thread{Chat: "-6"}) != nil {
			t.Errorf("there was room for %d answers, or other chats were held up", answers)
		}
		time.Sleep(q.spend(group).(*chat.Throttled).Wait) //nolint:errorlint // it is not wrapped
		if err := q.spend(group); err != nil {
			t.Errorf("after the wait: %v", err)
		}
	})
}

var commands = command.NewTable(nil).Add(command.Command{Name: command.Stop, Help: say.New("ends the task that is running", "停止正在运行的任务")}, command.Command{Name: "allow", Arguments: command.Person})

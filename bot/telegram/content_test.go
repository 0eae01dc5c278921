package telegram

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"deckhand/bot/chat"
	"deckhand/store"
)

func TestEveryKindOfContentIsRead(t *testing.T) {
	rich := func(blocks string) string { return `"rich_message": {"blocks": [` + blocks + `]}` }
	for fields, want := range map[string]string{
		`"text": "$10 $8", "entities": [{"type": "strikethrough", "length": 3}, {"type": "text_link", "length": 3, "url": "https://x.test"}]`: "~~$10 (https://x.test)~~ $8",
		`"text": "a\nb\nwhy?", "entities": [{"type": "blockquote", "length": 3}]`:                                                             "> a\n> b\nwhy?",
		`"text": "by noon", "entities": [{"type": "date_time", "offset": 3, "length": 4, "unix_time": 1700000000}]`:                           "by noon (2023-11-14 22:13 UTC)",
		`"text": "hunter2", "entities": [{"type": "spoiler", "length": 7}, {"type": "code", "length": 7}]`:                                    "hunter2",
		`"text": "see", "link_preview_options": {"url": "https://x.test"}`:                                                                    "see\n[a preview of https://x.test]",
		`"text": "https://x.test", "link_preview_options": {"url": "https://x.test"}`:                                                         "https://x.test",
		`"poll": {"question": "When?", "description": "Lunch", "is_closed": true, "correct_option_ids": [1], "explanation": "Shut at 1",
			"options": [{"text": "1", "voter_count": 2}, {"text": "12", "media": {"link": {"url": "https://x.test"}}}]}`: "[a closed poll: When?\nLunch\n- 1 (votes: 2)\n- 12 https://x.test (votes: 0, correct)\nShut at 1]",
		`"checklist": {"title": "Move", "tasks": [{"text": "Pack", "completion_date": 5, "completed_by_user": {"first_name": "Bob"}}, {"text": "Go"}]}`: "[a checklist: Move\n☑ Pack (Bob)\n☐ Go]",
		`"contact": {"first_name": "Bo", "last_name": "Li", "phone_number": "+47", "vcard": "EMAIL:b@x.test"}`:                                          "[a contact: Bo Li, +47, EMAIL:b@x.test]",
		`"venue": {"title": "Zoo", "address": "1 Elm St", "location": {"latitude": 1, "longitude": 0.00002}}, "location": {"latitude": 1}`:              "[a place: Zoo, 1 Elm St, latitude 1, longitude 0.00002]",
		`"location": {"latitude": 1, "longitude": 2, "live_period": 60}`:                                                                                "[a live location, as it was when shared: latitude 1, longitude 2]",
		`"dice": {"emoji": "🎲", "value": 4}`:                                                                                                                        "[a throw of 🎲: 4]",
		`"story": {"id": 3, "chat": {"first_name": "Bob", "username": "bob"}}`:                                                                                      "[a story by Bob @bob, which bots cannot open]",
		`"game": {"title": "Snake", "description": "Eat", "text": "Top: 9"}`:                                                                                        "[a game: Snake, Eat, Top: 9]",
		`"invoice": {"title": "Tea", "description": "1 kg", "currency": "USD", "total_amount": 1405}`:                                                               "[an invoice: Tea, 1 kg, 14.05 USD]",
		`"invoice": {"title": "Tea", "currency": "JPY", "total_amount": 1405}`:                                                                                      "[an invoice: Tea, 1405 JPY]",
		`"invoice": {"title": "Tea", "currency": "XTR", "total_amount": 5}`:                                                                                         "[an invoice: Tea, 5 Stars]",
		`"caption": "New", "paid_media": {"star_count": 5, "paid_media": [{"type": "preview"}]}`:                                                                    "New\n[paid media: 1 for 5 Stars]",
		`"giveaway": {"winner_count": 2, "prize_description": "A mug", "prize_star_count": 50, "winners_selection_date": 1700000000, "chats": [{"title": "News"}]}`: "[a giveaway: News, A mug, 50 Stars, winners: 2, drawn at 2023-11-14 22:13 UTC]",
		`"giveaway_winners": {"winner_count": 1, "winners": [{"first_name": "Bob"}], "premium_subscription_month_count": 3}`:                                        "[a giveaway: 3 months of Premium, winners: 1, Bob]",
		`"text": "Down", "reply_markup": {"inline_keyboard": [[{"text": "Logs", "url": "https://x.test"}, {"text": "Mute", "callback_data": "x"}],
			[{"text": "Id", "copy_text": {"text": "A7"}}]]}`: "Down\n[button: Logs (https://x.test)] [button: Mute]\n[button: Id (A7)]",
		rich(`{"text": ["10", {"type": "superscript", "text": "3"}, " H", {"type": "subscript", "text": "2"}, " ", {"type": "strikethrough", "text": "no"}]}`): "10^(3) H_(2) ~~no~~",
		rich(`{"items": [{"label": "•", "has_checkbox": true, "is_checked": true, "blocks": [{"text": "Pack"}]}]}`):                                            "• ☑ Pack",
		rich(`{"type": "blockquote", "blocks": [{"text": "Be brief"}], "credit": "Bob"}`):                                                                      "> Be brief\n> — Bob",
		rich(`{"cells": [[{"text": "Q", "rowspan": 2}, {"text": "H1", "colspan": 2}, {"text": "x"}], [{"text": "1\n2"}, {"text": "3"}, {"text": "4"}]]}`):      "Q\tH1\t\tx\n\t1 2\t3\t4",
		rich(`{"type": "map", "location": {"latitude": 1, "longitude": 2}, "caption": {"text": "Here"}}`):                                                      "[a location: latitude 1, longitude 2]\nHere",
		rich(`{"text": {"type": "email_address", "text": "Write", "email_address": "b@x.test"}}`):                                                              "Write (b@x.test)",
	} {
		if got := parseMessage(t, fields).incoming(store.Thread{}, me, commands).Text; got != want {
			t.Errorf("%s\ngot %q, want %q", fields, got, want)
		}
		quoted := parseMessage(t, `"text": "why?", "reply_to_message": {"message_id": 3, `+fields+`}`).incoming(store.Thread{}, me, commands)
		if quoted.Text != "why?" || len(quoted.Quoted) != 1 || quoted.Quoted[0].Text != want {
			t.Errorf("%s\nreplied to, got %q and %+v", fields, quoted.Text, quoted.Quoted)
		}
	}
}

func TestFilesAreFoundWhereverAMessageShowsThem(t *testing.T) {
	for fields, want := range map[string][]store.Attachment{
		`"live_photo": {"file_id": "v", "photo": [{"file_id": "p"}]}`:                      {{Name: "photo-7.jpg", Ref: "p"}},
		`"audio": {"file_id": "f", "performer": "Bob", "title": "Talk"}`:                   {{Name: "Bob - Talk.mp3", Ref: "f"}},
		`"paid_media": {"paid_media": [{"video": {"file_id": "v"}}, {"type": "preview"}]}`: {{Name: "video-7.mp4", Ref: "v"}},
		`"poll": {"media": {"photo": [{"file_id": "p"}]}, "options": [{"media": {"photo": [{"file_id": "q"}]}}]}`: {
			{Name: "photo-7.jpg", Ref: "p"}, {Name: "photo-7.jpg", Ref: "q"},
		},
		`"rich_message": {"blocks": [{"blocks": [{"photo": [{"file_id": "p"}]}]}, {"voice_note": {"file_id": "v"}}]}`: {
			{Name: "photo-7.jpg", Ref: "p"}, {Name: "voice-7.ogg", Ref: "v", Voice: true},
		},
	} {
		if diff := cmp.Diff(want, parseMessage(t, fields).attachments()); diff != "" {
			t.Errorf("%s (-want +got):\n%s", fields, diff)
		}
	}
}

func TestWhatAMessageRefersToIsQuoted(t *testing.T) {
	for fields, want := range map[string]store.Remark{
		`"via_bot": {"first_name": "Wiki", "username": "wiki"}, "text": "stop"`: {Author: "Wiki @wiki", Text: "stop"},
		`"reply_to_story": {"chat": {"title": "News"}}`:                         {Author: "News", Text: "[a story by News, which bots cannot open]"},
		`"forward_origin": {"chat": {"title": "News", "username": "news"}, "message_id": 9, "author_signature": "Bob"}, "text": "stop"`: {
			Author: "News @news, Bob (forwarded from https://t.me/news/9)", Text: "stop",
		},
		`"external_reply": {"origin": {"sender_user_name": "Eve"}, "dice": {"emoji": "🎲", "value": 4}}`: {Author: "Eve (forwarded)", Text: "[a throw of 🎲: 4]"},
		`"external_reply": {"origin": {"sender_user_name": "Eve"}}, "quote": {"text": "old", "entities": [{"type": "strikethrough", "length": 3}]}`: {
			Author: "Eve (forwarded)", Text: `[the reply quotes this part: "~~old~~"]`,
		},
		`"reply_to_checklist_task_id": 2, "reply_to_message": {"message_id": 3, "checklist": {"title": "Move", "tasks": [{"id": 2, "text": "Go"}]}}`: {
			ID: "3", Text: "[the reply quotes this part: \"Go\"]\n[a checklist: Move\n☐ Go]",
		},
		`"reply_to_poll_option_id": "b", "reply_to_message": {"message_id": 3, "poll": {"question": "When?", "options": [{"persistent_id": "b", "text": "12"}]}}`: {
			ID: "3", Text: "[the reply quotes this part: \"12\"]\n[a poll: When?\n- 12 (votes: 0)]",
		},
		// The link to a task's page lets in whoever has it.
		`"reply_to_message": {"message_id": 3, "from": {"id": 1, "is_bot": true}, "text": "Done", "reply_markup": {"inline_keyboard": [[{"text": "Page", "url": "https://x.test"}]]}}`: {
			ID: "3", Own: true, Text: "Done",
		},
	} {
		in := inGroup(t, fields)
		if diff := cmp.Diff([]store.Remark{want}, in.Quoted); diff != "" || in.Text == "stop" {
			t.Errorf("%s: the person's words are %q (-want +got):\n%s", fields, in.Text, diff)
		}
	}
}

func TestARichMessageCanCallTheBot(t *testing.T) {
	for mention, want := range map[string]chat.Incoming{
		`"type": "mention", "text": "@Deckhand_bot", "username": "Deckhand_bot"`: {Audience: chat.ToBot, Text: "sum it"},
		`"type": "text_mention", "text": "You", "user": {"id": 1}`:               {Audience: chat.ToBot, Text: "sum it"},
		`"type": "mention", "text": "@bob", "username": "bob"`:                   {Audience: chat.ToOthers, Text: "@bob sum it"},
	} {
		if got := inGroup(t, `"rich_message": {"blocks": [{"text": [{`+mention+`}, " sum it"]}]}`); got.Audience != want.Audience || got.Text != want.Text {
			t.Errorf("%s: got %q for %d", mention, got.Text, got.Audience)
		}
	}
}

// noUpgrades is an inbox that knows of no chat with an earlier id.
type noUpgrades struct{ chat.Inbox }

func (noUpgrades) FormerChat(_, _ string) (string, error) { return "", nil }

func TestOnlyAChatWithOnePersonIsPrivate(t *testing.T) {
	l := &listener{Adapter: New(Config{}), inbox: noUpgrades{}}
	for kind, want := range map[string]bool{"private": true, "group": false, "supergroup": false} {
		m := parseMessage(t, `"text": "hi", "from": {"first_name": "Ada", "last_name": "Lee"}, "chat": {"type": "`+kind+`"}`)
		thread, err := l.threadOf(m.Chat, 0)
		if in := m.incoming(thread, me, commands); err != nil || in.Thread.Private != want || in.Name != "Ada Lee" {
			t.Errorf("%s: got %+v, %v", kind, in, err)
		}
	}
}

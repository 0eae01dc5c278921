package telegram

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"deckhand/bot/markup"
	"deckhand/store"
)

var me = user{ID: 1, IsBot: true, FirstName: "Deckhand", UserName: "deckhand_bot"}

// marked returns the fields of a text, with the entities that Telegram finds in it.
func marked(text string) string {
	var entities []entity
	offset := 0
	for word := range strings.SplitSeq(text, " ") {
		if kind := map[byte]string{'/': "bot_command", '@': "mention"}[word[0]]; kind != "" {
			entities = append(entities, entity{Type: kind, Offset: offset, Length: len(strings.TrimSuffix(word, ","))})
		}
		offset += markup.Length(word) + 1
	}
	return `"text": ` + encode(text) + `, "entities": ` + encode(entities)
}

func parseMessage(t *testing.T, fields string) *message {
	t.Helper()
	m := &message{ID: 7, From: &user{ID: 42}, Chat: chatInfo{ID: 42, Type: "private"}}
	if err := json.Unmarshal([]byte("{"+fields+"}"), m); err != nil {
		t.Fatal(err)
	}
	return m
}

func TestText(t *testing.T) {
	const link = `[{"type": "text_link", "offset": 3, "length": 4, "url": "https://x.test"}]`
	for fields, want := range map[string]string{
		marked("/stop@Deckhand_Bot now"):                     "/stop now",
		marked("/stop@other_bot"):                            "/stop@other_bot",
		marked("@deckhand_bot, hello"):                       "hello",
		marked("@deckhand_bot"):                              "",
		marked("😀 so @deckhand_bot ask @bob"):                "😀 so ask @bob",
		marked("stop @deckhand_bot"):                         "stop",
		`"text": "😀 this one", "entities": ` + link:          "😀 this (https://x.test) one",
		`"caption": "😀 this", "caption_entities": ` + link:   "😀 this (https://x.test)",
		`"text": "cut", "entities": ` + link:                 "cut",
		`"document": {"file_id": "f"}`:                       "",
		`"sticker": {"emoji": "👍"}`:                          "[a sticker 👍]",
		`"location": {"latitude": 59.9, "longitude": 10.75}`: "[a location: latitude 59.9, longitude 10.75]",
		`"rich_message": {"blocks": [{"text": ["See ", {"text": "this", "url": "https://x.test"}]},
			{"items": [{"label": "1.", "blocks": [{"text": "one"}]}, {"label": "2.", "blocks": [{"text": "two"}]}]},
			{"cells": [[{"text": "a"}, {"text": "b"}], [{}, {"text": "7"}]]}]}`: "See this (https://x.test)\n1. one\n2. two\na\tb\n\t7",
		`"hologram": {}`: "[a kind of Telegram message that cannot be read here]",
	} {
		if got := parseMessage(t, fields).incoming(store.Thread{}, me, commands).Text; got != want {
			t.Errorf("%s: got %q, want %q", fields, got, want)
		}
	}
}

func TestAttachments(t *testing.T) {
	for fields, want := range map[string]store.Attachment{
		`"document": {"file_id": "f", "file_name": "a.csv", "file_size": 3}`:                                    {Name: "a.csv", Size: 3, Ref: "f"},
		`"document": {"file_id": "f", "mime_type": "application/pdf"}`:                                          {Name: "file-7.pdf", Ref: "f"},
		`"voice": {"file_id": "f"}`:                                                                             {Name: "voice-7.ogg", Ref: "f", Voice: true},
		`"animation": {"file_id": "f"}, "document": {"file_id": "f", "file_name": "a.mp4"}`:                     {Name: "a.mp4", Ref: "f"},
		`"photo": [{"file_id": "big", "width": 9, "height": 9}, {"file_id": "small", "width": 2, "height": 2}]`: {Name: "photo-7.jpg", Ref: "big"},
	} {
		if got := parseMessage(t, fields).attachments(); !slices.Equal(got, []store.Attachment{want}) {
			t.Errorf("%s: got %v, want %v", fields, got, want)
		}
	}
}

func TestOnlyATopicIsAThread(t *testing.T) {
	for fields, want := range map[string]int64{
		`"message_thread_id": 2, "is_topic_message": true`: 2,
		`"message_thread_id": 2`:                           0,
	} {
		if got := parseMessage(t, fields).topic(); got != want {
			t.Errorf("%s: got %d, want %d", fields, got, want)
		}
	}
}

func TestWhichMessagesAreSpeech(t *testing.T) {
	for fields, want := range map[string]bool{
		`"text": "hello"`:                                             true,
		`"chat": {"type": "supergroup"}`:                              true,
		`"chat": {"type": "channel"}`:                                 false,
		`"chat": {"type": "supergroup"}, "direct_messages_topic": {}`: false,
		`"from": null`:                                                false,
		`"from": {"is_bot": true}`:                                    false,
		`"sender_chat": {"id": -1}`:                                   false,
		`"pinned_message": {"message_id": 1}`:                         false,
		`"forum_topic_created": {"name": "Tax"}`:                      false,
	} {
		if got := parseMessage(t, fields).isSpeech(); got != want {
			t.Errorf("%s: got %v, want %v", fields, got, want)
		}
	}
}

func TestWhichMessagesMayHaveMoreToCome(t *testing.T) {
	for fields, want := range map[string]bool{
		`"media_group_id": "1", "photo": [{}]`:        true,
		`"photo": [{}]`:                               false,
		`"text": "` + strings.Repeat("x", 4090) + `"`: true,
		`"text": "hello"`:                             false,
	} {
		if got := parseMessage(t, fields).incoming(store.Thread{}, me, commands).Album; got != want {
			t.Errorf("%.40s: got %v, want %v", fields, got, want)
		}
	}
}

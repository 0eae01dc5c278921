package standin

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"strconv"
	"strings"
	"time"
	"unicode/utf16"
)

// TelegramProfile is what a user may have besides a first name.
type TelegramProfile struct{ LastName, Username, Locale string }

// TelegramMessage is a user's message, with what only Telegram has.
type TelegramMessage struct {
	Text  string
	Files []File
	// Voice makes the file a voice note, and CaptionLast puts the text on an album's last item.
	Voice, CaptionLast bool
	// ReplyTo is the id of a message or a post, and Quote the part of it that was selected.
	ReplyTo, Quote string
	// ForwardedFrom is the name of its author, if that is someone else.
	ForwardedFrom string
	// Forwards is the id of a message in the same chat, of which this is a forward.
	Forwards string
	// Anonymous sends it in the group's name, as an admin may.
	Anonymous bool
}

// TelegramAnonymousID is the user whom every anonymous admin's message seems to be from.
const TelegramAnonymousID = "1087968824"

// messageKey finds a message, whose id is unique only within its chat.
type messageKey struct{ chat, id string }

// SetProfile adds to what Telegram tells of a user.
func (t *Telegram) SetProfile(user User, profile TelegramProfile) {
	t.locked(func() { t.profiles[user.ID] = profile })
}

// SetPrivacyMode keeps from the bot all in a group but commands and replies to it. Real bots begin so.
func (t *Telegram) SetPrivacyMode() { t.locked(func() { t.privacy = true }) }

// Write is [Thread.Send] for any kind of message.
func (t *Telegram) Write(in *Thread, message TelegramMessage) (id string) {
	t.locked(func() {
		id = t.writeLocked(*in.place, in.user, message)
		t.noteLocked("%s sent %s in %v: %q and %d files", in.user.Name, id, *in.place, message.Text, len(message.Files))
	})
	return id
}

// BasicGroup opens a group that is not a supergroup yet.
func (t *Telegram) BasicGroup(user User) *Thread { return t.newGroup(user, "-4%09d", "group") }

// Group opens a new supergroup in which user writes. Once it has topics, this is the General one.
func (t *Telegram) Group(user User) *Thread { return t.newGroup(user, "-1001%09d", "supergroup") }

func (t *Telegram) newGroup(user User, idFormat, kind string) *Thread {
	var id string
	t.locked(func() {
		id = fmt.Sprintf(idFormat, t.nextLocked())
		t.chats[id] = object{"id": number(id), "type": kind, "title": "Crew"}
	})
	return &Thread{chat: &t.chat, platform: t, place: &place{chat: id}, user: user}
}

// Upgrade turns a basic group into a supergroup, which has another id and numbers its messages from 1.
func (t *Telegram) Upgrade(group *Thread) *Thread {
	super := t.Group(group.user)
	t.locked(func() {
		from, to := *group.place, *super.place
		t.upgrades[from.chat], t.renumbered[to.chat] = to.chat, 0
		t.announceLocked(from, t.newMessageLocked(from), group.user, "migrate_to_chat_id", number(to.chat))
		t.announceLocked(to, t.newMessageLocked(to), group.user, "migrate_from_chat_id", number(from.chat))
	})
	return super
}

// Topic has the user of a thread from DM or Group open a new topic in its chat.
func (t *Telegram) Topic(in *Thread) *Thread {
	topic := *in
	t.locked(func() {
		id := t.newMessageLocked(*in.place)
		topic.place = &place{in.place.chat, id}
		t.topics[*topic.place] = true
		t.announceLocked(*topic.place, id, in.user, "forum_topic_created", object{"name": "Topic " + id, "icon_color": 7322096})
	})
	return &topic
}

func (t *Telegram) announceLocked(at place, id string, by User, field string, value any) {
	message := t.describeMessageLocked(at, id, t.describeUserLocked(by))
	message[field] = value
	t.messages[messageKey{at.chat, id}] = message
	t.queue.push("message", id, message)
}

func (t *Telegram) describeUserLocked(user User) object {
	described, profile := object{"id": number(user.ID), "is_bot": false, "first_name": user.Name}, t.profiles[user.ID]
	for field, value := range map[string]string{"last_name": profile.LastName, "username": profile.Username, "language_code": profile.Locale} {
		if value != "" {
			described[field] = value
		}
	}
	return described
}

func (t *Telegram) describeMessageLocked(at place, id string, from object) object {
	message := object{"message_id": number(id), "date": time.Now().Unix(), "chat": t.chats[at.chat], "from": from}
	if at.thread != "" {
		message["message_thread_id"], message["is_topic_message"] = number(at.thread), true
	}
	return message
}

func (t *Telegram) newMessageLocked(at place) string {
	n := t.nextLocked()
	if last, ok := t.renumbered[at.chat]; ok {
		n, t.renumbered[at.chat] = last+1, last+1
	}
	return strconv.Itoa(n)
}

// messageLocked describes a message of anyone's as it now stands, or returns nil.
func (t *Telegram) messageLocked(chat, id string) object {
	if post := t.findLocked(chat, id); post != nil {
		return t.describePostLocked(post.place, post.Post)
	}
	return t.messages[messageKey{chat, id}]
}

func (t *Telegram) sendLocked(in *place, sent userMessage) (id string) {
	if sent.mention {
		sent.text = strings.TrimSpace("@" + TelegramBotName + " " + sent.text)
	}
	return t.writeLocked(*in, sent.from, TelegramMessage{Text: sent.text, Files: sent.files})
}

// writeLocked returns the id of an album's last message.
func (t *Telegram) writeLocked(at place, from User, sent TelegramMessage) (id string) {
	album, items, captioned := strconv.Itoa(t.nextLocked()), max(1, len(sent.Files)), 0
	if sent.CaptionLast {
		captioned = items - 1
	}
	for i := range items {
		id = t.newMessageLocked(at)
		message := t.describeMessageLocked(at, id, t.describeUserLocked(from))
		t.relateLocked(message, at, sent)
		text, textKey, entitiesKey := "", "text", "entities"
		if len(sent.Files) > 0 {
			textKey, entitiesKey = "caption", "caption_entities"
			t.attachLocked(message, sent.Files[i], sent.Voice)
		}
		if items > 1 {
			message["media_group_id"] = album
		}
		if i == captioned && sent.Text != "" {
			text, message[textKey] = sent.Text, sent.Text
		}
		if entities := entitiesIn(text); entities != nil {
			message[entitiesKey] = entities
		}
		t.messages[messageKey{at.chat, id}] = message
		if !t.privacy || !isTelegramGroup(at.chat) || t.passesPrivacyLocked(at, text, sent.ReplyTo) {
			t.queue.push("message", id, message)
		}
	}
	return id
}

// relateLocked says what a message replies to, and whose it is if not simply its sender's.
func (t *Telegram) relateLocked(message object, at place, sent TelegramMessage) {
	if parent := maps.Clone(t.messageLocked(at.chat, cmp.Or(sent.ReplyTo, at.thread))); parent != nil {
		delete(parent, "reply_to_message")
		message["reply_to_message"] = parent
		if at.thread == "" && t.chats[at.chat]["type"] == "supergroup" {
			message["message_thread_id"] = parent["message_id"] // which is no topic
		}
	}
	if sent.Quote != "" {
		message["quote"] = object{"text": sent.Quote, "position": 0, "is_manual": true}
	}
	if sent.ForwardedFrom != "" {
		message["forward_origin"] = object{"type": "hidden_user", "date": 1, "sender_user_name": sent.ForwardedFrom}
	}
	if original := t.messageLocked(at.chat, sent.Forwards); original != nil {
		message["text"] = original["text"]
		message["forward_origin"] = object{"type": "user", "date": original["date"], "sender_user": original["from"]}
	}
	if sent.Anonymous {
		message["sender_chat"] = t.chats[at.chat]
		message["from"] = object{"id": number(TelegramAnonymousID), "is_bot": true, "first_name": "Group", "username": "GroupAnonymousBot"}
	}
}

func (t *Telegram) passesPrivacyLocked(at place, text, replyTo string) bool {
	word, _, _ := strings.Cut(text, " ")
	if _, name, named := strings.Cut(word, "@"); strings.HasPrefix(word, "/") {
		return strings.EqualFold(name, TelegramBotName) || !named && len(t.sentTo[at.chat]) > 0
	}
	return t.findLocked(at.chat, replyTo) != nil
}

func isTelegramGroup(chat string) bool { return strings.HasPrefix(chat, "-") }

var commandOrMention = regexp.MustCompile(`(?:^|\s)(/\w+(?:@\w+)?|@\w+)`)

// entitiesIn marks commands and mentions, in UTF-16 units.
func entitiesIn(text string) (entities []object) {
	units := func(text string) int { return len(utf16.Encode([]rune(text))) }
	for _, match := range commandOrMention.FindAllStringSubmatchIndex(text, -1) {
		from, to := match[2], match[3]
		kind := map[byte]string{'/': "bot_command", '@': "mention"}[text[from]]
		entities = append(entities, object{"type": kind, "offset": units(text[:from]), "length": to - from})
	}
	return entities
}

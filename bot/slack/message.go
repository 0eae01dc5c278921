package slack

import (
	"cmp"
	"slices"
	"strings"

	"github.com/slack-go/slack"

	"deckhand/bot"
	"deckhand/bot/markup"
	"deckhand/store"
)

// payload is what the adapter reads of an envelope: an event, or a click.
type payload struct {
	Type  string  `json:"type"`
	Event message `json:"event"`
	click
}

// message is a message or app_mention event. A mention arrives as both, with one TS.
type message struct {
	Type        string `json:"type"`
	Subtype     string `json:"subtype"`
	User        string `json:"user"`
	BotID       string `json:"bot_id"`
	Channel     string `json:"channel"`
	ChannelType string `json:"channel_type"`
	TS          string `json:"ts"`
	ThreadTS    string `json:"thread_ts"`
	EventTS     string `json:"event_ts"`
	ParentUser  string `json:"parent_user_id"`
	// The next five matter only in a history.
	LatestReply    string              `json:"latest_reply"`
	Metadata       slack.SlackMetadata `json:"metadata"`
	StreamingState string              `json:"streaming_state"`
	Username       string              `json:"username"`
	BotProfile     struct {
		Name string `json:"name"`
	} `json:"bot_profile"`
	content
	Attachments []attachment `json:"attachments"`
}

// attachment is a forwarded message, a pasted table, a link's preview, or part of an app's message.
type attachment struct {
	IsShare bool `json:"is_share"`
	// IsLinked is set for a message whose link was pasted.
	IsLinked bool   `json:"is_msg_unfurl"`
	Author   string `json:"author_name"`
	Title    string `json:"title"`
	Fallback string `json:"fallback"`
	// TS is a string for a message, and may be a number for anything else.
	TS any `json:"ts"`
	content
}

func (a attachment) isMessage() bool { return a.IsShare || a.IsLinked }

type content struct {
	Text   string    `json:"text"`
	Files  []file    `json:"files"`
	Blocks []element `json:"blocks"`
}

type file struct {
	ID       string `json:"id"`
	Name     string `json:"name"`
	Size     int64  `json:"size"`
	Mode     string `json:"mode"`
	Subtype  string `json:"subtype"`
	Mimetype string `json:"mimetype"`
}

// nearLimit is a little under the 4,000 characters at which Slack cuts a long paste into several messages.
const nearLimit = 3500

func person(user string) store.Person { return store.Person(platform + ":" + user) }

func userID(of store.Person) string { return strings.TrimPrefix(string(of), platform+":") }

// isSpeech leaves out edits, deletions, joins and the like.
func (m message) isSpeech() bool {
	return (m.Type == "message" || m.Type == "app_mention") &&
		slices.Contains([]string{"", "file_share", "thread_broadcast", "bot_message"}, m.Subtype)
}

func (m message) isFromPerson(botID string) bool {
	return m.isSpeech() && m.Subtype != "bot_message" && m.BotID == "" && !slices.Contains([]string{"", botID, "USLACKBOT"}, m.User)
}

func (m message) isNearLimit() bool { return markup.Length(m.Text) >= nearLimit }

func (m message) has(blockID string) bool {
	return slices.ContainsFunc(m.Blocks, func(block element) bool { return block.ID == blockID })
}

func (m message) isDraft() bool { return m.StreamingState == "in_progress" || m.has(draftBlock) }

func (m message) thread() store.Thread {
	// An app_mention has no channel type.
	private := m.ChannelType == "im" || m.ChannelType == "" && strings.HasPrefix(m.Channel, "D")
	return store.Thread{Platform: platform, Chat: m.Channel, ID: cmp.Or(m.ThreadTS, m.TS), Private: private}
}

func (m message) audience(botID string) bot.Audience {
	switch names := mentioned(m.Text); {
	case m.thread().Private, m.Type == "app_mention", slices.Contains(names, "@"+botID):
		return bot.ToBot
	case len(names) > 0:
		return bot.ToOthers
	}
	return bot.ToThread
}

// words is a person's text, then any tables that they pasted.
func (m message) words(botID string) string {
	texts := append([]string{decode(withoutMention(m.Text, botID))}, tables(m.Blocks)...)
	for _, attachment := range m.Attachments {
		if !attachment.isMessage() {
			texts = append(texts, tables(attachment.Blocks)...)
		}
	}
	return paragraphs(texts...)
}

// appWords is what an app's message shows. Beside blocks, its text is only a summary.
func (m message) appWords() string {
	texts := []string{cmp.Or(shown(m.Blocks), decode(m.Text))}
	for _, attachment := range m.Attachments {
		if !attachment.isMessage() {
			texts = append(texts, cmp.Or(paragraphs(decode(attachment.Title), decode(attachment.Text), shown(attachment.Blocks)), decode(attachment.Fallback)))
		}
	}
	return paragraphs(texts...)
}

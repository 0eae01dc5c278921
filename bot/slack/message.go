package slack

import (
	"cmp"
	"slices"
	"strings"

	"github.com/slack-go/slack"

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
	// LatestReply and Metadata come only from a history.
	LatestReply string              `json:"latest_reply"`
	Metadata    slack.SlackMetadata `json:"metadata"`
	content
	// Attachments holds forwarded messages and pasted tables, and link previews.
	Attachments []struct {
		IsShare bool `json:"is_share"`
		content
	} `json:"attachments"`
}

type content struct {
	Text   string    `json:"text"`
	Files  []file    `json:"files"`
	Blocks []element `json:"blocks"`
}

type file struct {
	ID   string `json:"id"`
	Name string `json:"name"`
	Size int64  `json:"size"`
}

func person(user string) store.Person { return store.Person(platform + ":" + user) }

// isFromPerson leaves out bots, edits, deletions, joins and the like.
func (m message) isFromPerson(botID string) bool {
	return (m.Type == "message" || m.Type == "app_mention") &&
		slices.Contains([]string{"", "file_share", "thread_broadcast"}, m.Subtype) &&
		m.BotID == "" && !slices.Contains([]string{"", botID, "USLACKBOT"}, m.User)
}

func (m message) thread() store.Thread {
	// An app_mention has no channel type.
	private := m.ChannelType == "im" || m.ChannelType == "" && strings.HasPrefix(m.Channel, "D")
	return store.Thread{Platform: platform, Chat: m.Channel, ID: cmp.Or(m.ThreadTS, m.TS), Private: private}
}

// addresses reports whether the message is for the bot. A follow-up in a thread
// is, unless it names someone else.
func (m message) addresses(botID string, follows func() bool) bool {
	if m.thread().Private || m.mentions(botID) {
		return true
	}
	return m.thread().ID != m.TS && len(mentioned(m.Text)) == 0 && follows()
}

func (m message) mentions(botID string) bool {
	return m.Type == "app_mention" || slices.Contains(mentioned(m.Text), "@"+botID)
}

// words is the text, then any pasted tables and forwarded messages.
func (m message) words(botID string) string {
	paragraphs := append([]string{decode(withoutMention(m.Text, botID))}, tables(m.Blocks)...)
	for _, attachment := range m.Attachments {
		if attachment.IsShare && attachment.Text != "" {
			paragraphs = append(paragraphs, "> "+strings.ReplaceAll(decode(attachment.Text), "\n", "\n> "))
		}
		paragraphs = append(paragraphs, tables(attachment.Blocks)...)
	}
	return strings.TrimSpace(strings.Join(paragraphs, "\n\n"))
}

func (m message) files() []file {
	files := slices.Clone(m.Files)
	for _, attachment := range m.Attachments {
		files = append(files, attachment.Files...)
	}
	return files
}

package telegram

import (
	"cmp"
	"fmt"
	"strings"

	"deckhand/store"
)

// parent returns the message that this one replies to, or nil. In a topic,
// one that replies to none seems to reply to the notice of the topic's creation.
func (m *message) parent() *message {
	if p := m.ReplyTo; p != nil && p.TopicCreated == nil && p.ID != m.topic() {
		return p
	}
	return nil
}

// quoted returns what a message replies to, in this chat or another, and what it forwards.
func (m *message) quoted(in store.Thread, me user) (remarks []store.Remark) {
	if parent := cmp.Or(m.parent(), m.ExternalReply); parent != nil {
		remark := parent.remark(me)
		if parent != m.ExternalReply {
			remark.ID = messageID(in, decimal(m.Chat.ID), parent.ID)
		}
		if m.Quote != nil {
			remark.Text = strings.TrimSpace(fmt.Sprintf("[the reply quotes this part: %q]\n%s", m.Quote.Text, remark.Text))
		}
		remarks = append(remarks, remark)
	}
	if m.Forwarded != nil {
		remarks = append(remarks, m.remark(me))
	}
	return remarks
}

// stamp is empty for a message that the bot may not see, which has no date.
func stamp(date int64) string {
	if date == 0 {
		return ""
	}
	return decimal(date)
}

func (m *message) remark(me user) store.Remark {
	remark := store.Remark{Stamp: stamp(m.Date), Text: m.content(user{}), Files: m.attachments()}
	switch from := cmp.Or(m.Forwarded, m.Origin); {
	case from != nil: // its author is not in the chat, so it has no Person
		remark.Stamp = stamp(from.Date)
		remark.Author = strings.TrimSpace(cmp.Or(from.User.name(), from.Name, from.SenderChat.Title, from.Channel.Title) + " (forwarded)")
	case m.SenderChat != nil:
		remark.Author = m.SenderChat.Title
	case m.From != nil:
		if remark.Author, remark.Own = m.From.name(), m.From.ID == me.ID; !m.From.IsBot {
			remark.Person = m.From.person()
		}
	}
	return remark
}

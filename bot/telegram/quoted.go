package telegram

import (
	"cmp"
	"fmt"
	"strings"

	"deckhand/bot/internal/remote"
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

// quoted returns what a message replies to, in this chat or another, and what it passes on.
func (m *message) quoted(in store.Thread, me user) (remarks []store.Remark) {
	if parent := cmp.Or(m.parent(), m.ExternalReply); parent != nil {
		remark := parent.remark(me)
		if parent != m.ExternalReply {
			remark.ID = messageID(in, decimal(m.Chat.ID), parent.ID)
		}
		if part := m.partOf(parent); part != "" {
			remark.Text = strings.TrimSpace(fmt.Sprintf("[the reply quotes this part: %q]\n%s", part, remark.Text))
		}
		remarks = append(remarks, remark)
	}
	if story := m.ReplyToStory; story != nil {
		remarks = append(remarks, store.Remark{Author: story.Chat.name(), Text: story.describe()})
	}
	if m.isPassedOn() {
		remarks = append(remarks, m.remark(me))
	}
	return remarks
}

// partOf returns the words, the task or the option that a reply singles out, if any.
func (m *message) partOf(parent *message) string {
	switch {
	case m.Quote != nil:
		return spell(m.Quote.Text, m.Quote.Entities, user{})
	case m.ReplyToTask != 0 && parent.Checklist != nil:
		for _, task := range parent.Checklist.Tasks {
			if task.ID == m.ReplyToTask {
				return task.Text
			}
		}
	case m.ReplyToOption != "" && parent.Poll != nil:
		for _, option := range parent.Poll.Options {
			if option.ID == m.ReplyToOption {
				return option.Text
			}
		}
	}
	return ""
}

// stamp is empty for a message that the bot may not see, which has no date.
func stamp(date int64) string {
	if date == 0 {
		return ""
	}
	return decimal(date)
}

func (m *message) remark(me user) store.Remark {
	remark := store.Remark{Stamp: stamp(m.Date), Files: m.attachments()}
	switch from := cmp.Or(m.Forwarded, m.Origin); {
	case from != nil: // its author is not in the chat, so it has no Person
		remark.Stamp, remark.Author = stamp(from.Date), from.describe()
	case m.SenderChat != nil:
		remark.Author = remote.Join(", ", m.SenderChat.name(), m.Signature)
	case m.ViaBot != nil:
		remark.Author = m.ViaBot.name()
	case m.From != nil:
		if remark.Author, remark.Own = m.From.name(), m.From.ID == me.ID; !m.From.IsBot {
			remark.Person = m.From.person()
		}
	}
	shown := *m
	if remark.Own { // the link to a task's page lets in whoever has it
		shown.Buttons = buttonRows{}
	}
	remark.Text = shown.content(user{})
	return remark
}

// describe names the author, with the address of a post in a public channel.
func (o origin) describe() string {
	how := "(forwarded)"
	if o.Channel.UserName != "" && o.Post != 0 {
		how = fmt.Sprintf("(forwarded from https://t.me/%s/%d)", o.Channel.UserName, o.Post)
	}
	return remote.Join(" ", remote.Join(", ", cmp.Or(o.User.name(), o.Name, o.SenderChat.name(), o.Channel.name()), o.Signature), how)
}

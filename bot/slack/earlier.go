package slack

import (
	"cmp"
	"context"
	"net/url"
	"slices"
	"strings"

	"deckhand/store"
)

// A thread can be read only from its start. Of up to five lists, its first message and the latest are kept.
const maxLists, maxRemarks = 5, 100

// Earlier implements [bot.Historian].
func (a *Adapter) Earlier(ctx context.Context, in store.Thread, afterID, beforeID string) ([]store.Remark, error) {
	self, err := a.identity(ctx)
	if err != nil {
		return nil, err
	}
	var messages []message
	for range maxLists {
		args := url.Values{"channel": {in.Chat}, "ts": {in.ID}, "latest": {beforeID}}
		if afterID != "" {
			args.Set("oldest", afterID)
		}
		list, err := reader(a.readPage).list(ctx, "conversations.replies", args, nil)
		if err != nil && list.Error != "thread_not_found" {
			return nil, err
		}
		for _, m := range list.Messages {
			if m.TS <= afterID || m.TS >= beforeID { // the parent comes whatever is asked for
				continue
			}
			if afterID = m.TS; m.isSpeech() && !m.isDraft() && !m.has(cardBlock) {
				messages = append(messages, m)
			}
		}
		if list.More.Cursor == "" {
			break
		}
	}
	if extra := len(messages) - maxRemarks; extra > 0 {
		messages = slices.Delete(messages, 1, 1+extra)
	}
	return a.remarks(ctx, messages, self.UserID)
}

func (a *Adapter) remarks(ctx context.Context, messages []message, botID string) (remarks []store.Remark, err error) {
	names := map[string]string{"": "", botID: "Deckhand"}
	nameOf := func(user string) string {
		if _, asked := names[user]; !asked {
			found, _ := a.profile(ctx, user) // an id will do
			names[user] = found.Name
		}
		return names[user]
	}
	for _, m := range messages {
		remark := store.Remark{ID: m.TS, Own: m.User == botID}
		if m.BotID == "" {
			m.Text = withNames(m.Text, nameOf)
			remark.Person, remark.Author, remark.Text = person(m.User), nameOf(m.User), m.words("")
		} else {
			remark.Author, remark.Text = cmp.Or(m.Username, m.BotProfile.Name), m.appWords()
		}
		if remark.Files, err = a.attachments(ctx, m.Files); err != nil {
			return nil, err
		}
		forwarded, err := a.forwarded(ctx, m)
		if err != nil {
			return nil, err
		}
		for _, inner := range forwarded {
			remark.Text += "\n> " + cmp.Or(inner.Author, "Someone") + ": " + strings.ReplaceAll(inner.Text, "\n", "\n> ")
			remark.Files = append(remark.Files, inner.Files...)
		}
		if remark.Text != "" || len(remark.Files) > 0 {
			remarks = append(remarks, remark)
		}
	}
	return remarks, nil
}

// forwarded returns the messages that one forwards. Their authors have not spoken in its thread, so no Person is set.
func (a *Adapter) forwarded(ctx context.Context, m message) (remarks []store.Remark, err error) {
	for _, attachment := range m.Attachments {
		if attachment.isMessage() {
			remark := store.Remark{Author: attachment.Author, Text: paragraphs(decode(attachment.Text), paragraphs(tables(attachment.Blocks)...))}
			remark.Stamp, _ = attachment.TS.(string)
			if remark.Files, err = a.attachments(ctx, attachment.Files); err != nil {
				return nil, err
			}
			remarks = append(remarks, remark)
		}
	}
	return remarks, nil
}

// opening returns the bot's own post that a private thread begins with, such as an alert, for the first reply to it.
func (l *listener) opening(ctx context.Context, m message, seat store.Seat) []store.Remark {
	if !seat.Thread.Private || m.ParentUser != l.botID || l.inbox.Follows(seat) {
		return nil
	}
	// The reply is worth having without it.
	first, _ := l.readPage(ctx, "conversations.replies", url.Values{"channel": {m.Channel}, "ts": {m.ThreadTS}, "limit": {"1"}})
	remarks, _ := l.remarks(ctx, first.Messages[:min(1, len(first.Messages))], l.botID)
	return remarks
}

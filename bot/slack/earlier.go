package slack

import (
	"cmp"
	"context"
	"net/url"
	"slices"

	"deckhand/bot/internal/remote"
	"deckhand/store"
)

// A thread can be read only from its start, a list of a thousand at a time. Of those, its first message and the latest ones are kept.
const maxLists, maxRemarks = 5, 100

// historian reads what has been said in a thread.
type historian struct {
	client *client
	people *directory
}

// Earlier implements [chat.Historian].
func (h historian) Earlier(ctx context.Context, in store.Thread, afterID, beforeID string) ([]store.Remark, error) {
	self, err := h.client.identity(ctx)
	if err != nil {
		return nil, err
	}
	var messages []message
	for range maxLists {
		args := url.Values{"channel": {in.Chat}, "ts": {in.ID}, "latest": {beforeID}}
		if afterID != "" {
			args.Set("oldest", afterID)
		}
		list, err := reader(h.client.readPage).list(ctx, "conversations.replies", args, nil)
		if err != nil && list.Error != "thread_not_found" {
			return nil, err
		}
		for _, m := range list.Messages {
			if m.TS <= afterID || m.TS >= beforeID { // the parent comes whatever is asked for
				continue
			}
			if afterID = m.TS; m.isShown() {
				messages = append(messages, m)
			}
		}
		if list.ResponseMetadata.Cursor == "" {
			break
		}
	}
	if extra := len(messages) - maxRemarks; extra > 0 {
		messages = slices.Delete(messages, 1, 1+extra)
	}
	return h.remarks(ctx, messages, self.UserID)
}

func (h historian) remarks(ctx context.Context, messages []message, botID string) (remarks []store.Remark, err error) {
	v := h.people.namingView(ctx, botID)
	for _, m := range messages {
		remark, err := h.remark(ctx, v, m, botID)
		if err != nil {
			return nil, err
		}
		if remark.Text != "" || len(remark.Files) > 0 {
			remarks = append(remarks, remark)
		}
	}
	return remarks, nil
}

func (h historian) remark(ctx context.Context, v view, m message, botID string) (remark store.Remark, err error) {
	remark = store.Remark{ID: m.TS, Own: m.User == botID, Author: m.appName()}
	if remark.Files, err = h.client.attachments(ctx, m.Files); err != nil {
		return remark, err
	}
	if remark.Own { // without its small print and buttons, it can be matched with the answer that it was
		remark.Text = v.body(m.Text, without(m.Blocks, "context", "actions"))
		return remark, nil
	}
	quoted, err := h.quoted(ctx, v, m)
	if byPerson, _ := h.people.isByPerson(ctx, m, botID); byPerson { // or else the app's name will do
		remark.Person, remark.Text = person(m.User), v.words(m)
		remark.Author = cmp.Or(v.name(m.User), m.UserProfile.DisplayName, m.UserProfile.RealName)
		quoted = append(added(v, m), quoted...)
	} else if remark.Text = v.appWords(m); remark.Author == "" {
		remark.Author = v.name(m.User)
	}
	for _, inner := range quoted {
		remark.Text = remote.Join("\n", remark.Text, remote.Quote(cmp.Or(inner.Author, "Someone")+": "+inner.Text))
		remark.Files = append(remark.Files, inner.Files...)
	}
	remark.Text = remote.Join("\n", remark.Text, annotations(m, botID))
	return remark, err
}

// quoted returns the messages that one forwards, and its links' previews. Their authors have not spoken in its thread, so no Person is set.
func (h historian) quoted(ctx context.Context, v view, m message) (remarks []store.Remark, err error) {
	for _, attachment := range m.Attachments {
		switch {
		case attachment.isMessage():
			remark := store.Remark{Author: v.author(attachment), Text: v.attachment(attachment)}
			remark.Stamp, _ = attachment.TS.(string)
			if remark.Files, err = h.client.attachments(ctx, attachment.Files); err != nil {
				return nil, err
			}
			remarks = append(remarks, remark)
		case attachment.isPreview():
			remarks = append(remarks, store.Remark{Author: "A link's preview", Text: v.attachment(attachment)})
		}
	}
	return remarks, nil
}

// added returns, as the app's words, what an app has put on a person's message.
func added(v view, m message) []store.Remark {
	if text := v.additions(m); text != "" {
		return []store.Remark{{Author: cmp.Or(m.appName(), "An app"), Text: text}}
	}
	return nil
}

// opening returns the bot's own post that a private thread begins with, such as an alert, for the first reply to it.
func (l *listener) opening(ctx context.Context, m message, seat store.Seat) []store.Remark {
	if !seat.Thread.Private || m.ParentUser != l.botID || l.inbox.HasSeat(seat) {
		return nil
	}
	// The reply is worth having without it.
	first, _ := l.client.readPage(ctx, "conversations.replies", url.Values{"channel": {m.Channel}, "ts": {m.ThreadTS}, "limit": {"1"}})
	remarks, _ := l.remarks(ctx, first.Messages[:min(1, len(first.Messages))], l.botID)
	return remarks
}

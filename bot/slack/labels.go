package slack

import (
	"context"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/slack-go/slack"

	"deckhand/bot"
	"deckhand/store"
)

const (
	labelType  = "deckhand_post"
	labelField = "label"
	// clockError is how far this machine's clock may run ahead of Slack's.
	clockError = time.Hour
)

// Labelled implements [bot.Labeller].
func (a *Adapter) Labelled(label string) bot.Platform {
	labelled := *a
	labelled.label = label
	return &labelled
}

func (a *Adapter) metadata() []slack.MsgOption {
	if a.label == "" {
		return nil
	}
	return []slack.MsgOption{slack.MsgOptionMetadata(slack.SlackMetadata{EventType: labelType, EventPayload: map[string]any{labelField: a.label}})}
}

// Find implements [bot.Labeller].
func (a *Adapter) Find(ctx context.Context, in store.Thread, label string, since time.Time) (string, error) {
	read := reader(a.readPage)
	if strings.IndexAny(in.Chat, "UW") == 0 { // a post may name a user, and a history only their chat
		chats, err := read.directChats(ctx)
		i := slices.IndexFunc(chats, func(chat directChat) bool { return chat.User == in.Chat })
		if i < 0 {
			return "", err
		}
		in.Chat = chats[i].ID
	}
	var id string
	found := func(p page) bool {
		for _, m := range p.Messages {
			if m.Metadata.EventType == labelType && m.Metadata.EventPayload[labelField] == label {
				id = m.TS
			}
		}
		return id != ""
	}
	search := func(method string, args url.Values) (page, error) {
		args.Set("channel", in.Chat)
		args.Set("include_all_metadata", "true")
		if !since.IsZero() {
			args.Set("oldest", timestamp(since.Add(-clockError)))
		}
		return read.list(ctx, method, args, found)
	}
	if in.ID != "" {
		// A reply to a deleted message lands outside the thread.
		if replies, err := search("conversations.replies", url.Values{"ts": {in.ID}}); found(replies) || replies.Error != "thread_not_found" {
			return id, err
		}
	}
	history, err := search("conversations.history", url.Values{})
	found(history)
	return id, err
}

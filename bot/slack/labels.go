package slack

import (
	"context"
	"net/url"
	"slices"
	"time"

	"github.com/slack-go/slack"

	"deckhand/bot/chat"
	"deckhand/store"
)

const (
	labelType  = "deckhand_post"
	labelField = "label"
	// clockError is how far this machine's clock may run ahead of Slack's.
	clockError = time.Hour
)

// Labelled implements [chat.Labeller].
func (a *Adapter) Labelled(label string) chat.Platform {
	labelled := *a
	labelled.poster.label, labelled.drafter.poster.label = label, label
	return &labelled
}

func (p poster) metadata() []slack.MsgOption {
	if p.label == "" {
		return nil
	}
	return []slack.MsgOption{slack.MsgOptionMetadata(slack.SlackMetadata{EventType: labelType, EventPayload: map[string]any{labelField: p.label}})}
}

// Find implements [chat.Labeller].
func (h historian) Find(ctx context.Context, in store.Thread, label string, since time.Time) (string, error) {
	args := url.Values{"include_all_metadata": {"true"}}
	if !since.IsZero() {
		args.Set("oldest", timestamp(since.Add(-clockError)))
	}
	labelled := func(m message) bool {
		return m.Metadata.EventType == labelType && m.Metadata.EventPayload[labelField] == label
	}
	messages, err := h.search(ctx, in, args, func(p page) bool { return slices.ContainsFunc(p.Messages, labelled) })
	if i := slices.IndexFunc(messages, labelled); i >= 0 {
		return messages[i].TS, nil
	}
	return "", err
}

// withLabel makes a call with the label, and again without if that is refused.
func (p poster) withLabel(options []slack.MsgOption, call func(...slack.MsgOption) error) error {
	if err := call(append(p.metadata(), options...)...); !hasCode(err, badLabel...) {
		return err
	}
	return call(options...)
}

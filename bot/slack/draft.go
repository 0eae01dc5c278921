package slack

import (
	"context"
	"log/slog"
	"net/url"
	"strings"
	"time"

	"github.com/slack-go/slack"

	"deckhand/bot/chat"
	"deckhand/bot/markup"
	"deckhand/store"
)

// A draft's id is its kind, a colon and a ts.
const (
	// streamed can only be added to. One that cannot go on is replaced, since an edit might unfurl its links.
	streamed = "stream"
	// edited is an ordinary post.
	edited = "post"
	// lost may or may not have been posted, soon after the ts.
	lost = "lost"
)

// draftLasts is well past the five minutes or so after which Slack ends a stream.
const draftLasts = 15 * time.Minute

// drafter shows an answer while it is being written.
type drafter struct {
	client *client
	people *directory
	poster poster
	// drafts holds the ts of each draft that is being written, and for a stream its text so far.
	drafts *memo[string]
	// refusal remembers that Slack has refused to stream.
	refusal *refusal
}

// PlaceholderID implements [chat.DraftFinder].
func (d drafter) PlaceholderID() string { return lost + ":" + timestamp(time.Now().Add(-clockError)) }

// DraftCall implements [chat.Streamer].
func (d drafter) DraftCall(to store.Thread, id string) chat.Call {
	switch kind, _, _ := strings.Cut(id, ":"); {
	case id == "" && d.streams(to):
		return chat.CallStream
	case kind == streamed:
		return chat.CallDraft
	case kind == edited:
		return chat.CallEdit
	}
	return chat.CallPost
}

func (d drafter) streams(to store.Thread) bool { return to.ID != "" && !d.refusal.stands() }

// Draft implements [chat.Streamer].
func (d drafter) Draft(ctx context.Context, to store.Seat, _, id, markdown string) (string, error) {
	kind, ts, _ := strings.Cut(id, ":")
	switch {
	case id == "" && d.streams(to.Thread):
		if id, err := d.startStream(ctx, to, markup.SlackDraft(markdown)); !chat.IsRefusal(err) {
			return id, err
		}
	case kind == streamed:
		if goesOn, err := d.extend(ctx, to.Thread, ts, markup.SlackDraft(markdown)); goesOn {
			return id, err
		}
		if err := d.Discard(ctx, to.Thread, id); err != nil {
			return id, err
		}
		return d.PlaceholderID(), nil // which is on disk before its successor is posted
	case kind == lost:
		if err := d.Discard(ctx, to.Thread, id); err != nil {
			return id, err
		}
		ts = ""
	}
	parts, err := markup.Slack(ctx, markup.Opening(markdown))
	if len(parts) == 0 {
		return id, err
	}
	// Plain text will not do in their place, since it is the last block that marks a draft.
	blocks := []slack.Block{slack.NewMarkdownBlock("", parts[0].Rich), slack.NewContextBlock(draftBlock, literal("…"))}
	ts, err = d.poster.place(ctx, to.Thread, ts, parts[0].Plain, blocks)
	if err != nil {
		return id, classify(err)
	}
	d.drafts.put(ts, "", draftLasts)
	return edited + ":" + ts, nil
}

func (d drafter) startStream(ctx context.Context, to store.Seat, text string) (id string, err error) {
	if text == "" {
		return "", nil
	}
	options := []slack.MsgOption{slack.MsgOptionTS(to.Thread.ID), slack.MsgOptionMarkdownText(text)}
	if !to.Thread.Private {
		reader, err := d.people.profile(ctx, userID(to.Person))
		if err != nil {
			return "", err
		}
		options = append(options, slack.MsgOptionRecipientUserID(userID(to.Person)), slack.MsgOptionRecipientTeamID(reader.team))
	}
	_, ts, err := d.client.api.StartStreamContext(ctx, to.Thread.Chat, options...)
	switch {
	case hasCode(err, noFeature...):
		slog.Info("Slack streams nothing for this app, so answers are posted and edited", "error", err)
		d.refusal.note()
	case err == nil && ts == "":
		err = errNoResult
	case err == nil:
		d.drafts.put(ts, text, draftLasts)
		id = streamed + ":" + ts
	}
	return id, classify(err)
}

// extend adds to a stream, and reports whether that can go on.
func (d drafter) extend(ctx context.Context, in store.Thread, ts, text string) (goesOn bool, err error) {
	shown, known := d.drafts.get(ts)
	rest, grew := markup.SlackRest(shown, text)
	if !known || !grew || strings.TrimSpace(rest) == "" {
		_, behind := markup.SlackRest(text, shown)
		return known && (grew || behind), nil
	}
	_, _, err = d.client.api.AppendStreamContext(ctx, in.Chat, ts, slack.MsgOptionMarkdownText(rest))
	if err = classify(err); err == nil {
		d.drafts.put(ts, text, draftLasts)
	}
	// After any other failure it has ended, or what it holds is unknown.
	return err == nil || chat.IsThrottled(err), err
}

// Finalise implements [chat.Streamer].
func (d drafter) Finalise(ctx context.Context, to store.Thread, id string, part chat.Message) (string, error) {
	kind, ts, _ := strings.Cut(id, ":")
	if kind == edited {
		var placed string
		err := layOut(part, func(blocks []slack.Block) (err error) {
			placed, err = d.poster.place(ctx, to, ts, part.Plain, blocks)
			return err
		})
		return placed, classify(err)
	}
	shown, known := d.drafts.get(ts)
	if rest, grew := markup.SlackRest(shown, part.Rich); known && grew {
		d.drafts.drop(ts)
		options := d.poster.metadata()
		if rest != "" {
			options = append(options, slack.MsgOptionMarkdownText(rest))
		}
		// Streams have a low limit of their own, for which an answer does not wait.
		_, _, err := d.client.api.StopStreamContext(ctx, to.Chat, ts, options...)
		if err = classify(err); !chat.IsRefusal(err) && !chat.IsThrottled(err) {
			return ts, err
		}
	}
	// The draft goes first. Once the answer is posted, a later try finds it by its label and stops, which would leave the draft behind.
	if err := d.Discard(ctx, to, id); err != nil && !chat.IsRefusal(err) {
		return "", err
	}
	return d.poster.Post(ctx, to, part)
}

// Discard implements [chat.Streamer].
func (d drafter) Discard(ctx context.Context, to store.Thread, id string) (err error) {
	if to.Chat, err = d.people.chatID(ctx, to.Chat); err != nil {
		return err
	}
	kind, ts, _ := strings.Cut(id, ":")
	if kind == lost {
		return d.sweep(ctx, to, ts)
	}
	return d.remove(ctx, to.Chat, ts, kind == streamed)
}

func (d drafter) remove(ctx context.Context, chat, ts string, isStream bool) error {
	d.drafts.drop(ts)
	if isStream {
		_, _, _ = d.client.api.StopStreamContext(ctx, chat, ts) // it may have ended, and is deleted either way
	}
	_, _, err := d.client.api.DeleteMessageContext(ctx, chat, ts)
	if hasCode(err, "message_not_found") {
		return nil
	}
	return classify(err)
}

// sweep removes the bot's drafts in a thread, but for those that are being written.
func (d drafter) sweep(ctx context.Context, in store.Thread, since string) error {
	self, err := d.client.identity(ctx)
	if err != nil {
		return err
	}
	messages, err := historian{d.client, d.people}.search(ctx, in, url.Values{"oldest": {since}}, nil)
	for _, m := range messages {
		if _, held := d.drafts.get(m.TS); err == nil && !held && m.User == self.UserID && m.isDraft() {
			err = d.remove(ctx, in.Chat, m.TS, m.StreamingState != "")
		}
	}
	return err
}

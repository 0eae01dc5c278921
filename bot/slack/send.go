package slack

import (
	"context"
	"strings"
	"sync/atomic"

	"github.com/slack-go/slack"

	"deckhand/bot/chat"
	"deckhand/bot/internal/remote"
	"deckhand/store"
)

// maxUpdateText is in bytes, unlike the limit on a new message.
const maxUpdateText = 4000

// poster posts and edits messages.
type poster struct {
	client *client
	people *directory
	// label, if any, goes into the metadata of each post.
	label string
	// flatCards is set once a collapsible card has been refused.
	flatCards *atomic.Bool
}

// Post implements [chat.Platform].
func (p poster) Post(ctx context.Context, to store.Thread, message chat.Message) (ts string, err error) {
	if message.OnlyFor != "" && !to.Private {
		return "", classify(p.whisper(ctx, store.Seat{Person: message.OnlyFor, Thread: to}, unescape(message.Plain)))
	}
	err = layOut(message, func(blocks []slack.Block) (err error) {
		ts, err = p.post(ctx, to, message.Plain, blocks)
		return err
	})
	return ts, classify(err)
}

// whisper shows a text to one person alone.
func (p poster) whisper(ctx context.Context, to store.Seat, text string) error {
	options := []slack.MsgOption{slack.MsgOptionText(escape(text), false)}
	if to.Thread.ID != "" {
		options = append(options, slack.MsgOptionTS(to.Thread.ID))
	}
	_, err := p.client.api.PostEphemeralContext(ctx, to.Thread.Chat, userID(to.Person), options...)
	return err
}

// layOut sends a message's blocks, and if those are refused or not wanted, plainer ones.
func layOut(message chat.Message, send func([]slack.Block) error) error {
	buttons := actions(message.Buttons)
	if !message.Unformatted {
		if err := send(append([]slack.Block{slack.NewMarkdownBlock("", message.Rich)}, buttons...)); !hasCode(err, badBlocks...) {
			return err
		}
	}
	if len(buttons) == 0 {
		return send(nil)
	}
	// Slack hides the text of a message that has blocks.
	return send(append(sections(unescape(message.Plain)), buttons...))
}

// Show implements [chat.Platform]. A card that was deleted is posted anew.
func (p poster) Show(ctx context.Context, to store.Thread, id string, card chat.Card) (string, error) {
	text := escape(remote.Headline(card))
	if card.Stop == nil && len(card.Steps) > 0 && !p.flatCards.Load() {
		shown, err := p.place(ctx, to, id, text, collapsedCard(card))
		if !hasCode(err, badBlocks...) {
			return shown, classify(err)
		}
		p.flatCards.Store(true)
	}
	shown, err := p.place(ctx, to, id, text, flatCard(card))
	return shown, classify(err)
}

// place edits a message if it still can, and otherwise posts one.
func (p poster) place(ctx context.Context, to store.Thread, ts, text string, blocks []slack.Block) (string, error) {
	if ts != "" {
		chat, err := p.people.chatID(ctx, to.Chat)
		if err != nil {
			return ts, err
		}
		if err := p.update(ctx, chat, ts, text, blocks); !hasCode(err, noEdit...) {
			return ts, err
		}
	}
	return p.post(ctx, to, text, blocks)
}

func (p poster) post(ctx context.Context, to store.Thread, text string, blocks []slack.Block) (ts string, err error) {
	// An unfurl would make Slack fetch whatever URL a model wrote.
	options := []slack.MsgOption{
		slack.MsgOptionText(text, false), slack.MsgOptionDisableMarkdown(),
		slack.MsgOptionDisableLinkUnfurl(), slack.MsgOptionDisableMediaUnfurl(),
	}
	if to.ID != "" {
		options = append(options, slack.MsgOptionTS(to.ID))
	}
	if len(blocks) > 0 {
		options = append(options, slack.MsgOptionBlocks(blocks...))
	}
	err = p.withLabel(options, func(options ...slack.MsgOption) (err error) {
		var chat string
		if chat, ts, err = p.client.api.PostMessageContext(ctx, to.Chat, options...); err == nil && ts == "" {
			return errNoResult
		}
		if isUser(to.Chat) && chat != "" {
			p.people.directs.put(to.Chat, chat, directLasts)
		}
		return err
	})
	return ts, err
}

func (p poster) update(ctx context.Context, chat, ts, text string, blocks []slack.Block) error {
	if len(blocks) == 0 {
		blocks = sections(unescape(text))
	}
	// Beside blocks the text is only for notifications, so nothing is lost.
	text = strings.ToValidUTF8(text[:min(len(text), maxUpdateText)], "")
	return p.withLabel([]slack.MsgOption{slack.MsgOptionText(text, false), slack.MsgOptionBlocks(blocks...)}, func(options ...slack.MsgOption) error {
		_, updated, _, err := p.client.api.UpdateMessageContext(ctx, chat, ts, options...)
		if err == nil && updated == "" {
			return errNoResult
		}
		return err
	})
}

package slack

import (
	"context"
	"strings"

	"github.com/slack-go/slack"

	"deckhand/bot/chat"
	"deckhand/bot/internal/remote"
	"deckhand/store"
)

// maxUpdateText is in bytes, unlike the limit on a new message.
const maxUpdateText = 4000

// Post implements [chat.Platform].
func (a *Adapter) Post(ctx context.Context, to store.Thread, message chat.Message) (ts string, err error) {
	err = layOut(message, func(blocks []slack.Block) (err error) {
		ts, err = a.post(ctx, to, message.Plain, blocks)
		return err
	})
	return ts, classify(err)
}

// Ping implements [chat.Pinger].
func (a *Adapter) Ping(ctx context.Context) error {
	_, err := a.whoAmI(ctx)
	return err
}

// layOut sends a message's blocks, and if those are refused or not wanted, plainer ones.
func layOut(message chat.Message, send func([]slack.Block) error) error {
	below := append(actions(message.Buttons), footer(message.Footer)...)
	if !message.Unformatted {
		if err := send(append([]slack.Block{slack.NewMarkdownBlock("", message.Rich)}, below...)); !hasCode(err, badBlocks...) {
			return err
		}
	}
	if len(below) == 0 {
		return send(nil)
	}
	// Slack hides the text of a message that has blocks.
	return send(append(sections(unescape(message.Plain)), below...))
}

// Show implements [chat.Platform]. A card that was deleted is posted anew.
func (a *Adapter) Show(ctx context.Context, to store.Thread, id string, card chat.Card) (string, error) {
	text := escape(remote.Headline(card))
	if card.Stop == nil && len(card.Steps) > 0 && !a.flatCards.Load() {
		shown, err := a.place(ctx, to, id, text, collapsedCard(card))
		if !hasCode(err, badBlocks...) {
			return shown, classify(err)
		}
		a.flatCards.Store(true)
	}
	shown, err := a.place(ctx, to, id, text, flatCard(card))
	return shown, classify(err)
}

// place edits a message if it still can, and otherwise posts one.
func (a *Adapter) place(ctx context.Context, to store.Thread, ts, text string, blocks []slack.Block) (string, error) {
	if ts != "" {
		chat, err := a.chatID(ctx, to.Chat)
		if err != nil {
			return ts, err
		}
		if err := a.update(ctx, chat, ts, text, blocks); !hasCode(err, noEdit...) {
			return ts, err
		}
	}
	return a.post(ctx, to, text, blocks)
}

func (a *Adapter) post(ctx context.Context, to store.Thread, text string, blocks []slack.Block) (ts string, err error) {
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
	err = a.withLabel(options, func(options ...slack.MsgOption) (err error) {
		var chat string
		if chat, ts, err = a.api.PostMessageContext(ctx, to.Chat, options...); err == nil && ts == "" {
			return errNoResult
		}
		if isUser(to.Chat) && chat != "" {
			a.directs.put(to.Chat, chat, directLasts)
		}
		return err
	})
	return ts, err
}

func (a *Adapter) update(ctx context.Context, chat, ts, text string, blocks []slack.Block) error {
	if len(blocks) == 0 {
		blocks = sections(unescape(text))
	}
	// Beside blocks the text is only for notifications, so nothing is lost.
	text = strings.ToValidUTF8(text[:min(len(text), maxUpdateText)], "")
	return a.withLabel([]slack.MsgOption{slack.MsgOptionText(text, false), slack.MsgOptionBlocks(blocks...)}, func(options ...slack.MsgOption) error {
		_, updated, _, err := a.api.UpdateMessageContext(ctx, chat, ts, options...)
		if err == nil && updated == "" {
			return errNoResult
		}
		return err
	})
}

package telegram

import (
	"context"
	"html"
	"maps"
	"net/http"
	"strconv"
	"strings"
	"sync"

	tgbotapi "github.com/go-telegram-bot-api/telegram-bot-api/v5"

	"deckhand/bot/chat"
	"deckhand/bot/internal/remote"
	"deckhand/bot/markup"
	"deckhand/store"
)

const (
	// A preview would make Telegram fetch whatever URL a model wrote.
	noPreview = `{"is_disabled":true}`
	// maxLabel is about what a button shows on a wide screen.
	maxLabel = 64
)

// seen is the reaction to a message that has arrived. Telegram takes only some emoji.
const seen = `[{"type":"emoji","emoji":"👀"}]`

// messenger posts, edits and deletes messages.
type messenger struct {
	*client
	quota quota
	// upgrades maps the first id of a group to the one that it has as a supergroup.
	upgrades sync.Map
}

// Post implements [chat.Platform].
func (m *messenger) Post(ctx context.Context, to store.Thread, message chat.Message) (string, error) {
	return m.put(ctx, to, "", message)
}

// Show implements [chat.Platform].
func (m *messenger) Show(ctx context.Context, to store.Thread, id string, card chat.Card) (string, error) {
	if m.quota.skipsCard(to, id, card) {
		return id, nil
	}
	p := chat.Message{Part: renderCard(card)}
	if card.Stop != nil {
		p.Buttons = append(p.Buttons, *card.Stop)
	}
	// A URL goes in the text: on a button, one that Telegram dislikes would have the whole card refused.
	if link := card.Page; link != nil && link.URL != "" {
		p.Rich += "\n<a href=\"" + html.EscapeString(link.URL) + "\">" + html.EscapeString(link.Label) + "</a>"
		p.Plain += "\n" + link.URL
	} else if link != nil {
		p.Buttons = append(p.Buttons, link.Button)
	}
	id, err := m.put(ctx, to, id, p)
	if err == nil {
		m.quota.showed(to, id, card)
	}
	return id, err
}

// Typing implements [chat.Typist].
func (m *messenger) Typing(ctx context.Context, to store.Thread) error {
	return classify(m.reach(to, func(params tgbotapi.Params) error {
		params["action"] = "typing"
		return m.call(ctx, "sendChatAction", params, nil)
	}))
}

// React implements [chat.Reactor].
func (m *messenger) React(ctx context.Context, in store.Thread, id string) error {
	params := locate(in, id)
	params["reaction"] = seen
	return classify(m.call(ctx, "setMessageReaction", params, nil))
}

// Delete implements [chat.Deleter]. Telegram refuses it for a message that is over 48 hours old.
func (m *messenger) Delete(ctx context.Context, in store.Thread, id string) error {
	if err := m.call(ctx, "deleteMessage", locate(in, id), nil); !isGone(err) {
		return classify(err)
	}
	return nil
}

// put edits the message that has the id, or posts a new one if there is no such message any more.
func (m *messenger) put(ctx context.Context, to store.Thread, id string, p chat.Message) (string, error) {
	if isMessage(id) {
		if err := m.edit(ctx, to, id, p); !isGone(err) {
			return id, classify(err)
		}
	}
	id, err := m.send(ctx, to, p)
	return id, classify(err)
}

func (m *messenger) edit(ctx context.Context, in store.Thread, id string, p chat.Message) error {
	if err := m.quota.spend(in); err != nil {
		return err
	}
	params := locate(in, id)
	params["reply_markup"], params["link_preview_options"] = keyboard(p.Buttons), noPreview
	if err := m.write(ctx, "editMessageText", params, p, nil); !says(err, notModified) {
		return err
	}
	return nil
}

func (m *messenger) send(ctx context.Context, to store.Thread, p chat.Message) (id string, err error) {
	if err := m.quota.spend(to); err != nil {
		return "", err
	}
	var request tgbotapi.Params
	if isGroup(to) { // where many may be asking at once
		request = locate(to, p.ReplyTo)
	}
	err = m.reach(to, func(params tgbotapi.Params) error {
		if params["link_preview_options"] = noPreview; len(p.Buttons) > 0 {
			params["reply_markup"] = keyboard(p.Buttons)
		}
		if number, err := strconv.ParseInt(request["message_id"], 10, 64); err == nil && request["chat_id"] == params["chat_id"] {
			params["reply_parameters"] = encode(map[string]any{"message_id": number, "allow_sending_without_reply": true})
		}
		var sent sentMessage
		err := m.write(ctx, "sendMessage", params, p, &sent)
		if err == nil {
			id = messageID(to, params["chat_id"], sent.ID)
		}
		return err
	})
	return id, err
}

// write sends, drafts or edits a text, in ever plainer forms until one is taken.
func (m *messenger) write(ctx context.Context, method string, params tgbotapi.Params, part chat.Message, result any) error {
	if part.Table != "" && !part.Unformatted {
		// An older server does not have the method, or ignores the parameter and then misses the text.
		if err := m.writeTable(ctx, method, maps.Clone(params), part.Table, result); !isBadMarkup(err) && code(err) != http.StatusNotFound {
			return err
		}
	}
	if !part.Unformatted {
		params["text"], params["parse_mode"] = part.Rich, "HTML"
		if err := m.call(ctx, method, params, result); !isBadMarkup(err) {
			return err
		}
	}
	params["text"] = part.Plain
	delete(params, "parse_mode")
	return m.call(ctx, method, params, result)
}

// writeTable is given the method and the parameters for a text. Telegram is kept from finding commands, mentions and the like in the cells.
func (m *messenger) writeTable(ctx context.Context, method string, params tgbotapi.Params, table string, result any) error {
	if method == "sendMessage" {
		method = "sendRichMessage"
	}
	delete(params, "link_preview_options")
	params["rich_message"] = encode(map[string]any{"html": table, "skip_entity_detection": true})
	return m.call(ctx, method, params, result)
}

// keyboard gives each button a row, so that a phone shows its whole label.
func keyboard(buttons []store.Button) string {
	rows := [][]tgbotapi.InlineKeyboardButton{} // null is refused
	for _, button := range buttons {
		key := tgbotapi.NewInlineKeyboardButtonData(remote.Line(button.Label, maxLabel), button.Value)
		rows = append(rows, tgbotapi.NewInlineKeyboardRow(key))
	}
	return encode(tgbotapi.InlineKeyboardMarkup{InlineKeyboard: rows})
}

func renderCard(card chat.Card) markup.Part {
	headline, steps := remote.Headline(card), strings.Join(remote.StepLines(card), "\n")
	part := markup.Part{Rich: "<b>" + html.EscapeString(headline) + "</b>", Plain: headline}
	if steps == "" {
		return part
	}
	part.Plain += "\n" + steps
	if card.Stop == nil {
		part.Rich += "\n<blockquote expandable>" + html.EscapeString(steps) + "</blockquote>"
	} else {
		part.Rich += "\n" + html.EscapeString(steps)
	}
	return part
}

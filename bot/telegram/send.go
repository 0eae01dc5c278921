package telegram

import (
	"context"
	"html"
	"net/http"
	"strconv"
	"strings"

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

// Post implements [chat.Platform].
func (a *Adapter) Post(ctx context.Context, to store.Thread, message chat.Message) (string, error) {
	return a.put(ctx, to, "", message)
}

// Ping implements [chat.Pinger].
func (a *Adapter) Ping(ctx context.Context) error { return classify(a.call(ctx, "getMe", nil, nil)) }

// Show implements [chat.Platform].
func (a *Adapter) Show(ctx context.Context, to store.Thread, id string, card chat.Card) (string, error) {
	if a.quota.skipsCard(to, id, card) {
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
	id, err := a.put(ctx, to, id, p)
	if err == nil {
		a.quota.showed(to, id, card)
	}
	return id, err
}

// Typing implements [chat.Typist].
func (a *Adapter) Typing(ctx context.Context, to store.Thread) error {
	return classify(a.reach(to, func(params tgbotapi.Params) error {
		params["action"] = "typing"
		return a.call(ctx, "sendChatAction", params, nil)
	}))
}

// React implements [chat.Reactor].
func (a *Adapter) React(ctx context.Context, in store.Thread, id string) error {
	params := locate(in, id)
	params["reaction"] = seen
	return classify(a.call(ctx, "setMessageReaction", params, nil))
}

// Delete implements [chat.Deleter]. Telegram refuses it for a message that is over 48 hours old.
func (a *Adapter) Delete(ctx context.Context, in store.Thread, id string) error {
	if err := a.call(ctx, "deleteMessage", locate(in, id), nil); !isGone(err) {
		return classify(err)
	}
	return nil
}

// put edits the message that has the id, or posts a new one if there is no such message any more.
func (a *Adapter) put(ctx context.Context, to store.Thread, id string, p chat.Message) (string, error) {
	if isMessage(id) {
		if err := a.edit(ctx, to, id, p); !isGone(err) {
			return id, classify(err)
		}
	}
	id, err := a.send(ctx, to, p)
	return id, classify(err)
}

func (a *Adapter) edit(ctx context.Context, in store.Thread, id string, p chat.Message) error {
	if err := a.quota.spend(in); err != nil {
		return err
	}
	params := locate(in, id)
	params["reply_markup"], params["link_preview_options"] = keyboard(p.Buttons), noPreview
	if err := a.write(ctx, "editMessageText", params, p, nil); !says(err, notModified) {
		return err
	}
	return nil
}

func (a *Adapter) send(ctx context.Context, to store.Thread, p chat.Message) (id string, err error) {
	if err := a.quota.spend(to); err != nil {
		return "", err
	}
	var request tgbotapi.Params
	if isGroup(to) { // where many may be asking at once
		request = locate(to, p.ReplyTo)
	}
	err = a.reach(to, func(params tgbotapi.Params) error {
		if params["link_preview_options"] = noPreview; len(p.Buttons) > 0 {
			params["reply_markup"] = keyboard(p.Buttons)
		}
		if number, err := strconv.ParseInt(request["message_id"], 10, 64); err == nil && request["chat_id"] == params["chat_id"] {
			params["reply_parameters"] = encode(map[string]any{"message_id": number, "allow_sending_without_reply": true})
		}
		var sent struct {
			ID int64 `json:"message_id"`
		}
		err := a.write(ctx, "sendMessage", params, p, &sent)
		if err == nil {
			id = messageID(to, params["chat_id"], sent.ID)
		}
		return err
	})
	return id, err
}

// write sends, drafts or edits a text. Refused markup goes by many descriptions, so any
// bad request that is not about the chat or the edit gets a second try, in plain text.
func (a *Adapter) write(ctx context.Context, method string, params tgbotapi.Params, part chat.Message, result any) error {
	if part.Footer != "" {
		footer := remote.Line(part.Footer, markup.TelegramFooter)
		part.Rich += "\n\n<em>" + html.EscapeString(footer) + "</em>"
		part.Plain += "\n\n" + footer
	}
	if !part.Unformatted {
		params["text"], params["parse_mode"] = part.Rich, "HTML"
		err := a.call(ctx, method, params, result)
		if code(err) != http.StatusBadRequest || isUnreachable(err) || says(err, notModified) || isGone(err) {
			return err
		}
	}
	params["text"] = part.Plain
	delete(params, "parse_mode")
	return a.call(ctx, method, params, result)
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

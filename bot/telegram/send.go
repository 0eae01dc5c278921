package telegram

import (
	"context"
	"html"
	"net/http"
	"strings"

	tgbotapi "github.com/go-telegram-bot-api/telegram-bot-api/v5"

	"deckhand/bot"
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

// Post implements [bot.Platform].
func (a *Adapter) Post(ctx context.Context, to store.Thread, part markup.Part, buttons []store.Button) error {
	_, err := a.send(ctx, to, part, buttons)
	return classify(err)
}

// Show implements [bot.Platform]. A card that was deleted is posted anew.
func (a *Adapter) Show(ctx context.Context, to store.Thread, id string, card bot.Card) (string, error) {
	part := renderCard(card)
	var buttons []store.Button
	if card.Stop != nil {
		buttons = append(buttons, *card.Stop)
	}
	if id != "" {
		params := tgbotapi.Params{"chat_id": to.Chat, "message_id": id, "reply_markup": keyboard(buttons)}
		err := a.write(ctx, "editMessageText", params, part, nil)
		if err == nil || says(err, notModified) {
			return id, nil
		}
		if !says(err, nothingToEdit) && !says(err, cannotEdit) {
			return id, classify(err)
		}
	}
	id, err := a.send(ctx, to, part, buttons)
	return id, classify(err)
}

// Typing implements [bot.Typist].
func (a *Adapter) Typing(ctx context.Context, to store.Thread) error {
	params := destination(to)
	params["action"] = "typing"
	return classify(a.call(ctx, "sendChatAction", params, nil))
}

func (a *Adapter) send(ctx context.Context, to store.Thread, part markup.Part, buttons []store.Button) (id string, err error) {
	params := destination(to)
	if len(buttons) > 0 {
		params["reply_markup"] = keyboard(buttons)
	}
	var sent struct {
		ID int64 `json:"message_id"`
	}
	if err := a.write(ctx, "sendMessage", params, part, &sent); err != nil {
		return "", err
	}
	return decimal(sent.ID), nil
}

// write sends or edits a text. Refused markup goes by many descriptions, so any
// bad request that is not about the chat or the edit gets a second try, in plain text.
func (a *Adapter) write(ctx context.Context, method string, params tgbotapi.Params, part markup.Part, result any) error {
	params["text"], params["parse_mode"], params["link_preview_options"] = part.Rich, "HTML", noPreview
	err := a.call(ctx, method, params, result)
	if code(err) != http.StatusBadRequest || isUnreachable(err) || says(err, notModified) || says(err, nothingToEdit) || says(err, cannotEdit) {
		return err
	}
	params["text"] = part.Plain
	delete(params, "parse_mode")
	return a.call(ctx, method, params, result)
}

func destination(to store.Thread) tgbotapi.Params {
	params := tgbotapi.Params{"chat_id": to.Chat}
	params.AddNonEmpty("message_thread_id", to.ID)
	return params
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

func renderCard(card bot.Card) markup.Part {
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

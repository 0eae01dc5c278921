package telegram

import (
	"context"
	"log/slog"
	"net/http"
	"net/url"

	tgbotapi "github.com/go-telegram-bot-api/telegram-bot-api/v5"

	"deckhand/bot/chat"
	"deckhand/bot/internal/remote"
	"deckhand/internal/say"
)

const (
	maxDescription = 256
	menuTries      = 5
)

// registerMenu lists the commands in each language. They work without it, so a failure is only logged.
func (a *Adapter) registerMenu(ctx context.Context, menu []chat.MenuItem) {
	for _, language := range say.Languages {
		var commands []tgbotapi.BotCommand
		for _, entry := range menu {
			commands = append(commands, tgbotapi.BotCommand{Command: entry.Name, Description: remote.Line(entry.Does.In(language), maxDescription)})
		}
		params := tgbotapi.Params{"commands": encode(commands)}
		if language != say.English { // which is for everyone else too
			params["language_code"] = string(language)
		}
		var backoff remote.Backoff
		for try := 1; ; try++ {
			err := a.call(ctx, "setMyCommands", params, nil)
			if err == nil || ctx.Err() != nil {
				break
			}
			if code(err) == http.StatusBadRequest || try == menuTries {
				slog.Warn("could not register Telegram's command menu", "language", language, "error", err)
				break
			}
			backoff.Wait(ctx, err)
		}
	}
}

// Invitation returns a link that opens the bot's chat, where Start sends "/start code".
func (a *Adapter) Invitation(ctx context.Context, code string) (string, error) {
	me, err := a.whoAmI(ctx)
	if err != nil {
		return "", err
	}
	return "https://t.me/" + me.Username + "?start=" + url.QueryEscape(code), nil
}

package telegram

import (
	"deckhand/bot/chat"
	"deckhand/internal/setting"
)

// Kind is Telegram's line in the program's table of platforms.
func Kind() chat.Kind {
	return chat.Kind{Name: platform, UserID: `[0-9]+`, Tokens: []string{"TELEGRAM_BOT_TOKEN"}, Flags: &flags{}}
}

type flags struct {
	Token setting.Secret `env:"TELEGRAM_BOT_TOKEN"`
	URL   setting.URL    `name:"telegram-api-url" env:"DECKHAND_TELEGRAM_API_URL" placeholder:"URL" help:"The root of another Bot API server."`
}

func (*flags) Check() error { return nil }

func (f *flags) Open() (chat.Listener, error) {
	if f.Token == "" {
		return nil, nil
	}
	return New(Config{Token: string(f.Token), APIURL: string(f.URL)}), nil
}

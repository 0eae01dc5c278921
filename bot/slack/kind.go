package slack

import (
	"errors"
	"strings"

	"deckhand/bot/chat"
	"deckhand/internal/setting"
)

// Kind is Slack's line in the program's table of platforms.
func Kind() chat.Kind {
	return chat.Kind{Name: platform, UserID: `[UW][A-Z0-9]+`, Tokens: []string{"SLACK_BOT_TOKEN", "SLACK_APP_TOKEN"}, Flags: &flags{}}
}

type flags struct {
	BotToken setting.Secret `env:"SLACK_BOT_TOKEN"`
	AppToken setting.Secret `env:"SLACK_APP_TOKEN"`
	URL      setting.URL    `name:"slack-api-url" env:"DECKHAND_SLACK_API_URL" placeholder:"URL" help:"Another Slack API; it ends in /api/."`
}

func (f *flags) Check() error {
	return setting.Require(f.URL == "" || strings.HasSuffix(string(f.URL), "/api/"), "DECKHAND_SLACK_API_URL", f.URL.Redacted(), "a URL that ends in /api/")
}

func (f *flags) Open() (chat.Listener, error) {
	switch {
	case (f.BotToken == "") != (f.AppToken == ""):
		return nil, errors.New("Slack takes two tokens: SLACK_BOT_TOKEN (xoxb-…) and SLACK_APP_TOKEN (xapp-…)")
	case f.BotToken == "":
		return nil, nil
	}
	return New(Config{BotToken: string(f.BotToken), AppToken: string(f.AppToken), APIURL: string(f.URL)}), nil
}

// Package slack connects the bot to a Slack workspace, by Socket Mode.
package slack

import (
	"cmp"
	"net/http"
	"strings"
	"sync/atomic"
	"time"

	"github.com/slack-go/slack"

	"deckhand/bot"
	"deckhand/bot/internal/remote"
	"deckhand/bot/markup"
)

const platform = "slack"

// Config is what it takes to reach Slack.
type Config struct {
	// BotToken (xoxb-) calls the Web API, and AppToken (xapp-) opens the socket.
	BotToken, AppToken string
	// APIURL ends in /api/. Empty means Slack's own.
	APIURL string
}

// Adapter is Slack as a [bot.Platform].
type Adapter struct {
	botToken, apiURL string
	// api makes the calls and uploader the slower transfers, each with its deadline.
	api, uploader *slack.Client
	downloader    *http.Client
	// flatCards is set once the workspace has refused a collapsible card.
	flatCards atomic.Bool
}

var _ bot.Platform = (*Adapter)(nil)

// New returns an adapter. It does no network I/O.
func New(config Config) *Adapter {
	a := &Adapter{
		botToken: strings.TrimSpace(config.BotToken),
		apiURL:   strings.TrimRight(cmp.Or(config.APIURL, slack.APIURL), "/") + "/",
	}
	client := func(timeout time.Duration) *slack.Client {
		return slack.New(a.botToken,
			slack.OptionAppLevelToken(strings.TrimSpace(config.AppToken)),
			slack.OptionAPIURL(a.apiURL),
			slack.OptionHTTPClient(&http.Client{Timeout: timeout}))
	}
	a.api, a.uploader = client(remote.CallTimeout), client(remote.TransferTimeout)
	a.downloader = &http.Client{Timeout: remote.TransferTimeout, CheckRedirect: a.checkRedirect}
	return a
}

// Traits implements [bot.Platform]. A workspace gets 50 edits a minute, for all
// its cards together.
func (a *Adapter) Traits() bot.Traits {
	return bot.Traits{Name: platform, EditInterval: 3 * time.Second, MaxUpload: 1_000_000_000, MaxAnswer: remote.MaxAnswer}
}

// Render implements [bot.Platform].
func (a *Adapter) Render(markdown string) []markup.Part { return markup.Slack(markdown) }

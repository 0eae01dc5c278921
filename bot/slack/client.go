package slack

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"sync/atomic"

	"github.com/slack-go/slack"

	"deckhand/bot/internal/remote"
)

const maxRedirects = 10

// client holds the tokens, and makes the calls to the Web API.
type client struct {
	botToken, apiURL string
	// api is the library's client, and caller is for the calls that go past it.
	api    *slack.Client
	caller *http.Client
	self   atomic.Pointer[slack.AuthTestResponse]
}

func newClient(config Config) *client {
	c := &client{botToken: string(config.BotToken), apiURL: strings.TrimRight(cmp.Or(string(config.APIURL), slack.APIURL), "/") + "/"}
	c.api = slack.New(c.botToken, slack.OptionAppLevelToken(string(config.AppToken)), slack.OptionAPIURL(c.apiURL),
		slack.OptionHTTPClient(&http.Client{Timeout: remote.CallTimeout}))
	c.caller = &http.Client{Timeout: remote.CallTimeout, CheckRedirect: c.checkRedirect}
	return c
}

// identity asks only once. A task that resumes may need it before Listen has signed in.
func (c *client) identity(ctx context.Context) (*slack.AuthTestResponse, error) {
	if self := c.self.Load(); self != nil {
		return self, nil
	}
	return c.whoAmI(ctx)
}

func (c *client) whoAmI(ctx context.Context) (*slack.AuthTestResponse, error) {
	self, err := c.api.AuthTestContext(ctx)
	switch {
	case hasCode(err, badToken...):
		return nil, fmt.Errorf("%w (%w)", errBotToken, err)
	case err != nil:
		return nil, classify(err)
	case self.UserID == "":
		return nil, classify(errNoResult)
	}
	c.self.Store(self)
	return self, nil
}

// mayHoldToken reports whether an address is Slack's, or the configured API's.
func (c *client) mayHoldToken(address *url.URL) bool {
	if api, err := url.Parse(c.apiURL); err == nil && address.Scheme == api.Scheme && address.Host == api.Host {
		return true
	}
	host := "." + strings.ToLower(address.Hostname())
	return address.Scheme == "https" && (strings.HasSuffix(host, ".slack.com") || strings.HasSuffix(host, ".slack-gov.com"))
}

// checkRedirect is stricter than net/http, which lets a token follow to another
// port or to plain HTTP.
func (c *client) checkRedirect(request *http.Request, via []*http.Request) error {
	if len(via) >= maxRedirects {
		return errors.New("too many redirects")
	}
	if !c.mayHoldToken(request.URL) {
		request.Header.Del("Authorization")
	}
	return nil
}

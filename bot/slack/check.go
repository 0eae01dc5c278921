package slack

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/slack-go/slack"
)

// scopes are those of deploy/slack-manifest.yaml.
var scopes = []string{
	"app_mentions:read", "channels:history", "chat:write", "files:read", "files:write",
	"groups:history", "im:history", "im:read", "mpim:history", "users:read",
}

// Check verifies both tokens and the bot's scopes. It opens no socket, since
// one would take a share of a running bot's events.
func (a *Adapter) Check(ctx context.Context) (summary string, err error) {
	self, err := a.whoAmI(ctx)
	if err != nil && !errors.Is(err, errBotToken) {
		return "", fmt.Errorf("cannot reach Slack; check the network and DECKHAND_SLACK_API_URL: %w", err)
	}
	if err == nil {
		err = checkScopes(self.Header.Get("X-OAuth-Scopes"))
	}
	if _, _, socketErr := a.api.StartSocketModeContext(ctx); socketErr != nil {
		err = errors.Join(err, explainSocket(socketErr))
	}
	if err != nil {
		return "", err
	}
	return fmt.Sprintf("@%s in %s", self.User, self.Team), nil
}

func checkScopes(header string) error {
	granted := strings.Split(strings.ReplaceAll(header, " ", ""), ",")
	missing := slices.DeleteFunc(slices.Clone(scopes), func(scope string) bool { return slices.Contains(granted, scope) })
	if len(missing) == 0 {
		return nil
	}
	return fmt.Errorf("the Slack app lacks the bot scopes %s: add them on its OAuth & Permissions page, then reinstall it", strings.Join(missing, ", "))
}

func (a *Adapter) whoAmI(ctx context.Context) (*slack.AuthTestResponse, error) {
	self, err := a.api.AuthTestContext(ctx)
	switch {
	case hasCode(err, badToken...):
		return nil, fmt.Errorf("%w (%w)", errBotToken, err)
	case err != nil:
		return nil, classify(err)
	case self.UserID == "":
		return nil, classify(errNoResult)
	}
	return self, nil
}

package slack

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/slack-go/slack"
)

// These are the scopes of deploy/slack-manifest.yaml. An optional one comes with what it is for.
var (
	scopes = []string{
		"app_mentions:read", "channels:history", "chat:write", "files:read", "files:write",
		"groups:history", "im:history", "im:read", "mpim:history", "users:read",
	}
	optionalScopes = [][2]string{{"assistant:write", "the agent view"}, {"reactions:write", "marking messages as seen"}}
)

// Check verifies both tokens and the bot's scopes. It opens no socket, since
// one would take a share of a running bot's events.
func (a *Adapter) Check(ctx context.Context) (summary string, err error) {
	self, err := a.whoAmI(ctx)
	if err != nil && !errors.Is(err, errBotToken) {
		return "", fmt.Errorf("cannot reach Slack; check the network and DECKHAND_SLACK_API_URL: %w", err)
	}
	var notes string
	if err == nil {
		notes, err = checkScopes(self.Header.Get("X-OAuth-Scopes"))
	}
	if _, _, socketErr := a.api.StartSocketModeContext(ctx); socketErr != nil {
		err = errors.Join(err, explainSocket(socketErr))
	}
	if err != nil {
		return "", err
	}
	return fmt.Sprintf("@%s in %s%s", self.User, self.Team, notes), nil
}

func checkScopes(header string) (notes string, err error) {
	granted := strings.Split(strings.ReplaceAll(header, " ", ""), ",")
	missing := slices.DeleteFunc(slices.Clone(scopes), func(scope string) bool { return slices.Contains(granted, scope) })
	for _, optional := range optionalScopes {
		if !slices.Contains(granted, optional[0]) {
			notes += fmt.Sprintf("; without the optional scope %s, for %s", optional[0], optional[1])
		}
	}
	if len(missing) == 0 {
		return notes, nil
	}
	return "", fmt.Errorf("the Slack app lacks the bot scopes %s: add them on its OAuth & Permissions page, then reinstall it", strings.Join(missing, ", "))
}

// identity asks only once. A task that resumes may need it before Listen has signed in.
func (a *Adapter) identity(ctx context.Context) (*slack.AuthTestResponse, error) {
	if self := a.self.Load(); self != nil {
		return self, nil
	}
	return a.whoAmI(ctx)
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
	a.self.Store(self)
	return self, nil
}

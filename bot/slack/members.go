package slack

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"slices"
	"time"

	"deckhand/bot/chat"

	"github.com/slack-go/slack"
)

// profileLasts is how long someone who was made a guest may still count as a member.
const profileLasts = 5 * time.Minute

// profile is what Slack says of someone.
type profile struct {
	chat.Sender
	// team is their workspace.
	team string
	// isHuman is not set for a bot, or for someone of whom Slack says nothing.
	isHuman bool
}

// profile fails only when Slack might answer later, so that an outage turns no member away.
func (a *Adapter) profile(ctx context.Context, id string) (profile, error) {
	if known, ok := a.profiles.get(id); ok {
		return known, nil
	}
	self, err := a.identity(ctx)
	if err != nil {
		return profile{}, err
	}
	user, err := a.api.GetUserInfoContext(ctx, id)
	if err == nil && user.ID == "" {
		err = errNoResult
	}
	if err = classify(err); isRefusal(err) {
		slog.Warn("Slack will not say who someone is, so they do not count as a member", "user", id, "error", err)
		return profile{}, nil
	} else if err != nil {
		return profile{}, fmt.Errorf("looking up %s: %w", id, err)
	}
	found := profileOf(user, self.TeamID)
	a.profiles.put(id, found, profileLasts)
	return found, nil
}

// profileOf describes a user to the team that installed the bot.
func profileOf(user *slack.User, home string) profile {
	team := user.TeamID
	if slices.Contains(user.Enterprise.Teams, home) { // on Enterprise Grid, team_id is only one of a person's workspaces
		team = home
	}
	guest := user.IsRestricted || user.IsUltraRestricted || user.IsStranger
	return profile{team: team, isHuman: !user.IsBot, Sender: chat.Sender{
		Member: team == home && !guest && !user.IsBot && !user.Deleted,
		Name:   cmp.Or(user.Profile.DisplayName, user.RealName, user.Profile.RealName, user.Name), Locale: user.Locale, Zone: user.TZ,
	}}
}

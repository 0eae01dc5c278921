package slack

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"time"

	"github.com/slack-go/slack"

	"deckhand/bot/chat"
	"deckhand/store"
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

// directory looks people up, and remembers the answers for a while.
type directory struct {
	client   *client
	profiles memo[profile]
	// directs holds, by user, the id of their direct chat with the app.
	directs memo[string]
}

// profile fails only when Slack might answer later, so that an outage turns no member away.
func (d *directory) profile(ctx context.Context, id string) (profile, error) {
	if known, ok := d.profiles.get(id); ok {
		return known, nil
	}
	self, err := d.client.identity(ctx)
	if err != nil {
		return profile{}, err
	}
	user, err := d.client.api.GetUserInfoContext(ctx, id)
	if err == nil && user.ID == "" {
		err = errNoResult
	}
	if err = classify(err); chat.IsRefusal(err) {
		slog.Warn("Slack will not say who someone is, so they do not count as a member", "user", id, "error", err)
		return profile{}, nil
	} else if err != nil {
		return profile{}, fmt.Errorf("looking up %s: %w", id, err)
	}
	found := profileOf(user, self.TeamID)
	d.profiles.put(id, found, profileLasts)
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

const directLasts = 24 * time.Hour

// Direct implements [chat.Caller]. A post may name a user in place of their chat with the app.
func (a *Adapter) Direct(to store.Person) store.Thread {
	return store.Thread{Platform: platform, Chat: userID(to), Private: true}
}

func isUser(chat string) bool { return strings.IndexAny(chat, "UW") == 0 }

// chatID returns the id that every other call needs. It is still the user's if they have no chat with the app.
func (d *directory) chatID(ctx context.Context, chat string) (string, error) {
	if !isUser(chat) {
		return chat, nil
	}
	if id, ok := d.directs.get(chat); ok {
		return id, nil
	}
	chats, err := reader(d.client.readPage).directChats(ctx)
	for _, direct := range chats {
		if direct.User == chat {
			d.directs.put(chat, direct.ID, directLasts)
			return direct.ID, nil
		}
	}
	return chat, err
}

package slack

import (
	"context"
	"fmt"
	"log/slog"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/slack-go/slack"
)

// memberTTL is how long someone who was made a guest may still count as a member.
const memberTTL = 5 * time.Minute

// members knows who is a full member of the team that installed the bot.
type members struct {
	team   string
	lookUp func(ctx context.Context, id string, options ...slack.GetUserInfoOption) (*slack.User, error)

	mu    sync.Mutex
	known map[string]verdict
}

type verdict struct {
	member  bool
	expires time.Time
}

// has fails only when Slack might answer later, so that an outage turns no
// member away.
func (m *members) has(ctx context.Context, id string) (bool, error) {
	m.mu.Lock()
	cached := m.known[id]
	m.mu.Unlock()
	if time.Now().Before(cached.expires) {
		return cached.member, nil
	}
	user, err := m.lookUp(ctx, id)
	if err == nil && user.ID == "" {
		err = errNoResult
	}
	if err = classify(err); isRefusal(err) {
		slog.Warn("Slack will not say who someone is, so they do not count as a member", "user", id, "error", err)
		return false, nil
	} else if err != nil {
		return false, fmt.Errorf("looking up %s: %w", id, err)
	}
	member := m.isFull(user)
	m.remember(id, member)
	return member, nil
}

func (m *members) isFull(user *slack.User) bool {
	// On Enterprise Grid, team_id is only one of a person's workspaces.
	inTeam := user.TeamID == m.team || slices.Contains(user.Enterprise.Teams, m.team)
	guest := user.IsRestricted || user.IsUltraRestricted || user.IsStranger
	return inTeam && !guest && !user.IsBot && !user.Deleted
}

func (m *members) remember(id string, member bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.known == nil {
		m.known = map[string]verdict{}
	}
	now := time.Now()
	maps.DeleteFunc(m.known, func(_ string, old verdict) bool { return now.After(old.expires) })
	m.known[id] = verdict{member, now.Add(memberTTL)}
}

package slack

import (
	"cmp"
	"context"
	"log/slog"
	"sync/atomic"
	"time"

	"github.com/slack-go/slack"

	"deckhand/bot/chat"
	"deckhand/store"
)

// refusedFor is how long a feature that the workspace has refused is done without.
const refusedFor = 10 * time.Minute

// refusal remembers when a feature was last refused.
type refusal struct{ at atomic.Pointer[time.Time] }

func (r *refusal) note() { r.at.Store(new(time.Now())) }

func (r *refusal) stands() bool { return time.Since(*cmp.Or(r.at.Load(), new(time.Time))) < refusedFor }

var sessionStatuses = map[chat.Activity]string{
	chat.Idle: slack.AgentSessionStatusActive, chat.Waiting: slack.AgentSessionStatusSuspended, chat.Working: slack.AgentSessionStatusProcessing,
}

// presence shows that the bot has seen a message, or is at work.
type presence struct {
	api     *slack.Client
	refusal refusal
	// isAgent is set once a status has been taken.
	isAgent atomic.Bool
}

// React implements [chat.Reactor].
func (p *presence) React(ctx context.Context, in store.Thread, messageID string) error {
	err := p.api.AddReactionContext(ctx, "eyes", slack.NewRefToMessage(in.Chat, messageID))
	if hasCode(err, "already_reacted") {
		return nil
	}
	return classify(err)
}

// Present implements [chat.Presenter], and does nothing for an app that is no agent.
func (p *presence) Present(ctx context.Context, in store.Thread, activity chat.Activity) error {
	// Once one status is set, a refusal is about its thread, and must not leave the others at work.
	if in.ID == "" || p.refusal.stands() && !p.isAgent.Load() {
		return nil
	}
	_, err := p.api.SetAgentSessionStatusContext(ctx, slack.AgentSessionSetStatusParameters{
		ChannelID: in.Chat, ThreadTS: in.ID, Status: sessionStatuses[activity],
	})
	switch {
	case err == nil:
		p.isAgent.Store(true)
	case !chat.IsRefusal(classify(err)):
		return classify(err)
	case !hasCode(err, unreachable...):
		slog.Debug("Slack shows no agent status for this app", "error", err)
		p.refusal.note()
	}
	return nil
}

package slack

import (
	"context"
	"log/slog"
	"time"

	"github.com/slack-go/slack"

	"deckhand/bot/chat"
	"deckhand/store"
)

const (
	// The features that a workspace may lack, and how long one is done without once it is refused.
	statuses, streaming = "statuses", "streaming"
	lackLasts           = 10 * time.Minute
)

var sessionStatuses = map[chat.Activity]string{
	chat.Idle: slack.AgentSessionStatusActive, chat.Waiting: slack.AgentSessionStatusSuspended, chat.Working: slack.AgentSessionStatusProcessing,
}

func (a *Adapter) lacks(feature string) bool {
	_, lacks := a.lacking.get(feature)
	return lacks
}

// React implements [chat.Reactor].
func (a *Adapter) React(ctx context.Context, in store.Thread, messageID string) error {
	err := a.api.AddReactionContext(ctx, "eyes", slack.NewRefToMessage(in.Chat, messageID))
	if hasCode(err, "already_reacted") {
		return nil
	}
	return classify(err)
}

// Present implements [chat.Presenter], and does nothing for an app that is no agent.
func (a *Adapter) Present(ctx context.Context, in store.Thread, activity chat.Activity) error {
	// Once one status is set, a refusal is about its thread, and must not leave the others at work.
	if in.ID == "" || a.lacks(statuses) && !a.isAgent.Load() {
		return nil
	}
	_, err := a.api.SetAgentSessionStatusContext(ctx, slack.AgentSessionSetStatusParameters{
		ChannelID: in.Chat, ThreadTS: in.ID, Status: sessionStatuses[activity],
	})
	switch {
	case err == nil:
		a.isAgent.Store(true)
	case !chat.IsRefusal(classify(err)):
		return classify(err)
	case !hasCode(err, unreachable...):
		slog.Debug("Slack shows no agent status for this app", "error", err)
		a.lacking.put(statuses, struct{}{}, lackLasts)
	}
	return nil
}

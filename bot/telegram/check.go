package telegram

import (
	"context"
	"fmt"
)

// Check verifies the token, and that no webhook blocks polling. It fetches no
// updates, so a running bot is not disturbed.
func (a *Adapter) Check(ctx context.Context) (summary string, err error) {
	var webhook struct {
		URL string `json:"url"`
	}
	me, err := a.whoAmI(ctx)
	if err == nil {
		err = a.call(ctx, "getWebhookInfo", nil, &webhook)
	}
	switch {
	case isBadToken(err):
		return "", errBadToken
	case err != nil:
		return "", fmt.Errorf("cannot reach Telegram; check the network and DECKHAND_TELEGRAM_API_URL: %w", err)
	case webhook.URL != "":
		return "", errWebhook
	case !me.JoinsGroups:
		return "@" + me.Username + "; it cannot be added to groups (@BotFather's /setjoingroups changes that)", nil
	case !me.ReadsGroups:
		return "@" + me.Username + "; privacy mode is on, so in a group it gets commands and replies, and may miss @mentions: " +
			"make it an admin there, or turn the mode off with @BotFather's /setprivacy and add it again", nil
	}
	return "@" + me.Username, nil
}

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
	username, err := a.whoAmI(ctx)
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
	}
	return "@" + username, nil
}

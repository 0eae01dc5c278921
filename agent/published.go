package agent

import (
	"net/url"
	"strings"

	"deckhand/store"
)

// Conversation is the id of the one that the agent works in.
func (d *Desk) Conversation() string { return d.run.Conversation.ID }

// IsPreview reports whether an address is under the preview domain, where agents write the pages. In doubt it is.
func (d *Desk) IsPreview(address string) bool {
	var domain string
	unread := d.run.Store.View(func(tx *store.Tx) error {
		domain = tx.PreviewDomain()
		return nil
	})
	u, err := url.Parse(address)
	return unread != nil || err != nil || domain != "" && strings.HasSuffix(strings.ToLower(strings.TrimSuffix(u.Hostname(), ".")), "."+domain)
}

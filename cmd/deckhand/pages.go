package main

import (
	"log/slog"
	"net/http"

	"deckhand/bot"
	"deckhand/bot/live"
)

// pages returns the task pages, and has the bot link to them.
func (g *gateway) pages(config *bot.Config) http.Handler {
	if g.site == nil || g.site.url == nil {
		return http.NotFoundHandler()
	}
	pages, err := live.NewPages(g.store, g.site.url, g.settings.site.linkLife, config.Wording(), config.Agent.Views())
	if err != nil { // a full disk must not keep the bot from starting
		slog.Error("there are no task pages until the next start", "error", err)
		return http.NotFoundHandler()
	}
	config.PageLink = pages.Link
	return pages
}

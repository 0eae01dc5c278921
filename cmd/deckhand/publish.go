package main

import (
	"net/http"

	"deckhand/bot"
)

// previews gives the lead its publish tool, and serves what is published in front of the other pages.
func (g *gateway) previews(_ *bot.Config, pages http.Handler) (http.Handler, error) {
	return pages, nil
}

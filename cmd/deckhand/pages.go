package main

import (
	"net/http"

	"deckhand/bot"
)

// pages returns the task pages, and has the bot link to them.
func (g *gateway) pages(*bot.Config) http.Handler { return http.NotFoundHandler() }

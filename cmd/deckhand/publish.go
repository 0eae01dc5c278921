package main

import (
	"net/http"

	"deckhand/bot"
	"deckhand/feature/publish"
)

// previews gives the lead its publish tool, and serves what is published in front of the other pages.
func (g *gateway) previews(config *bot.Config, pages http.Handler) (http.Handler, error) {
	lead, root := &config.Agent.Lead, g.site.previewURL()
	if root == nil { // as in `deckhand run`, which has no site
		config.Extensions = append(config.Extensions, publish.Extension(nil))
		return pages, nil
	}
	previews := publish.Config{Store: g.store, Sandboxes: g.sandboxes, Root: root, Pages: pages, Retention: config.Retention}
	if g.site.url != nil {
		previews.PagesHost = g.site.url.Host
	}
	server, err := publish.Start(previews)
	if err != nil {
		return nil, err
	}
	g.closers = append(g.closers, server.Close)
	lead.Tools, config.Extensions = append(lead.Tools, server.Tool()), append(config.Extensions, publish.Extension(server))
	return server, nil
}

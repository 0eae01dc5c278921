package main

import (
	"deckhand/feature"
	"deckhand/feature/browser"
	"deckhand/feature/code"
	"deckhand/feature/mcp"
	"deckhand/feature/memory"
	"deckhand/feature/notebook"
	"deckhand/feature/person"
	"deckhand/feature/plan"
	"deckhand/feature/publish"
	"deckhand/feature/research"
	"deckhand/feature/schedule"
	"deckhand/feature/skills"
	"deckhand/feature/web"
)

// newFeatures is the table of what Deckhand can do. Its order is that of the lead's tools and prompt.
func newFeatures() []feature.Plugin {
	chromium, notes := browser.New(), &skills.Plugin{}
	return []feature.Plugin{
		&code.Plugin{Notes: notes},
		&person.Plugin{},
		&web.Plugin{Renderer: chromium},
		chromium,
		&plan.Plugin{},
		&notebook.Plugin{},
		&memory.Plugin{},
		&research.Plugin{},
		&schedule.Plugin{},
		&publish.Plugin{},
		notes,
		&mcp.Plugin{},
	}
}

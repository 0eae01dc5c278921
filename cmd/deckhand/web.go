package main

import "deckhand/agent"

type (
	searchFlags    struct{}
	searchSettings struct{}
)

func (searchFlags) settings(*checker) searchSettings { return searchSettings{} }

func (g *gateway) webTools(any) []agent.Tool { return nil }

package migrate

import (
	"encoding/json"

	"deckhand/feature/publish"
	"deckhand/feature/research"
	"deckhand/feature/schedule"
	"deckhand/store"
)

// These are the events of format 1. Each embeds today's type for the fields that are the same, and adds or overrides the rest.
// Left out are a result's "remembered", a replacement's "usage" and findings' "final", which had their effect when they were logged.

type oldEvent struct {
	store.Event
	Message *oldMessage `json:"message"`
	Profile *oldProfile `json:"profile"`
	Result  *oldResult  `json:"result"`
	End     *oldEnd     `json:"end"`
}

type oldMessage struct {
	store.Message
	Assignment *struct {
		research.Assignment
		Inputs []store.File `json:"inputs"`
	} `json:"assignment"`
}

type oldProfile struct {
	store.Profile
	Image  *store.File  `json:"image"`
	Pieces []store.File `json:"pieces"`
}

type oldResult struct {
	store.Result
	Question *oldQuestion `json:"question"`
	Order    *oldOrder    `json:"order"`

	Plan      json.RawMessage    `json:"plan"`
	Outlook   json.RawMessage    `json:"outlook"`
	Drawn     []store.File       `json:"drawn"`
	Findings  *research.Findings `json:"findings"`
	Tally     *research.Tally    `json:"tally"`
	Parked    *store.Parked      `json:"parked"`
	Scheduled *schedule.Proposal `json:"scheduled"`
	Published *struct {
		publish.Publication
		Zone string `json:"zone"`
	} `json:"published"`
}

type oldQuestion struct {
	store.Question
	// Approval was set for a tool's request alone. The browser's and research's were plain questions.
	Approval bool `json:"approval"`
}

type oldOrder struct {
	store.Order
	researchTerms
}

type researchTerms struct {
	Columns []research.Column `json:"columns,omitempty"`
	Trial   bool              `json:"trial,omitempty"`
}

type oldEnd struct {
	store.End
	Tallies  []research.Tally   `json:"tallies"`
	Findings *research.Findings `json:"findings"`
}
